package win32

import (
	"context"
	"fmt"
	"html"

	"git.sr.ht/~jackmordaunt/go-toast/v2/wintoast"
)

// Notify implements [platform.Notifier]. The library's own template would let text become markup.
func (d *Desktop) Notify(ctx context.Context, title, body string) error {
	const sender = "Deskbridge"
	toast := fmt.Sprintf(`<toast><visual><binding template="ToastGeneric"><text>%s</text><text>%s</text></binding></visual></toast>`, html.EscapeString(title), html.EscapeString(body))
	_, err := withCOM(ctx, shared, func() (any, error) {
		if err := wintoast.SetAppData(wintoast.AppData{AppID: sender}); err != nil {
			return nil, err
		}
		return nil, wintoast.Push(sender, toast)
	})
	return err
}
