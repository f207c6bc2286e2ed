// A GTK 3 editor that prints what reaches it, one event a line.
//
// Usage: pad CLASS X Y WIDTH HEIGHT [COLOUR]
// With a colour it is a plain window of that colour.

#include <gtk/gtk.h>
#include <stdio.h>
#include <stdlib.h>

// GTK lays a paragraph out again on every key, so typed text is broken into short ones.
#define PARAGRAPH_LENGTH 100
#define PARAGRAPH_BREAK "\u2029"

static GtkTextBuffer *body;
static gboolean body_unreported;

static void report_text(const char *field, const char *text) {
  g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
  printf("%s %s\n", field, encoded);
}

static gboolean report_body(gpointer unused) {
  g_autofree char *text = NULL;
  g_object_get(body, "text", &text, NULL);
  g_autoptr(GString) joined = g_string_new(text);
  g_string_replace(joined, PARAGRAPH_BREAK, "", 0);
  report_text("body", joined->str);
  body_unreported = FALSE;
  return G_SOURCE_REMOVE;
}

static void body_changed(void) {
  if (!body_unreported) g_idle_add_full(G_PRIORITY_HIGH_IDLE, report_body, NULL, NULL);
  body_unreported = TRUE;
}

static gboolean break_paragraph(void) {
  GtkTextIter cursor;
  gtk_text_buffer_get_iter_at_mark(body, &cursor, gtk_text_buffer_get_insert(body));
  if (gtk_text_iter_get_line_offset(&cursor) >= PARAGRAPH_LENGTH) gtk_text_buffer_insert_at_cursor(body, PARAGRAPH_BREAK, -1);
  return FALSE;
}

static void title_changed(GtkEntry *entry) { report_text("title", gtk_entry_get_text(entry)); }

static void saved(void) { puts("event save"); }

static void watch(GdkEvent *event, gpointer unused) {
  gdouble x = 0, y = 0;
  gdk_event_get_root_coords(event, &x, &y);
  switch (event->type) {
  case GDK_BUTTON_PRESS: printf("event press %u at %.0f,%.0f\n", event->button.button, x, y); break;
  case GDK_2BUTTON_PRESS: puts("event double"); break;
  case GDK_BUTTON_RELEASE: printf("event release %u at %.0f,%.0f\n", event->button.button, x, y); break;
  case GDK_SCROLL: printf("event scroll %s\n", (const char *[]){"up", "down", "left", "right", "smooth"}[event->scroll.direction]); break;
  case GDK_KEY_PRESS:
    if (!event->key.is_modifier)
      printf("key %s%s%s\n", event->key.state & GDK_CONTROL_MASK ? "ctrl+" : "", event->key.state & GDK_SHIFT_MASK ? "shift+" : "",
             gdk_keyval_name(event->key.keyval));
    break;
  default: break;
  }
  gtk_main_do_event(event);
}

static GtkWidget *named(GtkWidget *widget, const char *name) {
  atk_object_set_name(gtk_widget_get_accessible(widget), name);
  return widget;
}

static void fill(GtkWidget *window) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *title = named(gtk_entry_new(), "Title");
  GtkWidget *password = named(g_object_new(GTK_TYPE_ENTRY, "visibility", FALSE, "text", "swordfish", NULL), "Password");
  GtkWidget *save = gtk_button_new_with_label("Save");
  GtkWidget *view = named(g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_CHAR, "monospace", TRUE, NULL), "Body");
  GtkWidget *scrolled = gtk_scrolled_window_new(NULL, NULL);
  body = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view));
  g_signal_connect(title, "changed", G_CALLBACK(title_changed), NULL);
  g_signal_connect(save, "clicked", G_CALLBACK(saved), NULL);
  g_signal_connect(body, "changed", G_CALLBACK(body_changed), NULL);
  g_signal_connect(view, "key-release-event", G_CALLBACK(break_paragraph), NULL);
  gtk_container_add(GTK_CONTAINER(scrolled), view);
  gtk_container_add(GTK_CONTAINER(box), title);
  gtk_container_add(GTK_CONTAINER(box), password);
  gtk_container_add(GTK_CONTAINER(box), save);
  gtk_box_pack_start(GTK_BOX(box), scrolled, TRUE, TRUE, 0);
  gtk_container_add(GTK_CONTAINER(window), box);
  gtk_widget_grab_focus(view);
}

static void paint(GtkWidget *window, const char *colour) {
  g_autofree char *css = g_strdup_printf("window { background: %s; }", colour);
  GtkCssProvider *style = gtk_css_provider_new();
  gtk_css_provider_load_from_data(style, css, -1, NULL);
  gtk_style_context_add_provider(gtk_widget_get_style_context(window), GTK_STYLE_PROVIDER(style), GTK_STYLE_PROVIDER_PRIORITY_USER);
}

int main(int argc, char **argv) {
  if (argc < 6) return 2;
  setvbuf(stdout, NULL, _IOLBF, 0);
  g_set_prgname(argv[1]);
  gtk_init(NULL, NULL);
  gdk_set_program_class(argv[1]);
  g_object_set(gtk_settings_get_default(), "gtk-cursor-blink", FALSE, "gtk-enable-animations", FALSE, NULL);
  GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
  gtk_window_set_title(GTK_WINDOW(window), argv[1]);
  gtk_window_move(GTK_WINDOW(window), atoi(argv[2]), atoi(argv[3]));
  gtk_window_set_default_size(GTK_WINDOW(window), atoi(argv[4]), atoi(argv[5]));
  if (argc > 6) paint(window, argv[6]);
  else fill(window);
  g_signal_connect(window, "destroy", gtk_main_quit, NULL);
  gdk_event_handler_set(watch, NULL, NULL);
  gtk_widget_show_all(window);
  gtk_main();
  return 0;
}
