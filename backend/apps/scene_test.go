package apps

import (
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

type byClass struct{ platform.Launcher }

func (byClass) Identify(window platform.Window) platform.App { return platform.App{ID: window.Class} }

func TestDialogsAndMenusBelongToTheirAppButOtherProgramsPromptsDoNot(t *testing.T) {
	stack := []platform.Window{
		{ID: 1, PID: -1, Class: "calc"},
		{ID: 2, PID: -1, Class: "office", Owner: 1},
		{ID: 3, PID: -1, Class: "office", Kind: platform.Popup},
		{ID: 4, PID: -2, Class: "Xdg-desktop-portal-gtk", Owner: 2},
		{ID: 5, PID: -3, Class: "pinentry", Owner: 1},
		{ID: 6, PID: -1, Class: "calc", Kind: platform.Overlay},
		{ID: 7, PID: os.Getpid(), Class: "calc"},
		{ID: 8, PID: -2, Class: "xdg-desktop-portal-gtk", Owner: 7},
	}
	var got []string
	for _, window := range stack {
		got = append(got, whose(byClass{}, window, stack).ID)
	}
	assert.Equal(t, []string{"calc", "calc", "calc", "calc", "pinentry", "", "", ""}, got)
}

func TestCoordinatesOnADisplayLeftOfAndAboveThePrimary(t *testing.T) {
	displays := []platform.Display{{ID: "main", Bounds: image.Rect(0, 0, 1920, 1080)}, {ID: "side", Bounds: image.Rect(-1440, -300, 0, 600), Scale: 2}}
	s := state{scene: scene{area: image.Rect(-801, -200, 100, 401), displays: displays}}
	for at, want := range map[float64]image.Point{0: {-801, -200}, 500: {-351, 100}, 1000: {99, 400}} {
		got, err := view{s.area, s.area.Size()}.point(action.Aim{Permille: true}, at, at)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assert.Equal(t, "side", s.display().ID)
	assert.Equal(t, image.Rect(-2, 1, 5, 5), toPixels(image.Rect(-1, 1, 3, 3), 1.5))
}

func TestListCanBeCutAnywhereAndKeepsWhatMattersFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for range 50 {
		tree := []platform.Element{{Parent: -1, Role: platform.RoleWindow, ID: "0"}}
		for i := 1; i < 600; i++ {
			e := platform.Element{Parent: random.IntN(i), Role: platform.RoleGroup, ID: platform.ElementID(strconv.Itoa(i))}
			if random.IntN(2) == 0 {
				e.Name = "text " + string(e.ID)
			}
			tree = append(tree, e)
		}
		field := &tree[len(tree)-1]
		field.Settable = true
		listed := choose(tree, action.Filter{})
		for i, e := range listed[1:] {
			require.True(t, e.Parent >= 0 && e.Parent <= i && listed[e.Parent].Depth < e.Depth)
			require.True(t, e.Name != "" || e.Settable)
		}
		require.Less(t, slices.IndexFunc(listed, func(e action.Element) bool { return e.ID == field.ID }), 20)
	}
}
