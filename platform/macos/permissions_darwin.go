package macos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// Permission is a privacy setting that the driver needs.
type Permission struct {
	rules.Permission
	probe func() error
}

// The permissions.
var (
	Accessibility   = Permission{rules.Accessibility, checkAccessibility}
	ScreenRecording = Permission{rules.ScreenRecording, checkScreenRecording}
)

// Check tries the permission without prompting for it. Its error says what to do.
func (p Permission) Check() error {
	if err := connect(); err != nil {
		return err
	}
	return p.probe()
}

// Ask has the system prompt for a permission, which puts its holder on the list, and opens that list.
func Ask(name string) error {
	if err := connect(); err != nil {
		return err
	}
	defer cocoa.Pool()()
	var pane string
	switch name {
	case rules.Accessibility.Name:
		pane = rules.Accessibility.Pane()
		sys.AXIsProcessTrustedWithOptions(cocoa.Class("NSDictionary").Send("dictionaryWithObject:forKey:", cocoa.Bool(true), cocoa.Key("AXTrustedCheckOptionPrompt")))
	case rules.ScreenRecording.Name:
		pane = rules.ScreenRecording.Pane()
		sys.CGRequestScreenCaptureAccess()
	default:
		return fmt.Errorf("%w: no permission is called %q", errors.ErrUnsupported, name)
	}
	if !cocoa.Ask[bool](workspace(), "openURL:", cocoa.Class("NSURL").Send("URLWithString:", cocoa.String(pane))) {
		return fmt.Errorf("open System Settings > Privacy & Security > %s yourself", name)
	}
	return nil
}

func denied(permission rules.Permission) error {
	executable, _ := os.Executable()
	return errors.New(permission.Problem(rules.Start{
		ByLaunchd: os.Getppid() == 1, Bundle: cocoa.Class("NSBundle").Send("mainBundle").Send("bundleIdentifier").Text(), Executable: executable,
		Getenv: os.Getenv, NameOf: func(bundle string) string { return describeApp(bundle).Name },
	}))
}

// checkAccessibility puts a question to the Dock, since the flag can stay on after the permission has gone.
func checkAccessibility() error {
	defer cocoa.Pool()()
	if !sys.AXIsProcessTrusted() {
		return denied(rules.Accessibility)
	}
	systemWide().limitWait(quickAnswer) // On this element, it is the whole process's default.
	for _, dock := range cocoa.Class("NSRunningApplication").Send("runningApplicationsWithBundleIdentifier:", cocoa.Key("com.apple.dock")).Items() {
		if _, status := application(int(cocoa.Ask[int32](dock, "processIdentifier"))).copy("AXRole"); status == axDisabled {
			return denied(rules.Accessibility)
		}
	}
	return nil
}

// probeLimit allows for the capture service having to start.
const probeLimit = 5 * time.Second

// checkScreenRecording looks at the flag first, because the real question would prompt.
func checkScreenRecording() error {
	defer cocoa.Pool()()
	if !sys.CGPreflightScreenCaptureAccess() {
		return denied(rules.ScreenRecording)
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
	defer cancel()
	if _, err := shareable(ctx, true); errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the system's screen capture does not answer; answer any prompt about it, or log out and in again")
	} else if err != nil {
		return denied(rules.ScreenRecording)
	}
	return nil
}

func (*desktop) CheckElements() error {
	if err := checkAccessibility(); err != nil {
		return fmt.Errorf("%w: %w", platform.ErrMissing, err)
	}
	return nil
}
