//go:build linux

package wayland

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/contract"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openSway(t *testing.T) (*platformtest.Wayland, *Desktop, *platformtest.Pad) {
	_, err := platformtest.PadProgram()
	require.NoError(t, err)
	session := platformtest.NewSway(t, "output HEADLESS-1 mode 800x600")
	session.Enter()
	var elements atspi.Driver
	t.Cleanup(elements.Close)
	d, err := Open(Parts{Elements: &elements, Launcher: &freedesktop.Launcher{}})
	require.NoError(t, err)
	t.Cleanup(d.Close)
	require.NoError(t, d.WatchPerson(func(platform.PersonEvent) {}))
	pad := session.FillScreen(platformtest.PadClass)
	platformtest.Eventually(t, "the pad", func() bool {
		windows, _ := d.Windows()
		return len(windows) == 1
	})
	return session, d, pad
}

func TestPicturesAreUprightAndPointsLandOnEveryTransform(t *testing.T) {
	session, d, pad := openSway(t)
	session.Run("swaymsg", "create_output; output HEADLESS-2 position 0 0; output HEADLESS-1 position -900 -100")
	for i, transform := range []string{"90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270", "normal"} {
		session.Run("swaymsg", "output HEADLESS-1 transform "+transform)
		displays, err := d.Displays()
		require.NoError(t, err)
		require.Len(t, displays, 2)
		area := displays[0].Bounds
		platformtest.Eventually(t, "the password's dots at the top left, with the transform "+transform, func() bool {
			pixels, err := d.Capture(area)
			require.NoError(t, err)
			dots := pixels.Part(image.Rect(10, 48, 120, 54))
			return pixels.Width == area.Dx() && bytes.Count(dots.Row(3), []byte{0, 0, 0}) > 20
		})
		platformtest.Becomes(t, image.Pt(200+i, 300).String(), func() string {
			require.NoError(t, d.MovePointer(area.Min.Add(image.Pt(200+i, 300))))
			return pad.Hover()
		})
	}
}

func TestInputIsRefusedWhileThePersonCannotBeNoticed(t *testing.T) {
	session, d, pad := openSway(t)
	session.Run("swaymsg", "[app_id=.] inhibit_idle open")
	platformtest.Eventually(t, "the driver to find out", func() bool { return d.SyncPerson() == nil && d.person.checkHeard() != nil })
	assert.ErrorIs(t, d.Press(platform.Chord{Key: "a"}), errKeptAwake)

	session.Run("swaymsg", "[app_id=.] inhibit_idle none")
	platformtest.Eventually(t, "a key to be taken", func() bool { return d.SyncPerson() == nil && d.Press(platform.Chord{Key: "b"}) == nil })
	platformtest.Becomes(t, "b", pad.Body)
}

func TestEmojiAreTypedOnlyIntoWhatIsNotChromium(t *testing.T) {
	session, d, pad := openSway(t)
	require.NoError(t, d.CheckText([]rune(contract.MixedText)))

	program, err := os.ReadFile(fmt.Sprintf("/proc/%d/exe", pad.Process.Pid))
	require.NoError(t, err)
	require.NoError(t, pad.Process.Kill())
	require.NoError(t, os.WriteFile(filepath.Join(session.Home, "resources.pak"), nil, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(session.Home, "electron"), program, 0o700))
	platformtest.Start(t, session.Command("./electron", "electron", "0", "0", "300", "300"))
	platformtest.Eventually(t, "its window", func() bool {
		windows, _ := d.Windows()
		return len(windows) == 1 && windows[0].Class == "electron" && windows[0].Focused
	})
	assert.NoError(t, d.CheckText([]rune("é世")))
	_, err = d.Type([]rune("a🌍"))
	assert.ErrorContains(t, err, "garble '🌍'")
}

func TestPixelFormats(t *testing.T) {
	for name, pixel := range map[string][]byte{
		"XB24": {0x30, 0x20, 0x10, 0}, "RG24": {0x10, 0x20, 0x30}, "BG24": {0x30, 0x20, 0x10}, "XR30": {0x40, 0, 2, 0x0c}, "XB30": {0xc0, 0, 2, 4},
	} {
		format := int(name[0]) | int(name[1])<<8 | int(name[2])<<16 | int(name[3])<<24
		b := buffer{shape: shape{format, 1, 2, len(pixel)}, data: append(make([]byte, len(pixel)), pixel...)}
		pixels, err := b.upright(0, true, new([]byte))
		require.NoError(t, err)
		assert.Equal(t, []byte{0x10, 0x20, 0x30, 0, 0, 0, 0, 0}, pixels.Data, name)
	}
}

func TestOnlyWhatEveryLayoutHasIsTyped(t *testing.T) {
	const all = "aZ/@^üж"
	for symbols, want := range map[string][3]string{ // By key, by key or symbol, and as a shortcut.
		"us":      {"aZ/@^", "aZ/@^", "aZ/@^"},
		"de":      {"aZ/ü", "aZ/@ü", "aZ/ü"},
		"de+us:2": {"a", "aZ/@", "a^ü"},
		"us+ru:2": {"", "/", "aZ@^ж"},
	} {
		l, err := parseLayout(fmt.Sprintf(`xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
			xkb_compat { include "complete" }; xkb_symbols { include "pc+%s" }; };`, symbols))
		require.NoError(t, err)
		var got [3]string
		for _, character := range all {
			byKey, _ := l.find(character, false)
			_, symbol := l.find(character, true)
			for i, can := range []bool{byKey.code != 0, byKey.code != 0 || symbol != 0, l.shortcutKey(character).code != 0} {
				if can {
					got[i] += string(character)
				}
			}
		}
		assert.Equal(t, want, got, symbols)
	}
}

func TestCapsLockIsReadFromAnyKeyboardsLight(t *testing.T) {
	folder := t.TempDir()
	var lit []bool
	for _, light := range [][2]string{{"input3::capslock", "0\n"}, {"input3::numlock", "1\n"}, {"input9::capslock", "1\n"}} {
		require.NoError(t, os.Mkdir(filepath.Join(folder, light[0]), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, light[0], "brightness"), []byte(light[1]), 0o600))
		lit = append(lit, capsLockIsLit(folder))
	}
	assert.Equal(t, []bool{false, false, true}, lit)
}

func FuzzSwayTree(f *testing.F) {
	f.Add(swayMessage(swayTree, `{"nodes": [null, {"type": "workspace", "nodes": [{"fullscreen_mode": 1, "visible": true}], "floating_nodes": [{"border": "csd"}]}]}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		var root swayNode
		if readSway(bytes.NewReader(message), &root) == nil {
			nodes := root.flatten()
			require.True(t, slices.IsSortedFunc(nodes, func(a, b *swayNode) int { return max(-1, min(a.Fullscreen, 2)) - max(-1, min(b.Fullscreen, 2)) }))
			for _, node := range nodes {
				require.Equal(t, node.ID, node.window().Handle)
			}
		}
	})
}
