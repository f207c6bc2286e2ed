package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/browser"
	"deskbridge/backend/folders"
	"deskbridge/backend/imaging"
	"deskbridge/backend/settings"
	"deskbridge/platform"
	"deskbridge/platform/native"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts.
const (
	Good    Verdict = "ok"
	Limited Verdict = "note" // Deskbridge works, but less well than it could.
	Bad     Verdict = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Err     error   `json:"-"`
}

func finding(check string, err error, good string) Finding {
	if err != nil {
		return Finding{Check: check, Verdict: Bad, Detail: err.Error(), Err: err}
	}
	return Finding{Check: check, Verdict: Good, Detail: good}
}

// Requirements says what apps need of this system, and whether it is there.
func Requirements() []platform.Requirement { return native.Requirements() }

// Limits says what this desktop does not allow. With no desktop, Requirements says why.
func Limits() platform.Limits { return native.Limits() }

// Doctor tries each thing that the bridge depends on. It sends no input, and disturbs no running bridge.
func (h *Host) Doctor(ctx context.Context) []Finding {
	pictures := finding("pictures", nil, "libjpeg-turbo")
	if !imaging.Accelerated() {
		pictures.Verdict, pictures.Detail = Limited, "libjpeg-turbo is missing, so pictures are slower; on Debian and Ubuntu, install libturbojpeg0"
	}
	display := checkDisplay(ctx)
	findings := []Finding{finding("storage", nil, h.store.Dir)}
	callers, _ := h.store.Callers() // checkMatrix reports a failure.
	var paths []string
	needsDisplay := len(callers) == 0
	for _, c := range callers {
		paths, needsDisplay = append(paths, c.Grant.Folders...), needsDisplay || len(c.Grant.Apps) > 0
	}
	if display.Verdict == Bad && !needsDisplay {
		display.Verdict = Limited
	}
	if len(paths) > 0 {
		granted := folders.New(h.storage())
		findings = append(findings, finding("folders", errors.Join(granted.Keep(paths), granted.Keep(nil)), "each can be opened"))
	}
	if slices.ContainsFunc(callers, func(c settings.Caller) bool { return c.Grant.Browser != "" }) {
		findings = append(findings, h.checkBrowser(ctx))
	}
	findings = append(findings, display)
	for _, limit := range Limits().Lasting() {
		findings = append(findings, Finding{Check: "desktop", Verdict: Limited, Detail: limit})
	}
	findings = append(findings, pictures)
	for _, needed := range native.Requirements() {
		if needed.Name == platform.SharingRequirement { // The portal's session is the running bridge's.
			if running, _ := h.StatusAnywhere(); len(running.Limits) > 0 {
				needed.Problem = running.NotShared
			}
		}
		if check := strings.ToLower(needed.Name); check != display.Check {
			findings = append(findings, Finding{Check: check, Verdict: Good, Detail: "available"})
			if needed.Problem != "" {
				findings[len(findings)-1] = Finding{Check: check, Verdict: map[bool]Verdict{true: Limited, false: display.Verdict}[needed.Optional], Detail: needed.Problem}
			}
		}
	}
	return append(findings, h.checkDoors(ctx, callers)...)
}

func (h *Host) checkBrowser(ctx context.Context) Finding {
	setup, err := h.BrowserSetup(ctx)
	switch {
	case setup.Found.NodeProblem != "":
		err = errors.New(setup.Found.NodeProblem)
	case len(setup.Found.Browsers) == 0 && setup.Choice.Executable == "":
		err = browser.ErrNoBrowser
	}
	return finding("browser", err, "Node.js "+setup.Found.Node+" and a browser are there; deskbridge browser --test tries them")
}

func checkDisplay(ctx context.Context) Finding {
	desktop, err := native.Open()
	if err != nil {
		return finding("display", err, "")
	}
	defer desktop.Close()
	capability, err := apps.New(desktop, apps.Options{Picture: DefaultPicture, AtCorner: func() {}, Locked: func() {}, StopKeys: func() {}})
	if err != nil {
		return finding("display", err, "")
	}
	seen, err := capability.Observe(action.Call{Context: ctx}, action.Capture{Target: action.Target{App: action.PrimaryScreen}})
	capture := "capture works"
	if desktop.Limits().Sharing != "" { // Trying it would raise the desktop's dialog.
		capture, seen.PictureErr = "the portal offers capture and input", nil
	}
	return finding("display", cmp.Or(err, seen.PictureErr), fmt.Sprintf("%dx%d; %s, and the person's input is seen", seen.Window.Dx(), seen.Window.Dy(), capture))
}
