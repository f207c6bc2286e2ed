package macos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego/objc"
)

// The keyboard layout may be read only on the main thread: elsewhere the system ends the process.
// Without a main loop that thread is out of reach, and would not hear of a change of layout anyway,
// so such a program starts a copy of itself with this argument. It answers from init, which Go runs
// on the main thread.
const layoutArgument = "--print-keyboard-layout"

func init() {
	if len(os.Args) != 2 || os.Args[1] != layoutArgument {
		return
	}
	if load() != nil || json.NewEncoder(os.Stdout).Encode(readLayout()) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func readLayout() rules.Layout {
	defer cocoa.Pool()()
	property := func(source object, key string) object {
		if name := cocoa.Global(key); source != 0 && name != 0 {
			return sys.TISGetInputSourceProperty(source, name)
		}
		return 0
	}
	table := uintptr(property(sys.TISCopyCurrentKeyboardLayoutInputSource().Own(), "kTISPropertyUnicodeKeyLayoutData").Send("bytes"))
	if table == 0 {
		return rules.Layout{}
	}
	keyboard := uint32(sys.LMGetKbdType())
	layout := rules.NewLayout(func(code uint16, flags uint64) []uint16 {
		const keyDown = 0
		var (
			deadKeys uint32
			length   int
			units    = make([]uint16, 4)
		)
		modifiers := map[uint64]uint32{rules.FlagCommand: 1, rules.FlagShift: 2}[flags] // Carbon's cmdKey and shiftKey, less their low byte.
		if sys.UCKeyTranslate(table, code, keyDown, modifiers, keyboard, 0, &deadKeys, len(units), &length, &units[0]) != 0 {
			return nil
		}
		return units[:min(length, len(units))]
	})
	source := sys.TISCopyCurrentKeyboardInputSource().Own()
	// Only an input method's Roman mode is known to leave text alone: one that can type ASCII may still compose.
	layout.Composes = property(source, "kTISPropertyInputSourceType").Text() != cocoa.Global("kTISTypeKeyboardLayout").Text() &&
		property(source, "kTISPropertyInputModeID").Text() != "com.apple.inputmethod.Roman"
	return layout
}

// The main thread gets mainLimit, since having an NSApp does not prove that its loop runs. The copy gets the rest of layoutLimit.
const (
	mainLimit   = 250 * time.Millisecond
	layoutLimit = 2 * time.Second
)

func fetchLayout() (layout rules.Layout, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), layoutLimit)
	defer cancel()
	if cocoa.Global("NSApp") != 0 {
		read := make(chan rules.Layout, 1)
		task := objc.NewBlock(func(objc.Block) { read <- readLayout() })
		defer task.Release()
		cocoa.Class("NSOperationQueue").Send("mainQueue").Send("addOperationWithBlock:", task)
		select {
		case layout = <-read:
			return layout, nil
		case <-time.After(mainLimit):
		}
	}
	self, err := os.Executable()
	if err != nil {
		return layout, err
	}
	printed, err := exec.CommandContext(ctx, self, layoutArgument).Output()
	if err != nil {
		return layout, err
	}
	err = json.Unmarshal(printed, &layout)
	return layout, err
}

// currentLayout needs the input's lock. Fetching takes long enough for what the caller has just
// checked to change, so it fails if the focus has moved or the person has acted meanwhile.
func (d *desktop) currentLayout() (rules.Layout, error) {
	if d.input.layout != nil {
		return *d.input.layout, nil
	}
	acts := d.person.acts.Load()
	before, _ := focus(visibleSurfaces())
	layout, err := fetchLayout()
	if err != nil {
		return layout, fmt.Errorf("read the keyboard layout: %w", err)
	}
	now, _ := focus(visibleSurfaces())
	if err := d.SyncPerson(); err != nil || now != before || d.person.acts.Load() != acts {
		return layout, errors.Join(errors.New("the focus moved or the person acted, so no key was sent"), err)
	}
	d.input.layout = &layout
	return layout, nil
}
