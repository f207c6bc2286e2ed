//go:build linux

package e2e

import (
	"context"
	"strings"
	"sync"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
)

func TestInputArrivesWhileOthersLookWithoutPause(t *testing.T) {
	c := newComputer(t)
	pad := c.session.OpenPad()
	s := c.serve(append([]string{"--allow-app", screen}, padGrant...), "--allow-control")
	looks := map[string]object{
		"system.info": nil, "screen.monitors": nil, "window.list": nil, "screen.capture": wholeScreen, "screen.queryElements": {"app": platformtest.PadClass},
	}
	ctx, done := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer done()
	for name, args := range looks {
		watching.Go(func() {
			for ctx.Err() == nil {
				reply := s.send(ctx, "POST", "/api/v1/commands", encode(object{"name": name, "args": with(args, nil)}))
				if !assert.True(t, ctx.Err() != nil || reply.Get("ok").Bool(), "%s: %.300s", name, reply.Raw) {
					return
				}
			}
		})
	}
	const rounds, text = 15, "Some text. "
	for range rounds {
		for _, input := range []struct {
			name string
			args object
		}{{"mouse.click", object{"x": 800, "y": 600}}, {"keyboard.hotkey", object{"keys": "ctrl+end"}}, {"keyboard.type", object{"text": text}}} {
			answered := s.later(input.name, with(wholeScreen, input.args))
			platformtest.Eventually(t, input.name, func() bool { return len(answered) > 0 })
			reply := <-answered
			assert.True(t, reply.Get("ok").Bool(), "%s: %s", input.name, reply.Raw)
		}
	}
	platformtest.Becomes(t, strings.Repeat(text, rounds), pad.Body)
}
