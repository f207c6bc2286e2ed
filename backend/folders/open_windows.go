package folders

import (
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// open opens one name relative to a directory's handle. A reparse point is opened itself, and not followed.
func open(dir *os.File, name string, access uint32) (windows.Handle, error) {
	defer runtime.KeepAlive(dir)
	if name == "." {
		name = ""
	}
	objectName, err := windows.NewNTUnicodeString(name)
	if err != nil {
		return 0, err
	}
	attributes := windows.OBJECT_ATTRIBUTES{RootDirectory: windows.Handle(dir.Fd()), ObjectName: objectName, Attributes: windows.OBJ_CASE_INSENSITIVE}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	var handle windows.Handle
	err = windows.NtCreateFile(&handle, access|windows.SYNCHRONIZE, &attributes, new(windows.IO_STATUS_BLOCK), nil, 0,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, windows.FILE_OPEN,
		windows.FILE_OPEN_REPARSE_POINT|windows.FILE_SYNCHRONOUS_IO_NONALERT, 0, 0)
	if status, ok := errors.AsType[windows.NTStatus](err); ok {
		err = status.Errno()
	}
	return handle, err
}

// openChild opens one name in a directory, and refuses every reparse point: links, junctions, mount
// points and cloud placeholders.
func openChild(dir *os.File, name string, wantDir bool) (*os.File, error) {
	handle, err := open(dir, name, windows.FILE_GENERIC_READ)
	if err != nil {
		return nil, err
	}
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(handle, &info)
	switch isDir := info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0; {
	case err != nil:
	case info.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0:
		err = errLink
	case wantDir && !isDir:
		err = errNotDir
	case !wantDir && isDir:
		err = errNotFile
	default:
		return os.NewFile(uintptr(handle), name), nil
	}
	return nil, errors.Join(err, windows.CloseHandle(handle))
}

func hasChild(dir *os.File, name string) bool {
	handle, err := open(dir, name, windows.FILE_READ_ATTRIBUTES)
	if err == nil {
		_ = windows.CloseHandle(handle) // It was only looked at.
	}
	return err == nil
}
