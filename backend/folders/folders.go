// Package folders reads inside granted folders, and nowhere else. [Folders.Keep] opens them; the
// other exported methods of [Folders] are actions of the catalogue.
//
// A path is walked one name at a time from the open folder, and no link is ever followed, so nothing
// can be swapped in between a check and an open.
package folders

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"deskbridge/backend/action"
)

// Storage describes Deskbridge's own files, which are never read.
type Storage struct {
	Dir    string
	Marker string // A folder that holds a file of this name is storage too: another setup's, or a copy.
}

// Folders is the capability. It is safe for concurrent use.
type Folders struct {
	storage  Storage
	listings listings

	mu    sync.Mutex
	roots map[string]*os.File // By path.
}

// New returns the capability, with no folder open.
func New(storage Storage) *Folders {
	return &Folders{storage: storage, roots: map[string]*os.File{}}
}

// Resolve returns the path under which a folder is granted: absolute, and with no link in it.
func (s Storage) Resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", cannotOpen(path, err)
	}
	root, err := s.openRoot(resolved)
	if err != nil {
		return "", err
	}
	return resolved, root.Close()
}

func cannotOpen(path string, err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		err = failure.Err
	}
	//nolint:staticcheck // Scripts written for MindRoom's bridge look for these words.
	return fmt.Errorf("Cannot open local folder %s: %w", path, err)
}

func (s Storage) openRoot(path string) (*os.File, error) {
	top := filepath.VolumeName(path) + string(filepath.Separator)
	names, err := split(strings.TrimPrefix(path, top))
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	volume, err := os.Open(top)
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	defer volume.Close()
	root, err := s.descend(volume, names)
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	return root, nil
}

// Keep opens the folders that are not open yet, and closes all others. An open folder stays the
// same one, whatever is later put at its path.
func (f *Folders) Keep(paths []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var failures []error
	for path, root := range f.roots {
		if !slices.Contains(paths, path) {
			failures = append(failures, root.Close())
			delete(f.roots, path)
		}
	}
	for _, path := range paths {
		if f.roots[path] != nil {
			continue
		}
		root, err := f.storage.openRoot(path)
		if err != nil {
			failures = append(failures, fmt.Errorf("%w; restore it, or remove it from the allowed folders", err))
			continue
		}
		f.roots[path] = root
	}
	return errors.Join(failures...)
}

func rootID(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:])
}

// Roots lists the caller's folders in the order in which they were granted.
func (f *Folders) Roots(call action.Call, _ action.None) ([]action.Root, error) {
	roots := []action.Root{}
	for _, path := range call.Folders {
		roots = append(roots, action.Root{ID: rootID(path), Name: filepath.Base(path), Path: path})
	}
	return roots, nil
}

// Identify returns a place with its folder named by id. The folder may be given by its name or its
// path, be the only one, or be the start of an absolute path.
func Identify(granted []string, place action.Place) (action.Place, error) {
	var found []action.Place
	for _, path := range granted {
		named := place.Root == "" || strings.EqualFold(place.Root, rootID(path)) || place.Root == filepath.Base(path) || filepath.Clean(place.Root) == path
		inside, under := strings.CutPrefix(filepath.ToSlash(place.Path)+"/", strings.TrimSuffix(filepath.ToSlash(path), "/")+"/")
		if named && under {
			return action.Place{Root: rootID(path), Path: strings.TrimSuffix(inside, "/"), Offset: place.Offset}, nil
		}
		if named {
			found = append(found, action.Place{Root: rootID(path), Path: place.Path, Offset: place.Offset})
		}
	}
	switch len(found) {
	case 0:
		return place, nil // Consent, or the read, refuses it.
	case 1:
		return found[0], nil
	default:
		return place, action.Errorf(action.Ambiguous, "More than one allowed folder fits. List the folders, and give one's id as root.")
	}
}

// locate returns the caller's open folder and the names below it that a place stands for.
func (f *Folders) locate(call action.Call, place action.Place) (*os.File, []string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range call.Folders {
		if root := f.roots[path]; root != nil && strings.EqualFold(rootID(path), place.Root) {
			names, err := split(place.Path)
			return root, names, err
		}
	}
	return nil, nil, action.Errorf(action.NotFound, "No allowed folder has that id. List the folders for their ids.")
}
