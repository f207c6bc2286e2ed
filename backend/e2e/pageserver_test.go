//go:build linux

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"

	"deskbridge/backend/window"
)

// pageServer is the name under which the test program serves the window's page to a browser, with
// the real Go side behind it. No shipped program has this transport.
const pageServer = "page-server"

// shim stands in for the two globals that Wails gives its page.
const shim = `
window.go = {window: {Window: new Proxy({}, {get: (_, method) => async (...given) => {
	const {value, error} = await (await fetch("/call/" + method, {method: "POST", body: JSON.stringify(given)})).json();
	if (error) throw error;
	return value;
}})}};
window.runtime = {
	EventsOnMultiple(_, changed) { const events = new EventSource("/events"); events.onmessage = events.onopen = changed; return () => events.close(); },
	async ClipboardSetText(text) { window.copied = text; return true; },
};`

// browserFrame's pickers pick the path that the file "picked" in the home folder has.
type browserFrame struct{ changed chan struct{} }

func (f browserFrame) Announce() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (browserFrame) Follow(window.Status)                          {}
func (browserFrame) Quit()                                         { os.Exit(0) }
func (f browserFrame) PickFolder(title string) (string, error)     { return f.PickFile(title) }
func (f browserFrame) PickNewFile(title, _ string) (string, error) { return f.PickFile(title) }

func (browserFrame) PickFile(string) (string, error) {
	path, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), "picked"))
	return string(path), err
}

func servePage(storage string) error {
	const built = "../../frontend/dist"
	index, err := os.ReadFile(built + "/index.html")
	if err != nil {
		return fmt.Errorf("the page is not built; run build/task test: %w", err)
	}
	frame := browserFrame{make(chan struct{}, 1)}
	bound, end := window.New(storage, frame)
	defer end()
	http.Handle("/", http.FileServer(http.Dir(built)))
	http.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(bytes.Replace(index, []byte("</title>"), []byte(`</title><script src="/shim.js"></script>`), 1))
	})
	http.HandleFunc("/shim.js", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, shim) })
	http.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		for w.Header().Set("Content-Type", "text/event-stream"); http.NewResponseController(w).Flush() == nil; fmt.Fprint(w, "data: changed\n\n") {
			select {
			case <-frame.changed:
			case <-r.Context().Done():
				return
			}
		}
	})
	http.HandleFunc("POST /call/{method}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(callMethod(reflect.ValueOf(bound).MethodByName(r.PathValue("method")), json.NewDecoder(r.Body)))
	})
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("PAGE_ADDRESS"), "127.0.0.1")+":0")
	if err != nil {
		return err
	}
	fmt.Printf("The page is at http://%s\n", listener.Addr())
	return http.Serve(listener, nil)
}

func callMethod(method reflect.Value, body *json.Decoder) object {
	var (
		pointers  []any
		arguments []reflect.Value
	)
	for in := range method.Type().Ins() {
		pointer := reflect.New(in)
		pointers, arguments = append(pointers, pointer.Interface()), append(arguments, pointer.Elem())
	}
	if err := body.Decode(&pointers); err != nil {
		return object{"error": err.Error()}
	}
	reply := object{}
	for _, result := range method.Call(arguments) {
		if err, failed := result.Interface().(error); failed {
			reply["error"] = err.Error()
		} else if result.Kind() != reflect.Interface {
			reply["value"] = result.Interface()
		}
	}
	return reply
}
