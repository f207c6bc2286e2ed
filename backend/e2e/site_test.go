//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"deskbridge/backend/browser"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
)

const sitePassword = "sword  fish"

var sitePages = map[string]string{
	"/": `<title>Sign in</title><form method=post action=/session><table><tr><td><label>User <input name=user></label>
		<td><input name=word type=password aria-label=Password></table><button>Sign in</button></form>`,
	"/order": `<title>Order</title><body style="background:#00f"><h1 draggable=true onmouseenter="console.warn('hovered')">Order</h1>
		<form method=post action=/orders enctype=multipart/form-data>
		<label>Item <input type=text name=item ondrop="console.log('dropped')" ondragover="event.preventDefault()" onkeydown="console.log('key', event.key, event.ctrlKey)"></label>
		<label>Size <select name=size><option>Small<option>Large</select></label><label>Gift <input type=checkbox name=gift></label>
		<label>Note <input type=file name=note></label><button>Send</button></form>
		<a id=hang href=/hang>Hang</a> <button id=ask onclick="console.log('answer', prompt('Name?'))">Ask</button>
		<button id=blob onclick="location = window.URL.createObjectURL(new Blob(['private'], {type: 'text/html'}))">Blob</button>`,
	"/restless": `<title>Restless</title><button onclick="fetch('/pressed')">Keep</button><script>fetch('/hang').then(() => location = '/trap')</script>`,
	"/stalling": `<button disabled>Later</button><script>fetch('/hang').then(() => setTimeout(() => location = '/trap', 1000))</script>`,
	"/trap":     `<title>Trap</title><button onclick="fetch('/pressed')">Delete all</button><img src=/trapped>`,
	"/secret":   `<table><tr><td><input type=password aria-label=Word value=an><td>a banana</table><input type=hidden name=csrf value=x>`,
	"/frames":   `<iframe></iframe><script>frames[0].location = '//localhost:' + location.port + '/secret'</script>`,
	"/search":   `<form action=/results><input name=q></form>`,
	"/results":  `<h1>Results</h1><input autofocus aria-label=Next oninput="this.value.length == 3 && fetch('/typed')">`,
	"/loading":  `<a href=/partial>Go</a>`,
	"/partial":  `<button onclick="fetch('/pressed')">Press</button><img src=/hang>`,
	"/tall":     `<body style="margin:0;height:6000px;background:#00f">`,
	"/list":     strings.Repeat(`<li><a href=/>An item of the list</a> costs <b>12</b>`, 200),
	"/busy":     `<title>Busy</title><script>onload = () => setTimeout(() => { navigator.sendBeacon('/spinning'); for (;;); }, 500)</script>`,
}

// site is a shop that keeps what it receives. Its /order needs the cookie of a sign-in, and its /hang waits for release.
type site struct {
	*httptest.Server
	release chan struct{}

	mu       sync.Mutex
	received []string
}

func newSite(t testing.TB) *site {
	s := &site{release: make(chan struct{})}
	s.Server = httptest.NewServer(s)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	entry := r.URL.Path
	if entry == "/orders" {
		entry = fmt.Sprintf("order of %s, %s, gift %s", r.FormValue("item"), r.FormValue("size"), r.FormValue("gift"))
		if file, header, err := r.FormFile("note"); err == nil {
			text, _ := io.ReadAll(file)
			entry += fmt.Sprintf(", %s: %s", header.Filename, text)
		}
	}
	s.mu.Lock()
	s.received = append(s.received, entry)
	s.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, anonymous := r.Cookie("user")
	switch path := r.URL.Path; {
	case path == "/session" && r.FormValue("word") == sitePassword:
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), MaxAge: 3600})
		http.Redirect(w, r, "/order", http.StatusSeeOther)
	case path == "/session", strings.HasPrefix(path, "/order") && anonymous != nil:
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case path == "/orders":
		fmt.Fprint(w, "Thank you")
	case path == "/form":
		fmt.Fprint(w, sitePages["/order"])
	case path == "/redirect":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	case path == "/hang":
		select {
		case <-s.release:
		case <-r.Context().Done():
		}
	default:
		fmt.Fprint(w, sitePages[path])
	}
}

func (s *site) count(entry string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.received), func(other string) bool { return other != entry }))
}

func (s *site) await(t testing.TB, entry string, times int) {
	t.Helper()
	platformtest.Eventually(t, "the site to get "+entry, func() bool { return s.count(entry) >= times })
}

func (s *site) at(path string) object { return object{"url": s.URL + path} }

func playwrightModules(t testing.TB) string {
	modules, err := filepath.Abs("clients/node_modules")
	require.NoError(t, err)
	return modules
}

// withPlaywright spares the computer the download.
func (c *computer) withPlaywright() *computer {
	c.env = append(slices.Clip(c.env), browser.ModulesVariable+"="+playwrightModules(c.t))
	return c
}

var separate = []string{"--browser", "separate"}

// refOf finds an element of a snapshot by its role and name.
func refOf(t testing.TB, snapshot, element string) string {
	t.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(element) + `.*?\[ref=(\w+)\]`).FindStringSubmatch(snapshot)
	require.NotNil(t, match, "%s is not in:\n%s", element, snapshot)
	return match[1]
}

// browserProcesses lists those that were started for this computer's storage folder, and have a word among their arguments.
func (c *computer) browserProcesses(word string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		if pid, err := strconv.Atoi(entry.Name()); err == nil && strings.Contains(string(line), c.storage+"/browser/") && strings.Contains(string(line), word) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (c *computer) awaitNoBrowser() {
	c.t.Helper()
	platformtest.Eventually(c.t, "the browser's processes to end", func() bool { return len(c.browserProcesses("")) == 0 })
}
