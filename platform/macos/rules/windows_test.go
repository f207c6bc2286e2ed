package rules

import (
	"image"
	"math"
	"testing"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The process ids are above any system's, so that none is the test's own.
const notesPID, otherPID, dockPID, serverPID, promptPID, cardPID = 1<<30 + 1, 1<<30 + 2, 1<<30 + 3, 1<<30 + 4, 1<<30 + 5, 1<<30 + 6

func surface(id platform.WindowID, program Program, level int, title string, bounds image.Rectangle) Surface {
	return Surface{program, id, level, 1, title, bounds, true}
}

var (
	screen   = image.Rect(0, 0, 1440, 900)
	displays = []platform.Display{{ID: "1", Bounds: screen}, {ID: "2", Bounds: image.Rect(-200, -1080, 1720, 0)}}
	inside   = image.Pt(400, 250)

	notesApp = Program{notesPID, "com.apple.Notes", "Notes"}
	otherApp = Program{otherPID, "org.example.Other", "Other"}
	notes    = surface(1, notesApp, 0, "List", image.Rect(100, 100, 900, 700))
	sheet    = surface(2, notesApp, 0, "", image.Rect(300, 150, 700, 400))
	menu     = surface(3, notesApp, menuLevel, "", image.Rect(350, 200, 500, 500))
	other    = surface(4, otherApp, 0, "", image.Rect(200, 200, 600, 600))
	dock     = surface(5, Program{dockPID, "com.apple.dock", "Dock"}, dockLevel, "Dock", screen)
	menuBar  = surface(6, Program{serverPID, "", windowServer}, menuBarLevel, "Menubar", image.Rect(0, 0, 1440, 37))
	prompt   = surface(7, Program{promptPID, "com.apple.SecurityAgent", "SecurityAgent"}, 1000, "", image.Rect(300, 200, 600, 500))
	card     = surface(8, Program{cardPID, OwnBundle, ownExecutable}, 25, "", image.Rect(300, 200, 600, 500))
)

func TestTheStackTellsWindowsMenusAndOverlaysApart(t *testing.T) {
	var got [][3]int
	for _, w := range Stack([]Surface{prompt, menu, menuBar, dock, other, sheet, notes}, notes.ID, displays) {
		got = append(got, [3]int{int(w.ID), int(w.Kind), int(w.Owner)})
		assert.Equal(t, w.ID == notes.ID, w.Focused)
		assert.Equal(t, w.ID == notes.ID, len(w.Opaque) > 0)
	}
	const normal, popup, overlay = int(platform.Normal), int(platform.Popup), int(platform.Overlay)
	assert.Equal(t, [][3]int{{1, normal, 0}, {2, popup, 1}, {4, normal, 0}, {5, overlay, 0}, {6, overlay, 0}, {3, popup, 0}, {7, normal, 0}}, got)
	assert.Equal(t, platform.Normal, Stack([]Surface{sheet, notes}, sheet.ID, displays)[1].Kind, "a sheet with the focus is a dialog")
}

func TestPromptsAndTheAppleMenuTakeNoInput(t *testing.T) {
	assert.False(t, Stack([]Surface{prompt}, prompt.ID, displays)[0].Focused)
	_, err := Hit([]Surface{dock, prompt, notes}, inside, func() int { return notesPID })
	require.ErrorIs(t, err, ErrPrompt)
	assert.True(t, TakesAllKeys([]Surface{prompt, notes}))
	assert.True(t, TakesAllKeys([]Surface{menu, notes}))
	assert.False(t, TakesAllKeys([]Surface{menuBar, dock, notes}))

	stack := Stack([]Surface{surface(9, notesApp, menuLevel, "", image.Rect(-190, -1055, 60, -700)), notes}, notes.ID, displays)
	assert.Equal(t, platform.Overlay, stack[1].Kind)
	assert.False(t, stack[0].Focused)
}

func TestAnOverlayIsPassedOnlyOnEvidence(t *testing.T) {
	hit := func(point image.Point, reached int, surfaces ...Surface) platform.WindowID {
		id, err := Hit(surfaces, point, func() int { return reached })
		require.NoError(t, err)
		return id
	}
	assert.Equal(t, notes.ID, hit(inside, notesPID, dock, notes))
	assert.Equal(t, dock.ID, hit(inside, dockPID, dock, notes))
	assert.Equal(t, dock.ID, hit(inside, 0, dock, notes))
	assert.Equal(t, other.ID, hit(inside, notesPID, other, notes))
	assert.Equal(t, card.ID, hit(inside, notesPID, dock, card, notes))
	assert.Equal(t, menuBar.ID, hit(image.Pt(20, 10), notesPID, menuBar, surface(9, notesApp, 0, "Full", screen)))
	assert.Zero(t, hit(image.Pt(5, 800), 0, notes))
}

func TestAClickInARoundedCornerIsNotTheWindows(t *testing.T) {
	hit := func(point image.Point, surfaces ...Surface) platform.WindowID {
		id, err := Hit(surfaces, point, func() int { return 0 })
		require.NoError(t, err)
		return id
	}
	below := surface(9, otherApp, 0, "Below", screen)
	for _, corner := range []image.Point{{100, 100}, {899, 100}, {103, 696}, {899, 699}} {
		assert.Zero(t, hit(corner, notes, below), corner)
	}
	for _, edge := range []image.Point{{110, 110}, {100, 400}, {899, 400}, {500, 100}, {500, 699}} {
		assert.Equal(t, notes.ID, hit(edge, notes, below), edge)
	}
	assert.Equal(t, notes.ID, hit(sheet.Bounds.Min, sheet, notes, below))
	assert.Equal(t, card.ID, hit(menu.Bounds.Min, menu, card), "the caller must learn that Deskbridge is there")
	assert.Equal(t, menuBar.ID, hit(image.Pt(1439, 0), menuBar))
}

func TestTheDocksMenuTakesTheKeys(t *testing.T) {
	assert.False(t, Stack([]Surface{surface(9, dock.Program, menuLevel, "", other.Bounds), notes}, notes.ID, displays)[0].Focused)
}

func TestDeskbridgeIsKnownByItsBundle(t *testing.T) {
	renamed := card
	renamed.Executable = "Deskbridge"
	assert.Equal(t, ownExecutable, renamed.Window().Class)
}

func TestTheLockIsSeenAmongTheWindows(t *testing.T) {
	login := Program{promptPID, "com.apple.loginwindow", "loginwindow"}
	assert.True(t, ShowsLock([]Surface{surface(9, login, 2001, "", screen.Inset(-15000)), notes}, screen))
	assert.False(t, ShowsLock([]Surface{surface(9, login, saverLevel, "", other.Bounds)}, screen), "it only asks something")
	assert.False(t, ShowsLock([]Surface{surface(9, otherApp, saverLevel, "", screen), dock, prompt}, screen))
}

func TestOnlyWhatShowsIsVisible(t *testing.T) {
	faded, closed := other, notes
	faded.Alpha, closed.Shown = 0, false
	cursor := surface(9, menuBar.Program, cursorLevel, "Cursor", image.Rect(0, 0, 20, 20))
	assert.Equal(t, []Surface{sheet}, Visible([]Surface{cursor, faded, closed, sheet}))
	assert.Equal(t, []Surface{closed}, MayBeHidden([]Surface{cursor, faded, closed, sheet}))
	assert.Nil(t, Visible(nil), "a failed listing must stay one")
	assert.NotNil(t, Visible([]Surface{closed}))
}

func TestKeysAreFollowedToAPanelAboveTheAppInFront(t *testing.T) {
	notesInFront := func(pid int) bool { return pid == notesPID }
	panel := surface(9, otherApp, modalLevel, "", other.Bounds)
	assert.Equal(t, notesPID, KeyProcess([]Surface{notes, other}, notesPID, notesInFront))
	assert.Equal(t, notesPID, KeyProcess([]Surface{dock, notes, other}, 0, notesInFront), "none is named")
	assert.Equal(t, notesPID, KeyProcess([]Surface{notes, other}, otherPID, notesInFront), "an earlier one is named")
	assert.Equal(t, otherPID, KeyProcess([]Surface{panel, notes}, otherPID, notesInFront))
	assert.Zero(t, KeyProcess([]Surface{panel, notes}, 0, notesInFront))
	assert.Zero(t, KeyProcess([]Surface{other}, 0, notesInFront))
}

func TestWindowsAreMatchedByFrameAndThenTitle(t *testing.T) {
	frame := notes.Bounds
	candidates := []Outline{{"News - Browser", frame}, {"Mail - Browser", frame.Add(image.Pt(1, 0))}, {"Mail", frame.Add(image.Pt(30, 0))}}
	assert.Equal(t, []int{1}, Matches(Outline{"Mail", frame}, candidates))
	assert.Equal(t, []int{0, 1}, Matches(Outline{"Other", frame}, candidates))
	assert.Empty(t, Matches(Outline{}, []Outline{{}}))
	assert.Empty(t, SurfacesOf(otherPID, notes.Outline(), []Surface{notes}), "another program's window never matches")
	assert.Equal(t, []Surface{sheet}, SurfacesOf(notesPID, sheet.Outline(), []Surface{other, sheet, notes}))
}

func TestAreasAreConvertedOnAnyDisplay(t *testing.T) {
	area, canvas := image.Rect(-100, -500, 300, -200), platform.Pixels{Width: 800, Height: 600}
	assert.Equal(t, Rect{20, 460, 200, 100}, OnCanvas(image.Rect(-90, -480, 10, -430), area, canvas))
	assert.Equal(t, "2", DisplayOf(area, displays).ID)
	assert.Equal(t, "1", DisplayOf(image.Rect(9000, 0, 9001, 1), displays).ID)
	assert.Equal(t, image.Rect(0, 37, 1440, 900), Maximized(screen, []Surface{menuBar, dock}))
	assert.Equal(t, displays[1].Bounds, Maximized(displays[1].Bounds, []Surface{menuBar}))
	assert.True(t, Rect{math.NaN(), 0, math.Inf(1), -5}.Whole().Empty())
}
