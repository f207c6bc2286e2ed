package win32

import (
	"context"

	"git.sr.ht/~jackmordaunt/go-toast/v2/wintoast"
	"github.com/go-ole/go-ole"
)

var (
	xmlDocument  = ole.NewGUID("f7f3a506-1e87-42d6-bcfb-b8c809fa5494")
	xmlLoader    = ole.NewGUID("6cd0e74e-ee65-4489-9ebf-ca43e87ba637")
	toastFactory = ole.NewGUID("04124b20-82c6-4229-b109-fd9ed4662b53")
	toastStatics = ole.NewGUID("50ac103f-d235-4598-bbef-98fe4d1a3ad4")
)

// sender has a class id that nothing answers to. With the library's default, a click could start
// another program that uses the library.
var sender = wintoast.AppData{AppID: "Deskbridge", GUID: "{651DE7C5-FB0F-463B-AD28-CDA86970AB60}"}

// Notify implements [platform.Notifier]. The library only registers the sender: its Push fails on a
// thread that is ready for COM, and cuts the markup short for each character above U+FFFF.
func (d *Desktop) Notify(ctx context.Context, title, body string) error {
	const createToastNotification, createToastNotifierWithID, showToast = 6, 7, 6
	if err := wintoast.SetAppData(sender); err != nil {
		return err
	}
	_, err := withCOM(ctx, shared, func() (any, error) {
		document, err := parseXML(toastMarkup(title, body))
		if err != nil {
			return nil, err
		}
		defer document.release()
		toast, err := makeWith("Windows.UI.Notifications.ToastNotification", toastFactory, createToastNotification, document)
		if err != nil {
			return nil, err
		}
		defer toast.release()
		id, err := ole.NewHString(sender.AppID)
		if err != nil {
			return nil, err
		}
		defer combase.call("WindowsDeleteString", id)
		notifier, err := makeWith("Windows.UI.Notifications.ToastNotificationManager", toastStatics, createToastNotifierWithID, id)
		if err != nil {
			return nil, err
		}
		defer notifier.release()
		return nil, notifier.call(showToast, toast)
	})
	return err
}

func parseXML(markup []uint16) (*object, error) {
	const loadXML = 6
	var text uintptr
	if err := check(combase.call("WindowsCreateString", &markup[0], len(markup), &text)); err != nil {
		return nil, err
	}
	defer combase.call("WindowsDeleteString", text)
	created, err := fromOLE(ole.RoActivateInstance("Windows.Data.Xml.Dom.XmlDocument"))
	if err != nil {
		return nil, err
	}
	defer created.release()
	loader, err := created.get(queryInterface, xmlLoader)
	if err != nil {
		return nil, err
	}
	defer loader.release()
	if err := loader.call(loadXML, text); err != nil {
		return nil, err
	}
	return created.get(queryInterface, xmlDocument)
}
