package window

import (
	"log/slog"
	"sync"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// presence is whether the window is on screen, and why.
type presence struct {
	mu     sync.Mutex
	hidden bool        // In the tray, as the person left it.
	lower  func()      // Undoes raising it for a card; nil when it is not raised.
	timer  *time.Timer // For lower.
	card   string
	wishes map[consent.CallerID]bool
	alerts chan func()
}

// show brings the window up because the person asked.
func (f *wailsFrame) show() {
	f.mu.Lock()
	f.hidden = false
	f.mu.Unlock()
	runtime.WindowShow(f.page())
	runtime.WindowUnminimise(f.page())
}

// hideInTray hides the window, unless there would be no way to see that Deskbridge runs.
func (f *wailsFrame) hideInTray() bool {
	if !trayExists() {
		return false
	}
	f.mu.Lock()
	if f.lower != nil { // The next card raises it again.
		f.lower()
		f.lower = nil
	}
	f.mu.Unlock()
	runtime.WindowHide(f.page())
	f.noteHidden()
	return true
}

// trayPatience is how long a hidden window waits for a tray that is missing, as at login.
const trayPatience = 4 * time.Second

func (f *wailsFrame) noteHidden() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hidden {
		return
	}
	f.hidden = true
	go func() {
		for f.isHidden() {
			if time.Sleep(trayPatience); f.isHidden() && !trayExists() {
				f.show()
			}
		}
	}()
}

func (f *wailsFrame) isHidden() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.hidden
}

// attend gets the person's attention for a new card, or a new wish for control.
func (f *wailsFrame) attend(status host.Status) {
	f.mu.Lock()
	defer f.mu.Unlock()
	wishes := map[consent.CallerID]bool{}
	for _, c := range status.Callers {
		if wishes[c.ID] = c.WantedControl; c.WantedControl && !f.wishes[c.ID] {
			f.notify("wish", "An agent wants control", "Its input was refused. Open Deskbridge to grant control.")
		}
	}
	f.wishes = wishes
	if answered := f.card; answered != "" && (status.Card == nil || status.Card.ID != answered) {
		f.alert(func() { _ = runtime.RemoveNotification(f.page(), answered) })
	}
	switch {
	case status.Card != nil && status.Card.ID != f.card:
		if f.card = status.Card.ID; f.timer != nil {
			f.timer.Stop()
		}
		if f.lower == nil {
			f.lower = raiseQuietly()
		}
		f.notify(f.card, "An agent is waiting for you", "Approve or reject its request in Deskbridge.")
	case status.Card == nil && f.card != "":
		f.card, f.hidden = "", f.hidden && !status.Stopped // Resume must be within reach.
		// The second half of a double click on the card must not land on what is under the window.
		f.timer = time.AfterFunc(consent.AnswerDelay, f.withdraw)
	}
}

func (f *wailsFrame) withdraw() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.card != "" || f.lower == nil {
		return
	}
	f.lower()
	if f.lower = nil; f.hidden {
		runtime.WindowHide(f.page())
	}
}

// maxAlerts bounds what waits for a notification service that has hung.
const maxAlerts = 8

func (f *wailsFrame) prepareNotifications() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.alerts = make(chan func(), maxAlerts)
	go func(alerts <-chan func()) {
		if err := runtime.InitializeNotifications(f.page()); err != nil {
			slog.Warn("There will be no notifications", "cause", err)
			return
		}
		runtime.OnNotificationResponse(f.page(), func(result runtime.NotificationResult) {
			// On Linux, Wails reports a dismissal as a click.
			if result.Response.ActionIdentifier == "DEFAULT_ACTION" && runtime.Environment(f.page()).Platform != "linux" {
				f.show()
			}
		})
		_, _ = runtime.RequestNotificationAuthorization(f.page()) // Refused, the card is still raised.
		for alert := range alerts {
			alert()
		}
	}(f.alerts)
}

func (f *wailsFrame) alert(do func()) {
	select {
	case f.alerts <- do:
	default:
	}
}

// notify is given no text of an agent's: notifications show on a locked screen, and can hold markup.
func (f *wailsFrame) notify(id, title, body string) {
	f.alert(func() {
		if err := runtime.SendNotification(f.page(), runtime.NotificationOptions{ID: id, Title: title, Body: body}); err != nil {
			slog.Debug("Could not show a notification", "cause", err)
		}
	})
}

// trayActions are what the tray's menu can do.
type trayActions struct{ stop, show, quit func() }
