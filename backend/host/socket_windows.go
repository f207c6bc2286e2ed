package host

import (
	"crypto/rand"
	"net"

	"deskbridge/backend/userfile"

	"github.com/Microsoft/go-winio"
)

// openSocket listens on a named pipe that only the owner can open, and whose name no one can take first.
func (*Bridge) openSocket() (net.Listener, error) {
	access, err := userfile.OwnerOnly()
	if err != nil {
		return nil, err
	}
	return winio.ListenPipe(`\\.\pipe\deskbridge-`+rand.Text(), &winio.PipeConfig{SecurityDescriptor: access})
}

func dialSocket(name string) (net.Conn, error) { return winio.DialPipe(name, new(socketLimit)) }
