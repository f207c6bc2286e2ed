// Package startup has the system start Deskbridge: the window at [Login], or the bridge as a
// [Service]. Both belong to the person's own account, and need no administrator.
package startup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// Kind is one of the two ways to be started.
type Kind string

// The kinds.
const (
	Login   Kind = "login"
	Service Kind = "service"
)

// entry is what one system needs for one kind.
type entry struct {
	path    string
	content []byte
	// The commands to run once the file is written, and before it is removed.
	enable, disable [][]string
}

func (k Kind) entry(command []string) (entry, error) {
	home, homeErr := os.UserHomeDir()
	config, configErr := os.UserConfigDir()
	if err := errors.Join(homeErr, configErr); err != nil {
		return entry{}, err
	}
	switch {
	case runtime.GOOS == "darwin":
		return launchAgent(k, home, command), nil
	case runtime.GOOS == "windows":
		return scheduledTask(k, config, os.Getenv("USERDOMAIN")+`\`+os.Getenv("USERNAME"), command), nil
	case k == Login:
		return autostart(config, command), nil
	default:
		// Only some desktops tell systemd of their session.
		graphical := command != nil && run([]string{"systemctl", "--user", "--quiet", "is-active", "graphical-session.target"}) == nil
		return systemdUnit(config, command, graphical), nil
	}
}

// Installed reports whether the system has been told.
func (k Kind) Installed() bool {
	e, err := k.entry(nil)
	if err == nil {
		_, err = os.Stat(e.path)
	}
	return err == nil
}

// Install has the system run a command at each login, and a service at once too. It returns the
// file that says so. After an error, things are as they were.
func (k Kind) Install(command []string) (path string, err error) {
	if slices.ContainsFunc(command, func(word string) bool { return strings.ContainsFunc(word, unicode.IsControl) }) {
		return "", errors.New("the path of the program or of its storage has a control character in it")
	}
	e, err := k.entry(command)
	if err != nil {
		return "", err
	}
	before, unread := os.ReadFile(e.path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(e.path), 0o755), os.WriteFile(e.path, e.content, 0o644)); err != nil {
		return "", err
	}
	for _, words := range e.enable {
		if err := run(words); err != nil && unread == nil {
			return "", errors.Join(err, os.WriteFile(e.path, before, 0o644))
		} else if err != nil {
			return "", errors.Join(err, k.Remove())
		}
	}
	return e.path, nil
}

// Remove undoes Install, and ends a service.
func (k Kind) Remove() error {
	e, err := k.entry(nil)
	if err != nil || !k.Installed() {
		return err
	}
	for _, words := range e.disable {
		_ = run(words) // It fails for one that was not running.
	}
	if err := os.Remove(e.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func run(words []string) error {
	if printed, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed (%w): %s", strings.Join(words, " "), err, strings.TrimSpace(string(printed)))
	}
	return nil
}
