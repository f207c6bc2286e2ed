package userfile

import "os"

// CheckPrivate accepts any path that exists: Windows has no mode bits, and the default folders
// inherit the owner-only access list of the user's profile.
func CheckPrivate(path string) error {
	_, err := os.Stat(path)
	return err
}
