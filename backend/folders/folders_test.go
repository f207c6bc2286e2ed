//go:build unix

package folders

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/backend/action"
)

type fixture struct {
	*Folders
	t         *testing.T
	top, root string
	call      action.Call
}

// newFixture grants a folder that has the storage inside it, and a secret beside it.
func newFixture(t *testing.T) *fixture {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	f := &fixture{t: t, top: top, root: filepath.Join(top, "root")}
	f.Folders = New(Storage{Dir: filepath.Join(f.root, "storage"), Marker: "own.db"})
	for _, name := range []string{"root/storage/own.db", "root/storage/key", "root/storage/deeper/key", "outside/a.txt"} {
		f.write(name, "secret")
	}
	f.write("root/sub/a.txt", "inside")
	f.call = action.Call{Context: t.Context(), Folders: []string{f.root}, Permit: func() error { return nil }}
	require.NoError(t, f.Keep(f.call.Folders))
	t.Cleanup(func() { assert.NoError(t, f.Keep(nil)) })
	return f
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.top, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(content), 0o600))
}

func (f *fixture) at(path string, offset int64) action.Place {
	return action.Place{Root: rootID(f.call.Folders[0]), Path: path, Offset: offset}
}

func TestOnlyTextFilesInsideTheFolderAreRead(t *testing.T) {
	f := newFixture(t)
	f.write("root/binary", "text\x00")
	f.write("root/latin1", "caf\xe9")
	f.write("root/copy/own.db", "secret")
	require.NoError(t, os.Symlink("../outside", f.root+"/out"))
	require.NoError(t, os.Symlink("sub/a.txt", f.root+"/in"))
	require.NoError(t, os.Link(f.root+"/storage/key", f.root+"/hard"))
	require.NoError(t, syscall.Mkfifo(f.root+"/pipe", 0o600))

	for path, want := range map[string]error{
		"../outside/a.txt": errOutside, "sub/../sub/a.txt": errOutside, f.root + "/sub/a.txt": errOutside, "sub/a.txt\x00": errName,
		"out/a.txt": errLink, "in": errLink, "pipe": errNotFile, "sub": errNotFile, ".": errNotFile, "pipe/x": errNotDir,
		"binary": errNotText, "latin1": errNotText,
		"storage/key": errStorage, "storage/deeper/key": errStorage, "hard": errStorage, "copy/own.db": errStorage,
	} {
		_, err := f.Read(f.call, f.at(path, 0))
		assert.ErrorContains(t, err, want.Error(), path)
	}
	for path, want := range map[string]error{"out": errLink, "storage": errStorage, "pipe": errNotDir, "..": errOutside} {
		_, err := f.List(f.call, f.at(path, 0))
		assert.ErrorContains(t, err, want.Error(), path)
	}
	chunk, err := f.Read(f.call, f.at("./sub//a.txt", 0))
	require.NoError(t, err)
	assert.Equal(t, "inside", string(chunk.Text))

	_, err = f.Read(action.Call{Folders: []string{f.top}}, f.at("sub/a.txt", 0))
	assert.ErrorContains(t, err, "No allowed folder", "another caller's folder")
	_, err = f.storage.Resolve(f.root + "/storage/deeper")
	assert.ErrorIs(t, err, errStorage)
}

func TestDevicesAndKernelFilesAreRefused(t *testing.T) {
	f := newFixture(t)
	f.call.Folders = []string{"/"}
	require.NoError(t, f.Keep(f.call.Folders))
	paths := []string{"dev/zero"}
	if runtime.GOOS == "linux" {
		paths = append(paths, fmt.Sprintf("proc/%d/status", os.Getpid()))
	}
	for _, path := range paths {
		_, err := f.Read(f.call, f.at(path, 0))
		assert.ErrorContains(t, err, errNotFile.Error(), path)
	}
}

func TestSwappingInALinkNeverLeadsOutside(t *testing.T) {
	f := newFixture(t)
	var (
		done    atomic.Bool
		swapper sync.WaitGroup
	)
	for _, name := range []string{"sub", "sub/a.txt"} {
		swapper.Go(func() {
			path, target := filepath.Join(f.root, name), filepath.Join(f.top, strings.Replace(name, "sub", "outside", 1))
			dir, err := os.OpenRoot(filepath.Dir(path))
			for err == nil && !done.Load() {
				base := filepath.Base(path)
				err = errors.Join(dir.Rename(base, "away"), dir.Symlink(target, base), dir.Remove(base), dir.Rename("away", base))
			}
			assert.NoError(t, errors.Join(err, dir.Close()))
		})
		for read, refused := 0, 0; read < 200 || refused < 200; {
			if chunk, err := f.Read(f.call, f.at("sub/a.txt", 0)); err != nil {
				refused++
			} else if read++; !assert.Equal(t, "inside", string(chunk.Text)) {
				break
			}
		}
		done.Store(true)
		swapper.Wait()
		done.Store(false)
	}
}

func TestChunksEndOnCharacters(t *testing.T) {
	f := newFixture(t)
	for shift := range 4 {
		want := strings.Repeat("x", shift) + strings.Repeat("🌍", chunkSize/2)
		f.write("root/text", want)
		var got []byte
		for more := true; more; {
			chunk, err := f.Read(f.call, f.at("text", int64(len(got))))
			require.NoError(t, err)
			got, more = append(got, chunk.Text...), chunk.More
		}
		require.Equal(t, want, string(got))
	}
	_, err := f.Read(f.call, f.at("text", 4))
	assert.ErrorContains(t, err, "inside a character")
	chunk, err := f.Read(f.call, f.at("text", math.MaxInt64))
	require.NoError(t, err)
	assert.Equal(t, action.Chunk{}, chunk)
}

func TestPagesComeFromOneReadingOfTheDirectory(t *testing.T) {
	f := newFixture(t)
	var want, got []string
	for i := range 2*pageSize + 1 {
		want = append(want, fmt.Sprint([]string{".", "Z", "a", "é"}[i%4], i))
		f.write("root/many/"+want[i], "")
	}
	slices.Sort(want)
	for more := true; more; {
		page, err := f.List(f.call, f.at("many/", int64(len(got))))
		require.NoError(t, err)
		for _, entry := range page.Entries {
			got = append(got, entry.Name)
		}
		more = page.More
		f.write(fmt.Sprint("root/many/!", len(got)), "")
	}
	assert.Equal(t, want, got)
	fresh, err := f.List(f.call, f.at("many", 0))
	require.NoError(t, err)
	assert.Equal(t, action.Entry{Name: "!200", Type: "file"}, fresh.Entries[0])
}

func TestWindowsNamesThatAreNotPlainFiles(t *testing.T) {
	for _, path := range []string{`a.txt:stream`, `C:\x`, `\\host\share`, `sub\..\x`, `NUL`, `sub/con.txt`, `COM¹`, `aux .log`, `CONIN$`, `a.`, `a `, `*`} {
		_, err := splitFor(true, path)
		assert.Error(t, err, path)
	}
	names, err := splitFor(true, `.\console/null\com10.txt`)
	require.NoError(t, err)
	assert.Equal(t, []string{"console", "null", "com10.txt"}, names)
}

func FuzzSplit(f *testing.F) {
	f.Add("a/./b//c", false)
	f.Add(`a\..\b`, true)
	f.Fuzz(func(t *testing.T, path string, windows bool) {
		if names, err := splitFor(windows, path); err == nil && len(names) > 0 {
			joined := strings.Join(names, "/")
			require.True(t, filepath.IsLocal(joined) && filepath.Clean(joined) == joined, joined)
		}
	})
}
