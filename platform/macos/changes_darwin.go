package macos

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego"
)

// programs hears of changes in the programs that have been read or been in front. It has a loop of
// its own, so that a busy page cannot delay the person's input.
type programs struct {
	loop  *loop
	front atomic.Int64 // The process that had the focus at the last listing.

	mu       sync.Mutex
	closed   bool
	watched  map[life]*program
	painters map[chan struct{}]bool
}

type program struct {
	all      *programs
	pid      int
	chromium bool
	changes  atomic.Uint64
	waited   atomic.Bool // Its page has had its time to wake, and has not been seen since.

	observer object
	handle   uintptr
	used     time.Time
}

const maxPrograms = 32

var notifications = []string{
	"AXValueChanged", "AXTitleChanged", "AXFocusedUIElementChanged", "AXFocusedWindowChanged", "AXSelectedTextChanged",
	"AXSelectedChildrenChanged", "AXSelectedRowsChanged", "AXRowCountChanged", "AXLayoutChanged", "AXLoadComplete", "AXCreated",
	"AXUIElementDestroyed", "AXWindowCreated", "AXSheetCreated", "AXMoved", "AXResized", "AXMenuOpened", "AXMenuClosed",
}

var (
	observed         handles[program]
	observerCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, _, _, handle uintptr) {
			if p := observed.get(handle); p != nil {
				p.changed()
			}
		})
	})
)

func newPrograms() *programs {
	return &programs{loop: newLoop(), watched: map[life]*program{}, painters: map[chan struct{}]bool{}}
}

func (p *program) changed() {
	if p.changes.Add(1); p.all.front.Load() != int64(p.pid) {
		return
	}
	p.all.mu.Lock()
	defer p.all.mu.Unlock()
	for painted := range p.all.painters {
		select {
		case painted <- struct{}{}:
		default:
		}
	}
}

// watch returns a program, whose changes are counted from now on unless it does not answer.
func (all *programs) watch(pid int) *program {
	running := processOf(pid)
	all.mu.Lock()
	p := all.watched[running.life]
	if p != nil {
		p.used = time.Now()
	}
	all.mu.Unlock()
	if p != nil {
		return p
	}
	p = &program{all: all, pid: pid, used: time.Now(), chromium: running.folder != "" && rules.IsChromium(os.DirFS(running.folder))}
	if p.handle = observed.add(p); !p.subscribe() || !all.keep(running.life, p) {
		observed.remove(p.handle)
	}
	return p
}

// subscribe leaves the observer to the pool.
func (p *program) subscribe() bool {
	app := application(p.pid)
	p.observer, _ = app.fetch(func(into *object) axError { return sys.AXObserverCreate(int32(p.pid), observerCallback(), into) })
	return p.observer != 0 && !slices.ContainsFunc(notifications, func(name string) bool {
		return sys.AXObserverAddNotification(p.observer, app, cocoa.Key(name), p.handle) == axNoAnswer
	})
}

func (all *programs) keep(key life, p *program) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.closed || all.watched[key] != nil {
		return false
	}
	if len(all.watched) >= maxPrograms {
		all.drop(slices.MinFunc(slices.Collect(maps.Keys(all.watched)), func(a, b life) int { return all.watched[a].used.Compare(all.watched[b].used) }))
	}
	all.watched[key] = p
	all.loop.add(sys.AXObserverGetRunLoopSource(p.observer.Retain()))
	return true
}

func (all *programs) drop(key life) {
	p := all.watched[key]
	delete(all.watched, key)
	observed.remove(p.handle)
	all.loop.remove(sys.AXObserverGetRunLoopSource(p.observer))
	// The loop's thread may be inside the observer's callback, which waits for our lock.
	go func() {
		defer cocoa.Pool()()
		_ = all.loop.flush() // A loop that has closed is in no callback.
		p.observer.Release()
	}()
}

func (all *programs) close() {
	all.mu.Lock()
	all.closed = true
	for key := range all.watched {
		all.drop(key)
	}
	all.mu.Unlock()
	all.loop.close()
}

func (d *desktop) WatchPaint() (<-chan struct{}, func(), error) {
	defer cocoa.Pool()()
	all, painted := d.programs, make(chan struct{}, 1)
	_, pid := focus(visibleSurfaces())
	all.front.Store(int64(pid))
	all.watch(pid)
	all.mu.Lock()
	defer all.mu.Unlock()
	all.painters[painted] = true
	return painted, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.painters, painted)
	}, nil
}

// A tree gets treeLag to show a first change, Chromium's pageLag, and has settled after treeQuiet without another.
const (
	treeLag   = 40 * time.Millisecond
	pageLag   = 200 * time.Millisecond
	treeQuiet = 10 * time.Millisecond
)

func (d *desktop) WatchTree(id platform.ElementID) func(context.Context) {
	defer cocoa.Pool()()
	known, _ := d.known.find(id)
	p, lag := d.programs.watch(known.pid), treeLag
	if p.chromium {
		lag = pageLag
	}
	before := p.changes.Load()
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, lag)
		defer cancel()
		for seen := p.changes.Load(); pause(ctx, treeQuiet) == nil; {
			now := p.changes.Load()
			if now == seen && now != before {
				return
			}
			seen = now
		}
	}
}
