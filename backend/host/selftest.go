package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/contract"
	"deskbridge/platform/native"

	"github.com/shirou/gopsutil/v4/host"
)

// PadCommand is the subcommand with which this program shows the self-test's window.
const PadCommand = "self-test-window"

// selfTestPatience is how long a check waits for what should happen at once. On a busy computer, a
// window manager can take many seconds over the changes of layout that typing needs.
const selfTestPatience = 30 * time.Second

// SelfTest runs the driver contract against a window of its own, and reports each finding as it
// comes. It moves the pointer and types, so it refuses while a bridge holds the session. No finding
// has the text of another window.
func SelfTest(ctx context.Context, withClipboard bool, report func(Finding)) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	system, _, release, _ := host.PlatformInformationWithContext(ctx) // The rest is still worth having.
	report(finding("system", nil, fmt.Sprintf("deskbridge %s %s/%s on %s %s", Version(), runtime.GOOS, runtime.GOARCH, system, release)))
	session, err := native.Open()
	if err != nil {
		return err
	}
	defer native.Unshare()
	if err = session.Claim("deskbridge doctor --self-test"); err == nil {
		err = native.AwaitSharing(ctx, session)
	}
	displays, displaysErr := session.Displays()
	err = errors.Join(err, displaysErr)
	if session.Close(); err != nil {
		return err
	}
	for _, d := range displays {
		report(finding("display", nil, fmt.Sprintf("%v at scale %v", d.Bounds, max(d.Scale, d.Zoom))))
	}
	rig := contract.Rig{Open: native.Open, Patience: selfTestPatience, Pad: func(arguments []string) *exec.Cmd {
		return exec.Command(program, append([]string{PadCommand}, arguments...)...)
	}}
	for _, check := range contract.Checks() {
		err := fmt.Errorf("%w: it would replace what the clipboard holds; pass --with-clipboard", platform.ErrMissing)
		if withClipboard || !check.UsesClipboard {
			err = check.Run(ctx, rig)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		found := Finding{Check: check.Topic, Verdict: Good, Detail: check.Name}
		if err != nil {
			found.Verdict, found.Detail = map[bool]Verdict{true: Limited, false: Bad}[errors.Is(err, platform.ErrMissing)], check.Name+": "+err.Error()
		}
		report(found)
	}
	return nil
}
