//go:build unix

package shell

import (
	"cmp"
	"crypto/rand"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"
)

// loginLimit is how long the person's profile may take.
const loginLimit = 5 * time.Second

// loginEnvironment returns what the person's login shell exports, or else a minimal environment.
// The shell runs under a keeper, in a session with no terminal that it could seize.
func loginEnvironment(k *keepers) []string {
	account, err := user.Current()
	if err != nil {
		account = &user.User{}
	}
	home := cmp.Or(os.Getenv("HOME"), account.HomeDir)
	loginShell := cmp.Or(os.Getenv("SHELL"), shellOf(account.Username), Name)
	minimal := []string{
		"HOME=" + home, "USER=" + account.Username, "LOGNAME=" + account.Username, "SHELL=" + loginShell,
		"TMPDIR=" + os.TempDir(), "LANG=" + cmp.Or(os.Getenv("LANG"), "C.UTF-8"),
		"PATH=/opt/homebrew/bin:/opt/homebrew/sbin:/usr/local/bin:" + home + "/.local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
	}
	marker := rand.Text() // Profiles print things too.
	p, err := k.start(job{
		Shell: []string{loginShell, "-l", "-i", "-c"}, Dir: home, Env: minimal,
		Command: "printf " + marker + "; /usr/bin/env -0; printf " + marker,
	})
	if err != nil {
		return minimal
	}
	defer time.AfterFunc(loginLimit, p.abandon).Stop()
	p.wait()
	if exported := exportedIn(string(p.stdout.text), marker); exported != nil {
		return exported
	}
	return minimal
}

// exportedIn returns the variables between the last two markers, or nil if they are of no use.
func exportedIn(printed, marker string) []string {
	parts := strings.Split(printed, marker)
	if len(parts) < 3 {
		return nil
	}
	exported := WithoutSecrets(strings.Split(parts[len(parts)-2], "\x00"))
	if !slices.ContainsFunc(exported, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }) {
		return nil
	}
	return exported
}

// shellOf returns a local account's shell, for a service that was started without SHELL.
func shellOf(name string) string {
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[0] == name {
			return fields[6]
		}
	}
	return ""
}
