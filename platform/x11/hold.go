//go:build linux

package x11

import (
	"time"

	"github.com/jezek/xgb/xproto"
)

// Hold implements [platform.Windows] with a server grab, to which our input socket is immune.
func (d *Desktop) Hold(fn func() error) error {
	d.awaitReplay()
	d.hold.Lock()
	defer d.hold.Unlock()
	defer xproto.UngrabServer(d.conn)
	if err := d.grab(); err != nil {
		return err
	}
	return fn()
}

// firstProbeWait is how long the input socket gets to answer under a new grab.
const firstProbeWait = 20 * time.Millisecond

// grab returns once the server is grabbed and serves the input socket. A grab sets aside every client that
// the server was about to read, even an immune one, until it ends. Input would then wait for ever, on a
// frozen desktop. So the socket is kept quiet, and the grab is taken anew if it does not answer all the same.
func (d *Desktop) grab() error {
	in := &d.input
	in.mu.Lock()
	defer in.mu.Unlock()
	for wait := firstProbeWait; ; wait *= 2 {
		if xproto.GrabServerChecked(d.conn).Check() != nil {
			return errLost
		}
		ungrabbed := make(chan struct{})
		giveUp := time.AfterFunc(wait, func() {
			xproto.UngrabServer(d.conn)
			close(ungrabbed)
		})
		err := in.socket.send(nil)
		if giveUp.Stop() {
			return err
		}
		<-ungrabbed // Otherwise it could end the next grab.
		if err != nil {
			return err
		}
	}
}
