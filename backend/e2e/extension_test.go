//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskbridge/backend/browser"
	"deskbridge/platform/platformtest"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// playExtension stands in for Playwright's extension, which passes DevTools messages between the
// browser and the address on its connection page. It returns the function that disconnects.
func (c *computer) playExtension(devTools string) (disconnect func()) {
	platformtest.Eventually(c.t, "the connection page", func() bool { return strings.HasSuffix(c.readFile("opened"), "\n") })
	page, err := url.Parse(strings.TrimSpace(c.readFile("opened")))
	require.NoError(c.t, err)
	require.NoError(c.t, os.Remove(filepath.Join(c.home, "opened")))
	require.Equal(c.t, extensionToken, page.Query().Get("token"))

	var ends [2]cdp.WebSocket
	for i, address := range []string{devTools, page.Query().Get("mcpRelayUrl")} {
		require.NoError(c.t, ends[i].Connect(c.t.Context(), address, http.Header{"Sec-WebSocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}}))
	}
	disconnect = func() { _, _ = ends[0].Close(), ends[1].Close() }
	for i := range ends {
		go func() {
			defer disconnect()
			for {
				if message, err := ends[i].Read(); err != nil || !strings.HasPrefix(string(message), "{") || ends[1-i].Send(message) != nil {
					return
				}
			}
		}()
	}
	return disconnect
}

func TestExtensionModeUsesThePersonsSignInAndLeavesTheirTabsOpen(t *testing.T) {
	shop, c := newSite(t), newHeadless(t).withPlaywright()
	devTools := c.startChromium("chrome://version")
	own := rod.New().ControlURL(devTools).NoDefaultDevice()
	require.NoError(t, own.Connect())
	require.NoError(t, own.SetCookies([]*proto.NetworkCookieParam{{Name: "user", Value: "ada", URL: shop.URL}}))
	c.env = append(c.env, browser.TokenVariable+"="+extensionToken)
	program := c.write("my browser", fmt.Sprintf("#!/bin/sh\nfor last; do :; done\necho \"$last\" >%s/opened\n", c.home))
	s := c.serve([]string{"--browser", "extension"}, "--allow-control", "--browser-executable", program)

	starting := s.later("browser.start", nil)
	disconnect := c.playExtension(devTools)
	assert.JSONEq(t, `[{"id": 1}, {"id": 2, "current": true, "url": "about:blank"}]`, (<-starting).Get("data.tabs").Raw, "the first tab is not one to work in")
	s.ok("browser.navigate", shop.at("/order"))
	send := object{"ref": refOf(t, s.ok("browser.snapshot", nil).Get("text").Str, `button "Send"`)}
	s.ok("browser.type", object{"ref": "[name=item]", "text": "Mug"})

	disconnect()
	answered := s.later("browser.tabs", nil)
	c.playExtension(devTools)
	tab := (<-answered).Get(`data.tabs.#(title=="Order").id`).Int()
	s.ok("browser.focus", object{"tab": tab})
	assert.Equal(t, "stale_state", s.code("browser.click", send), "the ref is of the earlier connection")
	s.ok("browser.click", object{"ref": "form button"})
	shop.await(t, "order of Mug, Small, gift ", 1)

	s.ok("browser.stop", nil)
	c.awaitNoBrowser()
	targets, err := proto.TargetGetTargets{}.Call(own)
	require.NoError(t, err)
	assert.Contains(t, encode(targets), shop.URL+"/orders")
}
