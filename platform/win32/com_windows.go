package win32

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/go-ole/go-ole"
	"golang.org/x/sys/windows"
)

// object is what a COM interface pointer points to. Methods are named by their place in its table.
type object struct{ methods *[128]uintptr }

// The methods of IUnknown.
const queryInterface, release = 0, 2

// failure is an HRESULT that reports one.
type failure uint32

func (f failure) Error() string { return fmt.Sprintf("Windows error 0x%08X", uint32(f)) }

func check(result uintptr) error {
	if int32(result) < 0 {
		return failure(result)
	}
	return nil
}

// errNull is E_POINTER, for a call that succeeded and gave no object.
const errNull failure = 0x80004003

func (o *object) call(method int, arguments ...any) error {
	result, _ := invoke(o.methods[method], append([]any{o}, arguments...))
	return check(result)
}

// get calls a method whose last parameter receives an object, which the caller releases.
func (o *object) get(method int, arguments ...any) (*object, error) {
	got, err := fetch[*object](o, method, arguments...)
	if err == nil && got == nil {
		err = errNull
	}
	return got, err
}

// fetch calls a method whose last parameter receives a value.
func fetch[T any](o *object, method int, arguments ...any) (T, error) {
	value := new(T)
	err := o.call(method, append(arguments, value)...)
	return *value, err
}

func (o *object) release() {
	if o != nil {
		_ = o.call(release) // It returns a count.
	}
}

// fromOLE is for what go-ole has created.
func fromOLE[T ole.IUnknown | ole.IInspectable](created *T, err error) (*object, error) {
	return (*object)(unsafe.Pointer(created)), err
}

// keepShared stops COM from unloading its libraries when the last thread leaves, while work that
// was cancelled may still run in them.
var keepShared = sync.OnceFunc(func() { combase.call("CoIncrementMTAUsage", new(uintptr)) })

// enterApartment ties the goroutine to its thread and readies that for COM, until leave is called.
func enterApartment(kind uint32) (leave func()) {
	runtime.LockOSThread()
	keepShared()
	err := windows.CoInitializeEx(0, kind)
	return func() {
		if err == nil || err == windows.Errno(windows.S_FALSE) { //nolint:errorlint // It is never wrapped.
			windows.CoUninitialize()
		}
		runtime.UnlockOSThread()
	}
}

// The kinds of apartment. The shell's objects want a thread to themselves.
const (
	shared = windows.COINIT_MULTITHREADED
	single = windows.COINIT_APARTMENTTHREADED | windows.COINIT_DISABLE_OLE1DDE
)

// withCOM is aside for work whose objects all end with it.
func withCOM[T any](ctx context.Context, kind uint32, work func() (T, error)) (T, error) {
	return aside(ctx, func() (T, error) {
		defer enterApartment(kind)()
		return work()
	})
}

// propertyKey is a PROPERTYKEY.
type propertyKey struct {
	format ole.GUID
	id     uint32
}

// takeString copies and frees a string that the shell has allocated.
func takeString(text *uint16, _ error) string {
	defer windows.CoTaskMemFree(unsafe.Pointer(text))
	return windows.UTF16PtrToString(text)
}
