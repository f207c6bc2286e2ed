package browser

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Version is the one release of @playwright/mcp that guard.js is written for.
const Version = "0.0.88"

// ModulesVariable names a node_modules folder with that release, for a computer that is not to download it.
const ModulesVariable = "DESKBRIDGE_PLAYWRIGHT_MODULES"

// manifests pin the package and its two dependencies by their hashes.
//
//go:embed child/package.json child/package-lock.json
var manifests embed.FS

const installLimit = 5 * time.Minute

// installer obtains the package with the person's own npm, and so from their registry.
type installer struct {
	dir string
	mu  sync.Mutex // Held while it installs.
}

func (i *installer) modules() string {
	return cmp.Or(os.Getenv(ModulesVariable), filepath.Join(i.dir, "playwright-mcp-"+Version, "node_modules"))
}

func (i *installer) installed() bool {
	var manifest struct{ Version string }
	text, err := os.ReadFile(filepath.Join(i.modules(), "@playwright", "mcp", "package.json"))
	return err == nil && json.Unmarshal(text, &manifest) == nil && manifest.Version == Version
}

// ensure returns the absolute path of the node_modules folder.
func (i *installer) ensure(ctx context.Context, node string, login []string) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case i.installed():
	case os.Getenv(ModulesVariable) != "":
		return "", fmt.Errorf("%s names a folder without @playwright/mcp %s", ModulesVariable, Version)
	default:
		if err := i.install(ctx, node, login); err != nil {
			return "", fmt.Errorf("install @playwright/mcp %s: %w", Version, err)
		}
	}
	return filepath.Abs(i.modules())
}

// install works in a folder of its own, so that a broken download is never taken for the package.
func (i *installer) install(ctx context.Context, node string, login []string) error {
	path := filepath.Dir(node) + string(filepath.ListSeparator) + searchPath(login)
	npm := lookPath("npm", path)
	if npm == "" {
		return errors.New("npm was not found; install it beside Node.js")
	}
	parent := filepath.Join(i.dir, workFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(parent, "install")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	files, _ := fs.Sub(manifests, "child") // The name is valid.
	if err := os.CopyFS(staging, files); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, installLimit)
	defer cancel()
	command := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts", "--no-bin-links", "--no-audit", "--no-fund", "--loglevel=error")
	command.Dir, command.SysProcAttr, command.WaitDelay = staging, detached(), time.Second
	command.Env = slices.Concat(minimalEnvironment(login), login, []string{"PATH=" + path})
	if printed, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("npm failed, which needs its registry this once: %s", cmp.Or(strings.TrimPrefix(firstLine(string(printed)), "npm error "), err.Error()))
	}
	target := filepath.Dir(i.modules())
	return cmp.Or(makePrivate(staging), os.RemoveAll(target), os.Rename(staging, target))
}

func makePrivate(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Chmod(path, info.Mode().Perm()&0o700)
	})
}
