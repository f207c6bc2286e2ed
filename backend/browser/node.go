package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// oldestNode is what the pinned Playwright asks for.
	oldestNode   = 20
	versionLimit = 10 * time.Second
)

// searchPath is the login shell's PATH, and then our own.
func searchPath(login []string) string {
	for _, entry := range login {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			return value + string(filepath.ListSeparator) + os.Getenv("PATH")
		}
	}
	return os.Getenv("PATH")
}

// lookPath returns a program's path, or "". It never looks in the working folder.
func lookPath(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return found
		}
	}
	return ""
}

func findNode(ctx context.Context, login []string) (path, version string, err error) {
	advice := fmt.Sprintf("install Node.js %d or newer from nodejs.org", oldestNode)
	if path = lookPath("node", searchPath(login)); path == "" {
		return "", "", errors.New("node was not found; " + advice)
	}
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	command := exec.CommandContext(ctx, path, "--version")
	command.Env, command.SysProcAttr, command.WaitDelay = minimalEnvironment(login), detached(), time.Second
	printed, err := command.Output()
	if err != nil {
		return "", "", fmt.Errorf("%s does not run (%w); %s", path, err, advice)
	}
	var major int
	version = firstLine(string(printed))
	if _, err := fmt.Sscanf(version, "v%d", &major); err != nil || major < oldestNode {
		return "", "", fmt.Errorf("%s is version %.20s; %s", path, version, advice)
	}
	return path, version, nil
}
