package apps

import (
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/visible"
)

// All callers together get a burst of notifications, and then one in each interval.
const (
	noticeBurst    = 5
	noticeInterval = 5 * time.Second
)

// Notify shows a notification. Its title is always ours, so that it cannot pass for another program's.
func (a *Apps) Notify(call action.Call, params action.Notice) (action.None, error) {
	if !a.notices.Allow() {
		return action.None{}, action.Errorf(action.Busy, "There have been too many notifications. Wait a few seconds.")
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(params.Title + "\n" + params.Message)) {
		lines = append(lines, visible.Escape(strings.TrimSpace(line)))
	}
	if err := a.desktop.Notify(call, "From "+call.Name+", through Deskbridge", strings.Join(lines, "\n")); err != nil {
		return action.None{}, action.Errorf(action.Unavailable, "This desktop shows no notifications: %v.", err)
	}
	return action.None{}, nil
}
