//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"

	"deskbridge/platform"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// Displays implements [platform.Screen]. X11 has no logical points, so every scale is 1.
func (d *Desktop) Displays() ([]platform.Display, error) {
	reply, err := randr.GetMonitors(d.conn, d.root, true).Reply()
	if err != nil {
		return nil, fmt.Errorf("list the displays: %w", err)
	}
	var displays []platform.Display
	for _, monitor := range reply.Monitors {
		at := len(displays)
		if monitor.Primary {
			at = 0
		}
		displays = slices.Insert(displays, at, platform.Display{
			ID:     strconv.Itoa(int(monitor.Name)),
			Name:   d.atomName(monitor.Name),
			Bounds: rectangle(monitor.X, monitor.Y, monitor.Width, monitor.Height),
			Scale:  1,
		})
	}
	if len(displays) == 0 {
		return nil, errors.New("no display is switched on")
	}
	corner := platform.Corner(displays[0].Bounds)
	d.person.corner.Store(&corner)
	return displays, nil
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(0, 0, int(width), int(height)).Add(image.Pt(int(x), int(y)))
}

// Capture implements [platform.Screen].
func (d *Desktop) Capture(area image.Rectangle) (platform.Pixels, error) {
	return d.read(&d.segment, xproto.Drawable(d.root), area)
}

func (d *Desktop) read(into *segment, from xproto.Drawable, area image.Rectangle) (platform.Pixels, error) {
	stride := area.Dx() * platform.BytesPerPixel
	size := stride * area.Dy()
	if err := d.reserve(into, size); err != nil {
		return platform.Pixels{}, fmt.Errorf("share memory with the X server, which must be on this computer: %w", err)
	}
	const allPlanes = 0xffffffff
	reply, err := shm.GetImage(d.conn, from, int16(area.Min.X), int16(area.Min.Y),
		uint16(area.Dx()), uint16(area.Dy()), allPlanes, xproto.ImageFormatZPixmap, into.id, 0).Reply()
	if err != nil {
		return platform.Pixels{}, fmt.Errorf("capture %v: %w", area, err)
	}
	if int(reply.Size) != size { // The rest of the segment would be an older picture.
		return platform.Pixels{}, fmt.Errorf("a window with %d-bit colour cannot be captured", reply.Depth)
	}
	return platform.Pixels{Data: into.data[:size], Width: area.Dx(), Height: area.Dy(), Stride: stride}, nil
}

// segment is memory shared with the server, kept between captures.
type segment struct {
	id   shm.Seg
	data []byte
}

func (d *Desktop) reserve(s *segment, size int) error {
	if len(s.data) >= size {
		return nil
	}
	if s.data != nil {
		shm.Detach(d.conn, s.id)
		s.free()
	}
	id, err := shm.NewSegId(d.conn)
	if err != nil {
		return err
	}
	key, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	data, err := unix.SysvShmAttach(key, 0, 0)
	// Removal waits for the last detach, so no pixels outlive this process.
	if _, removal := unix.SysvShmCtl(key, unix.IPC_RMID, nil); err != nil || removal != nil {
		return errors.Join(err, removal)
	}
	*s = segment{id: id, data: data}
	if err := shm.AttachChecked(d.conn, id, uint32(key), false).Check(); err != nil {
		s.free()
		return err
	}
	return nil
}

func (s *segment) free() {
	if s.data != nil {
		_ = unix.SysvShmDetach(s.data) // It fails only for an address that is not attached.
	}
	*s = segment{}
}

// WatchPaint implements [platform.Screen].
func (d *Desktop) WatchPaint() (<-chan struct{}, func(), error) {
	id, err := damage.NewDamageId(d.conn)
	if err != nil {
		return nil, nil, errLost
	}
	damage.Create(d.conn, id, xproto.Drawable(d.root), damage.ReportLevelNonEmpty)
	// A new damage object reports the whole window once. Let that pass unheard.
	if err := d.flushEvents(); err != nil {
		return nil, nil, err
	}
	painted, remove := d.painters.add(id)
	return painted, func() {
		remove()
		damage.Destroy(d.conn, id)
	}, nil
}
