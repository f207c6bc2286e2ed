package win32

import (
	"context"
	"fmt"
	"image"
	"reflect"
	"runtime"
	"sync"
	"syscall"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// library is a DLL of the system, whose functions are called by name.
type library struct {
	dll       *windows.LazyDLL
	functions sync.Map
}

func system(name string) *library { return &library{dll: windows.NewLazySystemDLL(name + ".dll")} }

var (
	user32, gdi32, kernel32 = system("user32"), system("gdi32"), system("kernel32")
	shell32, shcore, ntdll  = system("shell32"), system("shcore"), system("ntdll")
	oleaut32, wtsapi32      = system("oleaut32"), system("wtsapi32")
	combase                 = system("combase")
)

// invoke passes integers as they are, pointers pinned, and strings as UTF-16 that ends in a zero.
func invoke(function uintptr, arguments []any) (uintptr, syscall.Errno) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	words := make([]uintptr, len(arguments))
	for i, argument := range arguments {
		if text, ok := argument.(string); ok {
			argument = &append(utf16.Encode([]rune(text)), 0)[0]
		}
		switch value := reflect.ValueOf(argument); {
		case value.CanInt():
			words[i] = uintptr(value.Int())
		case value.CanUint():
			words[i] = uintptr(value.Uint())
		case !value.IsNil():
			pinner.Pin(argument)
			words[i] = value.Pointer()
		}
	}
	result, _, lastError := syscall.SyscallN(function, words...)
	return result, lastError
}

func (l *library) address(name string) uintptr {
	known, _ := l.functions.Load(name)
	address, ok := known.(uintptr)
	if !ok {
		address = l.dll.NewProc(name).Addr()
		l.functions.Store(name, address)
	}
	return address
}

// has is for a function that some systems lack. Calling a missing one panics.
func (l *library) has(name string) bool { return l.dll.NewProc(name).Find() == nil }

// call is for a function that returns a handle, or a result that is of no interest.
func (l *library) call(name string, arguments ...any) uintptr {
	result, _ := invoke(l.address(name), arguments)
	return result
}

// number is for a function that returns 32 bits. The rest of the register is undefined.
func (l *library) number(name string, arguments ...any) int {
	return int(int32(l.call(name, arguments...)))
}

func (l *library) is(name string, arguments ...any) bool { return l.number(name, arguments...) != 0 }

// do is for a function that returns a BOOL and sets the last error.
func (l *library) do(name string, arguments ...any) error {
	if result, lastError := invoke(l.address(name), arguments); int32(result) == 0 {
		return fmt.Errorf("%s failed: %w", name, lastError)
	}
	return nil
}

// packed is a POINT or SIZE that is passed by value.
func packed(p image.Point) uint64 { return uint64(uint32(p.X)) | uint64(uint32(p.Y))<<32 }

type point struct{ X, Y int32 }

func (p point) image() image.Point { return image.Pt(int(p.X), int(p.Y)) }

func rectangle(r windows.Rect) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}

// aside runs work that a hung program can block, on one thread, and waits only until ctx ends.
func aside[T any](ctx context.Context, work func() (T, error)) (T, error) {
	return await(ctx, func(job func()) {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			job()
		}()
	}, work)
}

// await has start run work somewhere else. Work that has not begun when ctx ends is left out.
func await[T any](ctx context.Context, start func(job func()), work func() (T, error)) (none T, _ error) {
	var (
		value T
		done  = make(chan error, 1)
	)
	start(func() {
		err := ctx.Err()
		if err == nil {
			value, err = work()
		}
		done <- err
	})
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
