//go:build linux

package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	keeper "deskbridge/backend/shell"
)

// What all tests share.
var (
	programs   string // The folder with the built programs.
	homeserver string // Dendrite's URL.
)

func TestMain(m *testing.M) {
	keeper.RunKeeper()
	if filepath.Base(os.Args[0]) == pageServer {
		log.Fatal(servePage(os.Args[len(os.Args)-1]))
	}
	run := runAll
	if os.Getenv(isolatedVariable) != "" {
		run = runIsolated
	}
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runAll(m *testing.M) (status int, err error) {
	if programs, err = os.MkdirTemp("", "deskbridge-e2e"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(programs)
	build := []string{"env", "CGO_ENABLED=0", "go", "build"}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build = []string{"go", "build", "-race"} // A race in the bridge then ends it, and fails the test.
	}
	if _, err := inRepository(append(build, "-o", filepath.Join(programs, "deskbridge"), "./backend/cmd/deskbridge")...); err != nil {
		return 0, err
	}
	own, err := os.Executable()
	if err == nil { // A copy, so that it finds the programs beside itself.
		_, err = inRepository("cp", own, filepath.Join(programs, pageServer))
	}
	if err != nil {
		return 0, err
	}
	stop, err := startDendrite(filepath.Join(programs, "dendrite"), "127.0.0.1")
	if err != nil {
		return 0, err
	}
	defer stop()
	return m.Run(), nil
}

func inRepository(words ...string) (string, error) {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stderr = "../..", os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", words, err)
	}
	return strings.TrimSpace(string(output)), nil
}
