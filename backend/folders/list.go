package folders

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
)

const (
	pageSize   = 200
	maxEntries = 1_000_000

	// A listing that has more pages is kept for listingLife after each, among the newest maxListings.
	listingLife = time.Minute
	maxListings = 4
)

// List returns one page of a directory. The first page reads and sorts it; later pages come from
// that reading, so that they cost little, and no name is skipped or repeated if the directory changes.
func (f *Folders) List(call action.Call, place action.Place) (action.Listing, error) {
	entries, err := f.entries(call, place)
	if err != nil {
		return action.Listing{}, refusal(place.Path, err)
	}
	rest := entries[min(place.Offset, int64(len(entries))):]
	return action.Listing{Entries: rest[:min(len(rest), pageSize)], More: len(rest) > pageSize}, nil
}

func (f *Folders) entries(call action.Call, place action.Place) ([]action.Entry, error) {
	root, names, err := f.locate(call, place)
	if err != nil {
		return nil, err
	}
	dir, err := f.storage.descend(root, names)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	info, err := dir.Stat()
	if err != nil {
		return nil, err
	}
	entries := f.listings.take(call.Owner, info)
	if entries == nil || place.Offset == 0 {
		if entries, err = readSorted(call, dir); err != nil {
			return nil, err
		}
	}
	if len(entries) > pageSize {
		f.listings.put(&listing{owner: call.Owner, dir: info, entries: entries})
	}
	return entries, nil
}

func readSorted(call action.Call, dir *os.File) ([]action.Entry, error) {
	const batchSize = 4096
	var entries []action.Entry
	for len(entries) <= maxEntries {
		batch, err := dir.ReadDir(batchSize)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(entries, func(a, b action.Entry) int { return cmp.Compare(a.Name, b.Name) })
			return entries, nil
		}
		if err := cmp.Or(err, call.Permit()); err != nil {
			return nil, err
		}
		for _, entry := range batch {
			entries = append(entries, action.Entry{Name: entry.Name(), Type: cmp.Or(typeNames[entry.Type()], "other")})
		}
	}
	return nil, errTooLarge
}

var typeNames = map[fs.FileMode]string{0: "file", fs.ModeDir: "directory", fs.ModeSymlink: "symlink"}

type listing struct {
	owner   string
	dir     fs.FileInfo
	entries []action.Entry
	expiry  *time.Timer
}

type listings struct {
	mu   sync.Mutex
	kept []*listing // Oldest first.
}

func (l *listings) take(owner string, dir fs.FileInfo) []action.Entry {
	return l.remove(func(kept *listing) bool { return kept.owner == owner && os.SameFile(kept.dir, dir) })
}

func (l *listings) remove(matches func(*listing) bool) []action.Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	index := slices.IndexFunc(l.kept, matches)
	if index < 0 {
		return nil
	}
	removed := l.kept[index]
	removed.expiry.Stop()
	l.kept = slices.Delete(l.kept, index, index+1)
	return removed.entries
}

func (l *listings) put(added *listing) {
	l.remove(func(*listing) bool { return len(l.kept) >= maxListings })
	l.mu.Lock()
	defer l.mu.Unlock()
	added.expiry = time.AfterFunc(listingLife, func() { l.remove(func(kept *listing) bool { return kept == added }) })
	l.kept = append(l.kept, added)
}
