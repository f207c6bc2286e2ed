package win32

import (
	"context"
	"sync"
	"unsafe"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
	"golang.org/x/sys/windows"
)

// programs keeps what was learnt of each process during one listing.
type programs map[uint32]program

func (p programs) of(pid uint32) program {
	if _, known := p[pid]; !known {
		p[pid] = inspect(pid)
	}
	return p[pid]
}

// inspect takes a process that it may not ask for an elevated one.
func inspect(pid uint32) program {
	found := program{elevated: true}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return found
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It was just opened.
	var text [1024]uint16
	if size := uint32(len(text)); windows.QueryFullProcessImageName(process, 0, &text[0], &size) == nil {
		found.path = windows.UTF16ToString(text[:])
	}
	if size := uint32(len(text)); hasPackages() && kernel32.number("GetApplicationUserModelId", process, &size, &text) == 0 {
		found.packaged = windows.UTF16ToString(text[:])
	}
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) == nil {
		defer token.Close()
		level, known := integrity(token)
		ours, _ := integrity(windows.GetCurrentProcessToken())
		found.elevated = !known || level > ours
	}
	return found
}

var hasPackages = sync.OnceValue(func() bool { return kernel32.has("GetApplicationUserModelId") })

// integrity returns a token's level. Input reaches only programs whose level is at most ours.
func integrity(token windows.Token) (level uint32, known bool) {
	var label struct {
		windows.Tokenmandatorylabel
		_ [68]byte // Room for the longest SID.
	}
	if windows.GetTokenInformation(token, windows.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)), uint32(unsafe.Sizeof(label)), new(uint32)) != nil {
		return 0, false
	}
	return label.Label.Sid.SubAuthority(uint32(label.Label.Sid.SubAuthorityCount()) - 1), true
}

var (
	propertyStore = ole.NewGUID("886d8eeb-8cf2-4446-8d02-cdba1dbdcf99")
	userModelID   = propertyKey{*ole.NewGUID("9f4c2855-9f79-4b39-a8d0-e1d42de1d5f3"), 5}
)

// declaredID returns the application user model id that a window gives the taskbar, or "".
func declaredID(window platform.WindowID) string {
	const getValue = 5
	id, _ := withCOM(context.Background(), shared, func() (string, error) {
		var store *object
		if err := check(shell32.call("SHGetPropertyStoreForWindow", window, propertyStore, &store)); err != nil {
			return "", err
		}
		defer store.release()
		value, err := fetch[struct { // PROPVARIANT
			kind ole.VT
			text *uint16
			_    uintptr
		}](store, getValue, &userModelID)
		if err != nil || value.kind != ole.VT_LPWSTR {
			return "", err
		}
		return takeString(value.text, nil), nil
	})
	return id
}
