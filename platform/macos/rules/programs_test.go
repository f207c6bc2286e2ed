package rules

import (
	"path/filepath"
	"testing"
	"testing/fstest"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInterpretersAndSystemProgramsAreNoApps(t *testing.T) {
	for program, want := range map[Program]string{
		{Bundle: "com.apple.Notes", Executable: "Notes"}:         "com.apple.Notes",
		{Bundle: "com.microsoft.VSCode", Executable: "Electron"}: "com.microsoft.VSCode",
		{Executable: "pad"}:                                 "pad",
		{Executable: "python3.12"}:                          "",
		{Bundle: "org.python.python", Executable: "Python"}: "",
		{Bundle: "com.github.Electron"}:                     "",
		{Bundle: "com.apple.SecurityAgent"}:                 "",
		{Bundle: "com.apple.dock"}:                          "",
		{Executable: windowServer}:                          "",
	} {
		assert.Equal(t, want, program.AppID(), program)
	}
}

func TestAppsThatReachFurtherAreMarked(t *testing.T) {
	assert.Equal(t, platform.App{ID: "com.apple.terminal", Name: "Terminal", Kind: platform.Terminal}, Describe("com.apple.terminal", "Terminal.app"))
	assert.Equal(t, platform.Editor, Describe("com.jetbrains.goland", "").Kind)
	assert.Equal(t, platform.Files, Describe("com.apple.finder", "").Kind)
	assert.Equal(t, platform.App{ID: "pad", Name: "pad"}, Describe("pad", ""))
}

func TestBundlesAreFoundWithoutTheirHelpers(t *testing.T) {
	assert.Equal(t, []string{"Chat.app", "Utilities/Terminal.app"}, Bundles(fstest.MapFS{
		"Chat.app/Helper.app/x": {}, "Utilities/Terminal.app/x": {}, "a/b/c/Deep.app/x": {}, "notes.txt": {},
	}))
	assert.Empty(t, Bundles(fstest.MapFS{}))
	assert.True(t, IsChromium(fstest.MapFS{"Contents/Frameworks/Electron Framework.framework/Resources/chrome_100_percent.pak": {}}))
	assert.False(t, IsChromium(fstest.MapFS{"Contents/Frameworks/Sparkle.framework/Resources/Info.plist": {}}))
}

func TestALaunchedAppDoesNotInheritOurIdentity(t *testing.T) {
	assert.Equal(t, map[string]string{"LANG": "a=b"}, Inheritable([]string{"LANG=a=b", "__CFBundleIdentifier=x", "XPC_SERVICE_NAME=x", "odd"}))
}

func TestProblemsNameWhoHoldsThePermission(t *testing.T) {
	start := func(byLaunchd bool, bundle string, environment map[string]string) Start {
		return Start{byLaunchd, bundle, "/opt/deskbridge", func(name string) string { return environment[name] }, func(string) string { return "iTerm" }}
	}
	inTerminal := map[string]string{"__CFBundleIdentifier": "com.googlecode.iterm2"}
	text := ScreenRecording.Problem(start(true, OwnBundle, inTerminal))
	assert.Contains(t, text, "`tccutil reset ScreenCapture app.deskbridge.Deskbridge`")
	assert.NotContains(t, text, "iTerm")

	text = Accessibility.Problem(start(false, OwnBundle, inTerminal))
	assert.Contains(t, text, "quit iTerm and reopen it")
	assert.Contains(t, text, "`tccutil reset Accessibility com.googlecode.iterm2`")
	assert.NotContains(t, text, "tmux")

	text = Accessibility.Problem(start(false, "", map[string]string{"TMUX": "1", "__CFBundleIdentifier": "x; y"}))
	assert.Contains(t, text, "tmux server")
	assert.NotContains(t, text, "tccutil", "without a bundle id it would reset every app")
	assert.Contains(t, Accessibility.Problem(start(true, "", nil)), "Turn on /opt/deskbridge")
}

func TestANotificationsTextIsNeverInItsScript(t *testing.T) {
	plain, odd := NoticeArguments("a", "b"), NoticeArguments("-e", "\" & beep\x00")
	script := len(plain) - 3
	assert.Equal(t, plain[:script], odd[:script])
	assert.Equal(t, []string{"--", "-e", `" & beep`}, odd[script:])
}

func TestAPasswordManagersMarkConcealsTheClipboard(t *testing.T) {
	assert.True(t, IsConcealed([]string{"public.utf8-plain-text", "org.nspasteboard.ConcealedType"}))
	assert.False(t, IsConcealed([]string{"public.utf8-plain-text"}))
}

func TestASecondClaimantIsToldWhoHoldsTheSession(t *testing.T) {
	path := filepath.Join(t.TempDir(), "session")
	release, err := Claim(path, "the first")
	require.NoError(t, err)
	_, err = Claim(path, "the second")
	assert.Equal(t, &platform.ClaimedError{Holder: "the first"}, err)
	release()
	release, err = Claim(path, "the third")
	require.NoError(t, err)
	release()
}
