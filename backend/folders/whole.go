package folders

import (
	"os"
	"path/filepath"

	"deskbridge/backend/action"
)

// placeOf takes a path that is absolute, or relative to the only granted folder.
func placeOf(granted []string, path string) (root string, place action.Place, err error) {
	place, err = Identify(granted, action.Place{Path: path})
	_, outside := split(place.Path)
	for _, root := range granted {
		if err == nil && outside == nil && !filepath.IsAbs(place.Path) && rootID(root) == place.Root {
			return root, place, nil
		}
	}
	return "", place, action.Errorf(action.NotGranted, "%.300q is not inside an allowed folder. List the folders, and give the file's whole path.", path)
}

// Absolute returns the whole paths of files in granted folders, and refuses any other. It reads nothing.
func Absolute(granted, paths []string) ([]string, error) {
	var whole []string
	for _, path := range paths {
		root, place, err := placeOf(granted, path)
		if err != nil {
			return nil, err
		}
		whole = append(whole, filepath.Join(root, place.Path))
	}
	return whole, nil
}

// Open opens a regular file in one of the caller's folders, under the rules of Read.
func (f *Folders) Open(call action.Call, path string) (*os.File, error) {
	_, place, err := placeOf(call.Folders, path)
	if err != nil {
		return nil, err
	}
	root, names, err := f.locate(call, place)
	if err != nil {
		return nil, refusal(path, err)
	}
	file, err := f.storage.openFile(root, names)
	if err != nil {
		return nil, refusal(path, err)
	}
	return file, nil
}
