package rules

import (
	"image"
	"slices"
	"strings"

	"deskbridge/platform"
)

// maxAsked bounds how many programs, any of which may hang, are asked whether they are in front.
const maxAsked = 4

// KeyProcess returns the process that keys go to, or zero if that is in doubt. The system names
// one, but names none or an earlier one while a Chromium app is in front. The app in front is not
// the answer either while a panel such as Spotlight's is open above it.
func KeyProcess(surfaces []Surface, named int, isFront func(pid int) bool) int {
	if named != 0 && isFront(named) {
		return named
	}
	asked := []int{named}
	for i, s := range surfaces {
		if s.kind() != platform.Normal || slices.Contains(asked, s.PID) || len(asked) > maxAsked {
			continue
		}
		if asked = append(asked, s.PID); !isFront(s.PID) {
			continue
		}
		for _, above := range surfaces[:i] {
			if above.PID == named {
				return named
			}
			if named == 0 && above.PID != s.PID && above.Level >= modalLevel && above.kind() == platform.Normal {
				return 0
			}
		}
		return s.PID
	}
	return 0
}

// Outline is all that Accessibility and the window server both tell of a window. No public call
// links their two names for it.
type Outline struct {
	Title  string
	Bounds image.Rectangle
}

// Outline returns the surface's.
func (s Surface) Outline() Outline { return Outline{s.Title, s.Bounds} }

// Matches returns the indexes of the candidates that fit best. More than one means that they cannot be told apart.
func Matches(wanted Outline, candidates []Outline) []int {
	var framed, alike, titled []int
	for i, c := range candidates {
		if !SameFrame(wanted.Bounds, c.Bounds) {
			continue
		}
		framed = append(framed, i)
		if c.Title == wanted.Title {
			titled = append(titled, i)
		}
		// Browsers add their own name to the title that they give Accessibility.
		if c.Title != "" && wanted.Title != "" && (strings.HasPrefix(c.Title, wanted.Title) || strings.HasPrefix(wanted.Title, c.Title)) {
			alike = append(alike, i)
		}
	}
	switch {
	case len(titled) > 0:
		return titled
	case len(alike) > 0:
		return alike
	}
	return framed
}

// SurfacesOf returns a process's surfaces that fit an outline best, from the front.
func SurfacesOf(pid int, wanted Outline, surfaces []Surface) []Surface {
	outlines := make([]Outline, len(surfaces))
	for i, s := range surfaces {
		if s.PID == pid {
			outlines[i] = s.Outline()
		}
	}
	var found []Surface
	for _, i := range Matches(wanted, outlines) {
		found = append(found, surfaces[i])
	}
	return found
}

// MayBeHidden keeps the surfaces that could be minimised windows, or those of a hidden app. Most
// are closed windows that their programs keep, which only Accessibility can tell.
func MayBeHidden(surfaces []Surface) []Surface {
	return slices.DeleteFunc(slices.Clone(surfaces), func(s Surface) bool {
		return s.Shown || s.Level != 0 || s.Bounds.Dy() <= maxBarHeight || s.kind() != platform.Normal || s.IsOwn() || s.IsPrompt()
	})
}
