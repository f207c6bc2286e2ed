package folders

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"deskbridge/backend/action"
)

// Why a path is refused. They are worded to follow a path and a colon.
var (
	errOutside  = errors.New("it must be relative to the folder, with no .. in it")
	errName     = errors.New("it names a stream or a device, or has a character that no name can have")
	errLink     = errors.New("it is or passes a link, and links are never followed")
	errNotDir   = errors.New("it is not a directory")
	errNotFile  = errors.New("it is not a regular file")
	errStorage  = errors.New("it belongs to Deskbridge's own storage")
	errNotText  = errors.New("it is not UTF-8 text there, or the offset is inside a character")
	errTooLarge = errors.New("it has more than a million entries")
)

// refusal tells the caller why its path failed, and nothing of where the folder is.
func refusal(path string, err error) error {
	if known, ok := errors.AsType[*action.Error](err); ok {
		return known
	}
	if errors.Is(err, fs.ErrNotExist) {
		return action.Errorf(action.NotFound, "There is no %q in that folder.", path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return action.Errorf(action.Unreadable, "Cannot read %q: %v.", path, err)
}

func split(path string) ([]string, error) {
	return splitFor(runtime.GOOS == "windows", path)
}

// windowsSpecial matches a name that Windows reads as a stream, a device, a pattern or another name.
var windowsSpecial = regexp.MustCompile(`(?i)[:*?"<>|\x00-\x1f]|[. ]$|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// splitFor returns the names of a relative path.
func splitFor(windows bool, path string) ([]string, error) {
	if windows {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	names := slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
	switch {
	case strings.HasPrefix(path, "/") || slices.Contains(names, ".."):
		return nil, errOutside
	case strings.ContainsRune(path, 0) || windows && slices.ContainsFunc(names, windowsSpecial.MatchString):
		return nil, errName
	}
	return names, nil
}

// descend opens the directory that the names lead to from start, which stays open.
func (s Storage) descend(start *os.File, names []string) (*os.File, error) {
	dir, err := openChild(start, ".", true)
	for ; err == nil; names = names[1:] {
		if hasChild(dir, s.Marker) {
			return nil, errors.Join(errStorage, dir.Close())
		}
		if len(names) == 0 {
			return dir, nil
		}
		parent := dir
		dir, err = openChild(parent, names[0], true)
		_ = parent.Close() // It was only read.
	}
	return nil, err
}

// openFile opens the regular file that the names lead to.
func (s Storage) openFile(root *os.File, names []string) (*os.File, error) {
	if len(names) == 0 {
		return nil, errNotFile
	}
	dir, err := s.descend(root, names[:len(names)-1])
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	file, err := openChild(dir, names[len(names)-1], false)
	if err != nil {
		return nil, err
	}
	if err := s.checkFile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// checkFile judges what was really opened. A hard link to one of our files has no other mark.
func (s Storage) checkFile(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || madeByKernel(file) {
		return errNotFile
	}
	own, err := os.ReadDir(s.Dir)
	for _, entry := range own {
		if ownInfo, err := os.Lstat(filepath.Join(s.Dir, entry.Name())); err == nil && os.SameFile(info, ownInfo) {
			return errStorage
		}
	}
	return err
}
