package apps

import (
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// AppOf returns the app of the caller's state that a step draws on, or "".
func (a *Apps) AppOf(call action.Call, step action.Step) string {
	frame, ref := step.Source()
	if found, err := a.states.find(call, "", frame, ref); err == nil {
		return found.app.ID
	}
	return ""
}

// Fitting returns those of the granted apps that a name could mean: by their whole id or display
// name, and failing that by a word of either.
func (a *Apps) Fitting(granted []string, name string) []string {
	name = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(name), ".desktop"))
	running, _ := Running(a.desktop)
	known := slices.Concat(running, a.desktop.Installed(), []platform.App{{ID: primaryScreen.ID, Name: primaryScreen.Name}})
	words := strings.NewReplacer(".", " ", "-", " ", "_", " ")
	for _, fits := range []func(string) bool{
		func(text string) bool { return text == name },
		func(text string) bool {
			return strings.Contains(" "+words.Replace(text)+" ", " "+words.Replace(name)+" ")
		},
	} {
		found := slices.DeleteFunc(slices.Clone(granted), func(id string) bool {
			return !fits(strings.ToLower(id)) && !slices.ContainsFunc(known, func(app platform.App) bool { return app.ID == id && fits(strings.ToLower(app.Name)) })
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Explain returns a step that means the same without the state that it draws on, for the person to
// read or to save: its element by name and role, and its coordinates in points of the app.
func (a *Apps) Explain(call action.Call, step action.Step) action.Step {
	frame, ref := step.Source()
	seen, err := a.states.find(call, step.Need().App, frame, ref)
	if err != nil {
		return step
	}
	at := func(aim action.Aim, x, y *float64) {
		if point, err := seen.view.point(aim, *x, *y); err == nil {
			*x, *y = float64(point.X-seen.area.Min.X), float64(point.Y-seen.area.Min.Y)
		}
	}
	free := func(aim *action.Aim, named *action.Pick) {
		if named != nil {
			if _, e, err := a.states.pick(call, *aim, *named); err == nil {
				*named = action.Pick{Name: e.Name, Role: string(e.Role)}
			}
		}
		*aim = action.Aim{Target: aim.Target}
	}
	move := func(m *action.Move) {
		at(m.Aim, &m.X, &m.Y)
		free(&m.Aim, nil)
	}
	part := func(aim *action.Aim, area *action.Area) {
		if r, err := seen.view.seenAs(*aim).part(*area); err == nil {
			r = r.Sub(seen.area.Min)
			*area = action.Area{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
		}
		free(aim, nil)
	}
	return step.Edited(func(params any) {
		switch p := params.(type) {
		case *action.Move:
			move(p)
		case *action.Click:
			move(&p.Move)
		case *action.Drag:
			at(p.Aim, &p.EndX, &p.EndY)
			move(&p.Move)
		case *action.Scroll:
			if p.X != nil {
				p.X, p.Y = new(*p.X), new(*p.Y)
				at(p.Aim, p.X, p.Y)
			}
			free(&p.Aim, nil)
		case *action.Region:
			part(&p.Aim, &p.Area)
		case *action.OCR:
			part(&p.Aim, &p.Area)
		case *action.Hotkey:
			free(&p.Aim, nil)
		case interface {
			Picked() (*action.Aim, *action.Pick)
		}:
			free(p.Picked())
		}
	})
}
