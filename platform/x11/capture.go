//go:build linux

package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"deskbridge/platform"
)

// CaptureWindow implements [platform.Screen] from the window's own off-screen pixmap.
//
// A compositor keeps one for each window. Without a compositor we ask for one, and it starts as a
// copy of the screen, with whatever covers the window or last did. So the program is made to paint
// everything again, and only what it has painted since is copied.
func (d *Desktop) CaptureWindow(ctx context.Context, window platform.Window, canvas platform.Pixels, area image.Rectangle) error {
	top := xproto.Window(window.ID)
	client := d.client(top)
	pixmap, err := xproto.NewPixmapId(d.conn)
	if err != nil {
		return errLost
	}
	defer xproto.FreePixmap(d.conn, pixmap)
	origin, parts, err := d.outline(client, window.Bounds.Intersect(area))
	if err != nil || len(parts) == 0 {
		return err
	}
	compositor, err := xproto.GetSelectionOwner(d.conn, d.atoms.compositor).Reply()
	if err == nil && compositor.Owner != 0 && composite.NameWindowPixmapChecked(d.conn, top, pixmap).Check() == nil {
		if d.Drain(ctx, window.ID) != nil {
			return nil // A hung program may never have painted.
		}
	} else {
		repaint, err := d.watchRepaint(client, origin)
		if err != nil {
			return err
		}
		defer repaint.close()
		composite.RedirectWindow(d.conn, top, composite.RedirectAutomatic)
		defer composite.UnredirectWindow(d.conn, top, composite.RedirectAutomatic)
		// Named now: a resize would replace it with another copy of the screen.
		if err := composite.NameWindowPixmapChecked(d.conn, top, pixmap).Check(); err != nil {
			return fmt.Errorf("the window has closed: %w", err)
		}
		for _, unpainted := range repaint.await(ctx, window.ID, parts) {
			parts = platform.Subtract(parts, unpainted)
		}
	}

	d.windowCamera.Lock()
	defer d.windowCamera.Unlock()
	pixels, err := d.read(&d.windowSegment, xproto.Drawable(pixmap), window.Bounds.Sub(window.Frame.Min))
	if err != nil {
		return err
	}
	if now, exists := d.describe(top, client, false); !exists || now.Frame != window.Frame || now.Bounds != window.Bounds {
		return errors.New("the window moved while it was captured")
	}
	for _, part := range parts {
		from, to := part.Sub(window.Bounds.Min), part.Sub(area.Min)
		for y := range part.Dy() {
			const size = platform.BytesPerPixel
			copy(canvas.Row(to.Min.Y + y)[to.Min.X*size:to.Max.X*size], pixels.Row(from.Min.Y + y)[from.Min.X*size:])
		}
	}
	return nil
}

// outline returns where a window starts, and the parts of its shape that lie within an area.
func (d *Desktop) outline(window xproto.Window, within image.Rectangle) (origin image.Point, parts []image.Rectangle, err error) {
	shapeCookie := shape.GetRectangles(d.conn, window, shape.SkBounding)
	position, positionErr := xproto.TranslateCoordinates(d.conn, window, d.root, 0, 0).Reply()
	outline, shapeErr := shapeCookie.Reply()
	if err := cmp.Or(positionErr, shapeErr); err != nil {
		return origin, nil, fmt.Errorf("the window has closed: %w", err)
	}
	origin = image.Pt(int(position.DstX), int(position.DstY))
	for _, r := range outline.Rectangles {
		if part := rectangle(r.X, r.Y, r.Width, r.Height).Add(origin).Intersect(within); !part.Empty() {
			parts = append(parts, part)
		}
	}
	return origin, parts, nil
}

// repaint follows what is drawn in one window.
type repaint struct {
	*Desktop
	window  xproto.Window
	origin  image.Point
	damage  damage.Damage
	region  xfixes.Region
	painted <-chan struct{}
	remove  func()
}

func (d *Desktop) watchRepaint(window xproto.Window, origin image.Point) (*repaint, error) {
	id, damageErr := damage.NewDamageId(d.conn)
	region, regionErr := xfixes.NewRegionId(d.conn)
	if damageErr != nil || regionErr != nil {
		return nil, errLost
	}
	r := &repaint{Desktop: d, window: window, origin: origin, damage: id, region: region}
	r.painted, r.remove = d.painters.add(id)
	xfixes.CreateRegion(d.conn, region, nil)
	damage.Create(d.conn, id, xproto.Drawable(window), damage.ReportLevelNonEmpty)
	damage.Subtract(d.conn, id, 0, 0) // It starts out with the whole window.
	return r, nil
}

func (r *repaint) close() {
	r.remove()
	damage.Destroy(r.conn, r.damage)
	xfixes.DestroyRegion(r.conn, r.region)
}

// take removes from unpainted what was drawn since the last call, and reports whether anything was.
func (r *repaint) take(unpainted []image.Rectangle) ([]image.Rectangle, bool) {
	damage.Subtract(r.conn, r.damage, 0, r.region)
	reply, err := xfixes.FetchRegion(r.conn, r.region).Reply()
	if err != nil {
		return unpainted, false
	}
	for _, drawn := range reply.Rectangles {
		unpainted = platform.Subtract(unpainted, rectangle(drawn.X, drawn.Y, drawn.Width, drawn.Height).Add(r.origin))
	}
	return unpainted, len(reply.Rectangles) > 0
}

// repaintPause is how long a program that has read its events may draw nothing before it counts as done.
const repaintPause = 100 * time.Millisecond

// await has the window painted again, and returns the parts that were not.
func (r *repaint) await(ctx context.Context, top platform.WindowID, unpainted []image.Rectangle) []image.Rectangle {
	// Toolkits repaint everything when told of an exposure, with no flicker. Older programs leave
	// their background to the server, so it must then be cleared for them.
	for _, clearFirst := range []bool{false, true} {
		if clearFirst {
			r.expose(r.window, true)
		}
		// The server's part. Were the program asked before this, a quick one would seem to have drawn nothing.
		if unpainted, _ = r.take(unpainted); !clearFirst {
			r.expose(r.window, false)
		}
		if r.Drain(ctx, top) != nil {
			return unpainted
		}
		for paused := false; !paused; {
			var drew bool
			if unpainted, drew = r.take(unpainted); drew && len(unpainted) == 0 {
				return nil
			}
			select {
			case <-r.painted:
			case <-time.After(repaintPause):
				paused = true
			case <-ctx.Done():
				return unpainted
			}
		}
		if len(unpainted) == 0 {
			break
		}
	}
	return unpainted
}

func (r *repaint) expose(window xproto.Window, clearFirst bool) {
	treeCookie := xproto.QueryTree(r.conn, window)
	if size, err := xproto.GetGeometry(r.conn, xproto.Drawable(window)).Reply(); err != nil || size.Depth == 0 {
		return
	} else if clearFirst {
		xproto.ClearArea(r.conn, true, window, 0, 0, 0, 0)
	} else {
		event := xproto.ExposeEvent{Window: window, Width: size.Width, Height: size.Height}
		xproto.SendEvent(r.conn, false, window, xproto.EventMaskExposure, string(event.Bytes()))
	}
	if tree, err := treeCookie.Reply(); err == nil {
		for _, child := range tree.Children {
			r.expose(child, clearFirst)
		}
	}
}
