//go:build unix

package host

import (
	"net"
	"os"
	"path/filepath"
)

const (
	socketFile    = "bridge.sock"
	maxSocketPath = 100 // Systems allow 104 to 108 bytes.
)

// openSocket listens inside a folder that only the owner can enter.
func (b *Bridge) openSocket() (net.Listener, error) {
	path := filepath.Join(b.host.store.Dir, socketFile)
	if len(path) > maxSocketPath {
		short, err := os.MkdirTemp("", "deskbridge")
		if err != nil {
			return nil, err
		}
		b.closers = append(b.closers, func() { _ = os.Remove(short) })
		path = filepath.Join(short, socketFile)
	}
	_ = os.Remove(path) // Left by a bridge that was killed; we hold the lock.
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return listener, nil
}

func dialSocket(path string) (net.Conn, error) { return net.DialTimeout("unix", path, socketLimit) }
