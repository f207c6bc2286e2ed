package userfile

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func currentUser() (string, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", err
	}
	return user.User.Sid.String(), nil
}

// OwnerOnly returns, in the security descriptor language, an access list that admits only this
// user, inherits nothing, and is handed down.
func OwnerOnly() (string, error) {
	user, err := currentUser()
	return "D:P(A;OICI;FA;;;" + user + ")", err
}

// MakePrivate keeps other users out of an empty folder.
func MakePrivate(dir string) error {
	text, err := OwnerOnly()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString(text)
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	folder, err := windows.CreateFile(name, windows.WRITE_DAC, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	// This sets exactly that list, and passes nothing on to files that are already there.
	return errors.Join(windows.SetKernelObjectSecurity(folder, windows.DACL_SECURITY_INFORMATION, descriptor), windows.CloseHandle(folder))
}

// CheckPrivate returns an ExposedError if another user can reach the file or folder.
func CheckPrivate(path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	user, err := currentUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	// The system and administrators can reach any file; the next two stand for its owner. Those
	// that start with S-1-15 only let a sandboxed app have what its user has.
	trusted := func(sid *windows.SID) bool {
		return slices.Contains([]string{user, "S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"}, sid.String()) || strings.HasPrefix(sid.String(), "S-1-15-")
	}
	if owner, _, _ := descriptor.Owner(); owner != nil && !trusted(owner) {
		return ExposedError{fmt.Errorf("%s belongs to another user; run Deskbridge as that user, or choose another path", path)}
	}
	exposed := ExposedError{fmt.Errorf("%s is open to other users; in its Properties, under Security, leave only yourself, or choose a path in your profile", path)}
	list, _, _ := descriptor.DACL()
	if list == nil { // No list admits everyone.
		return exposed
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return err
		}
		const allowedOnCondition = 9 // ACCESS_ALLOWED_CALLBACK_ACE starts with the same fields.
		allows := entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE || entry.Header.AceType == allowedOnCondition
		if allows && !trusted((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return exposed
		}
	}
	return nil
}
