package host

import (
	"fmt"
	"strings"
	"testing"

	"deskbridge/backend/consent"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"

	"github.com/stretchr/testify/assert"
)

func TestOverridesNeverGiveMoreThanTheyName(t *testing.T) {
	pin := matrix.Pin{User: "@agent:x", Device: "D", Key: "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"}
	other := pin
	other.Device = "E"
	saved := []settings.Caller{
		{Kind: settings.MindRoom, Controller: pin, Requester: "@a:x", Agent: "one", Grant: consent.Grant{Apps: []string{"editor", "mail"}, Clipboard: true}},
		{Kind: settings.MindRoom, Controller: pin, Requester: "@b:x", Agent: "two", Grant: consent.Grant{Apps: []string{"editor"}, Clipboard: true}},
	}
	for want, overrides := range map[string]Overrides{
		"D @a:x one [editor mail] true; D @b:x two [editor] true":                               {},
		"D @a:x one [notes] true; D @b:x two [notes] true":                                      {Apps: []string{"notes"}},
		"D @a:x one [editor mail] true; D @a:x two [editor] true":                               {Requesters: []string{"@a:x"}},
		"E @a:x one [notes] false":                                                              {Controller: other, Requesters: []string{"@a:x"}, Agents: []string{"one"}, Apps: []string{"notes"}},
		"a controller that is not saved needs --allow-requester, --allow-agent and --allow-app": {Controller: other},
	} {
		callers, err := overrides.apply(saved)
		var got []string
		for _, c := range callers {
			got = append(got, fmt.Sprint(c.Controller.Device, " ", c.Requester, " ", c.Agent, " ", c.Grant.Apps, c.Grant.Clipboard))
		}
		assert.Equal(t, want, strings.Join(got, "; ")+text(err))
	}
}
