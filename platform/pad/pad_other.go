//go:build !linux && !windows

package pad

import "errors"

func show(Options) error { return errors.ErrUnsupported }
