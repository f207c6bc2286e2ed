//go:build linux

package x11

import (
	"image"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// onBehalfOfThePerson is how a task bar asks, which focus-stealing prevention lets through.
const onBehalfOfThePerson = 2

// ask sends the window manager a request about a window.
func (d *Desktop) ask(window platform.WindowID, kind xproto.Atom, data ...uint32) error {
	var five [5]uint32
	copy(five[:], data)
	message := xproto.ClientMessageEvent{
		Format: 32, Window: d.client(xproto.Window(window)), Type: kind, Data: xproto.ClientMessageDataUnionData32New(five[:]),
	}
	const toWindowManager = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	return xproto.SendEventChecked(d.conn, false, d.root, toWindowManager, string(message.Bytes())).Check()
}

// Activate implements [platform.Windows].
func (d *Desktop) Activate(window platform.WindowID) error {
	return d.ask(window, d.atoms.active, onBehalfOfThePerson, xproto.TimeCurrentTime)
}

// CloseWindow implements [platform.Windows].
func (d *Desktop) CloseWindow(window platform.WindowID) error {
	return d.ask(window, d.atoms.close, xproto.TimeCurrentTime, onBehalfOfThePerson)
}

// Minimize implements [platform.Windows].
func (d *Desktop) Minimize(window platform.WindowID) error {
	return d.ask(window, d.atoms.changeState, iconic)
}

// The ways to change a part of _NET_WM_STATE.
const removeState, addState = 0, 1

func (d *Desktop) changeMaximized(window platform.WindowID, how uint32) error {
	return d.ask(window, d.atoms.netState, how, uint32(d.atoms.maximizedAcross), uint32(d.atoms.maximizedDown), onBehalfOfThePerson)
}

// Maximize implements [platform.Windows].
func (d *Desktop) Maximize(window platform.WindowID) error {
	return d.changeMaximized(window, addState)
}

// Place implements [platform.Windows].
func (d *Desktop) Place(window platform.WindowID, bounds image.Rectangle) error {
	if err := d.changeMaximized(window, removeState); err != nil {
		return err
	}
	if shadow := words(d.property(d.client(xproto.Window(window)), d.atoms.shadow)); len(shadow) == 4 { // Left, right, top, bottom.
		bounds = image.Rect(bounds.Min.X-int(shadow[0]), bounds.Min.Y-int(shadow[2]), bounds.Max.X+int(shadow[1]), bounds.Max.Y+int(shadow[3]))
	}
	// Static gravity places the program's own window, whatever frame it has. The four bits say that all four numbers count.
	const how = xproto.GravityStatic | 0b1111<<8 | onBehalfOfThePerson<<12
	return d.ask(window, d.atoms.place, how, uint32(bounds.Min.X), uint32(bounds.Min.Y), uint32(bounds.Dx()), uint32(bounds.Dy()))
}
