//go:build !linux

package pad

import "errors"

func show(Options) error { return errors.ErrUnsupported }
