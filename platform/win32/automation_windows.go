package win32

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
)

// automation is a UI Automation client. All its objects live on one thread, which has no window.
type automation struct {
	start sync.Once
	jobs  chan func()
	ended chan struct{}
	end   sync.Once

	// These belong to the thread.
	client          *object
	missing         error
	alone, family   *object // Cache requests: for an element, and for its children.
	recent, earlier map[platform.ElementID]*object
	replaced        []*object // Released after each job, which may still use them.
}

// Methods of IUIAutomation2, of a cache request and of an element.
const (
	elementFromHandleBuildCache, createCacheRequest, putAutoSetFocus, putTransactionTimeout = 10, 20, 59, 63

	addProperty, putTreeScope = 3, 7

	setFocus, buildUpdatedCache, getCachedPropertyValue, getCurrentPatternAs, getCachedChildren = 3, 9, 12, 14, 19
)

// UI Automation's own errors.
const errNotAvailable, errTimedOut failure = 0x80040201, 0x80131505

// answerLimit is how long, in milliseconds, a program can hold up the thread with one call.
const answerLimit = 2500

var cached = []property{
	runtimeID, boundingBox, controlType, name, hasFocus, isEnabled, helpText, isPassword, nativeWindow, isOffscreen, framework,
	canExpand, canInvoke, hasRange, canSelect, hasText, canToggle, hasValue, valueReadOnly, rangeValue, rangeReadOnly,
	rangeMinimum, rangeMaximum, rangeStep, expandState, isSelected, toggleState, ariaStates,
}

func (a *automation) connect() (err error) {
	const element, children = 1, 2
	a.client, err = fromOLE(ole.CreateInstance(ole.NewGUID("e22ad333-b25f-460c-83d0-0581107395c9"), ole.NewGUID("34723aff-0c9d-49d0-9896-7ab52df8cd8a")))
	if err != nil {
		return err
	}
	for scope, request := range map[int]**object{element: &a.alone, element | children: &a.family} {
		if *request, err = a.client.get(createCacheRequest); err != nil {
			return err
		}
		for _, which := range cached {
			err = errors.Join(err, (*request).call(addProperty, which))
		}
		if err := errors.Join(err, (*request).call(putTreeScope, scope)); err != nil {
			return err
		}
	}
	return errors.Join(a.client.call(putAutoSetFocus, 0), a.client.call(putTransactionTimeout, answerLimit))
}

func (a *automation) serve() {
	defer enterApartment(shared)()
	if a.recent = map[platform.ElementID]*object{}; a.connect() != nil {
		a.missing = fmt.Errorf("%w: this system has no UI Automation", platform.ErrMissing)
	}
	for {
		select {
		case job := <-a.jobs:
			job()
			for _, old := range a.replaced {
				old.release()
			}
			a.replaced = nil
		case <-a.ended:
			a.age()
			a.age()
			a.alone.release()
			a.family.release()
			a.client.release()
			return
		}
	}
}

func (a *automation) prepare() { a.jobs, a.ended = make(chan func()), make(chan struct{}) }

func (a *automation) disconnect() {
	a.start.Do(a.prepare)
	a.end.Do(func() { close(a.ended) })
}

// onThread runs work about a window. A hung program is waited for here, where it holds up no other.
func onThread[T any](ctx context.Context, a *automation, window platform.WindowID, work func() (T, error)) (none T, _ error) {
	a.start.Do(func() {
		a.prepare()
		go a.serve()
	})
	if err := ping(ctx, window); err != nil {
		return none, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return await(ctx, func(job func()) {
		select {
		case a.jobs <- job:
		case <-ctx.Done():
		case <-a.ended:
			cancel()
		}
	}, func() (T, error) {
		if a.missing != nil {
			return none, a.missing
		}
		return work()
	})
}

// age lets go of the elements that have not been seen since it was last called.
func (a *automation) age() {
	for _, element := range a.earlier {
		element.release()
	}
	a.earlier, a.recent = a.recent, map[platform.ElementID]*object{}
}
