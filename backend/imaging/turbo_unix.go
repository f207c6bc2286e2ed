//go:build linux || darwin

package imaging

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"unsafe"

	"deskbridge/platform"

	"github.com/ebitengine/purego"
)

var turboNames = map[string][]string{
	"linux":  {"libturbojpeg.so.0"},
	"darwin": {"/opt/homebrew/lib/libturbojpeg.0.dylib", "/usr/local/lib/libturbojpeg.0.dylib"},
}

// loadTurbo returns nil when the system has no libjpeg-turbo.
func loadTurbo() compressFunc {
	for _, name := range turboNames[runtime.GOOS] {
		if library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL); err == nil {
			return bindTurbo(library)
		}
	}
	return nil
}

func bindTurbo(library uintptr) compressFunc {
	// The library reads these, and each would give a kind of JPEG that cannot be joined.
	for _, name := range []string{"TJ_OPTIMIZE", "TJ_ARITHMETIC", "TJ_RESTART", "TJ_PROGRESSIVE"} {
		_ = os.Unsetenv(name)
	}
	var (
		create   func() uintptr
		destroy  func(handle uintptr) int32
		free     func(buffer *byte)
		compress func(handle uintptr, pixels *byte, width, stride, height, format int32, out **byte, size *uint64, subsampling, quality, flags int32) int32
	)
	purego.RegisterLibFunc(&create, library, "tjInitCompress")
	purego.RegisterLibFunc(&destroy, library, "tjDestroy")
	purego.RegisterLibFunc(&free, library, "tjFree")
	purego.RegisterLibFunc(&compress, library, "tjCompress2")

	return func(pixels platform.Pixels, quality int) ([]byte, error) {
		const formatBGRX, subsampling420 = 3, 2
		handle := create()
		if handle == 0 {
			return nil, errors.New("libjpeg-turbo could not start")
		}
		defer destroy(handle)
		var (
			out  *byte
			size uint64
		)
		status := compress(handle, &pixels.Data[0], int32(pixels.Width), int32(pixels.Stride), int32(pixels.Height),
			formatBGRX, &out, &size, subsampling420, int32(quality), 0)
		defer free(out)
		if status != 0 {
			return nil, errors.New("libjpeg-turbo could not compress the picture")
		}
		return bytes.Clone(unsafe.Slice(out, size)), nil
	}
}
