package mindroom

import (
	"image"
	"runtime"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// accessibilityBackends says what reads the elements on each system. The first name is MindRoom's own.
var accessibilityBackends = map[string]string{"darwin": "macos_ax", "linux": "at_spi", "windows": "windows_uia"}

func translateStatus(j *job) error {
	plain(j, action.SystemInfo, action.None{}, func(info action.Info) response {
		return fitItems(len(info.Roots), func(roots int) response { return j.success(j.renderStatus(info, roots)) })
	})
	return action.Decode(j.Parameters, &action.None{})
}

func (j *job) renderStatus(info action.Info, roots int) fields {
	bridge := fields{
		"gui_mode": "observe_only", "control_available": info.Control, "emergency_stop_latched": info.Latched, "stopped": info.Paused,
		"allowed_app_count": len(info.Apps), "browser_enabled": info.Browser != "", "gui_available": info.Desktop != nil,
		"observation_modes": []string{modeTree, modeScreenshot, modeBoth, modeNone}, "durable_commands": true,
		"file_roots": each(info.Roots[:roots], renderRoot), "file_roots_truncated": roots < len(info.Roots), "shell": j.renderShell(info.Shell),
	}
	if info.Control {
		bridge["gui_mode"] = "control"
	}
	if !info.LeaseEnd.IsZero() {
		bridge["control_lease_expires_at_ms"] = info.LeaseEnd.UnixMilli()
	}
	if info.Desktop == nil {
		return fields{"gui_available": false, "bridge": bridge}
	}
	return fields{
		"bridge": bridge, "screen": renderSize(info.Desktop.Displays[0].Bounds.Size()),
		"cursor":        fields{"x": info.Desktop.Pointer.X, "y": info.Desktop.Pointer.Y},
		"accessibility": fields{"available": true, "backend": accessibilityBackends[runtime.GOOS]},
		"displays":      each(info.Desktop.Displays, renderDisplay),
	}
}

func translateListApps(j *job) error {
	plain(j, action.AppList, action.None{}, func(apps []action.App) response {
		return fitItems(len(apps), func(kept int) response {
			result := fields{"apps": each(apps[:kept], func(app action.App) fields { return fields{"id": app.ID, "name": app.Name, "running": app.Running} })}
			if kept < len(apps) {
				result["apps_truncated"] = true
			}
			return j.success(result)
		})
	})
	return action.Decode(j.Parameters, &action.None{})
}

// each renders a list; an empty one is [] and never null.
func each[T any](items []T, render func(T) fields) []fields {
	rendered := make([]fields, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func renderSize(size image.Point) fields {
	return fields{"width": size.X, "height": size.Y}
}

func renderBounds(r image.Rectangle) fields {
	return fields{"x": r.Min.X, "y": r.Min.Y, "width": r.Dx(), "height": r.Dy()}
}

func renderDisplay(display platform.Display) fields {
	return fields{"id": display.ID, "bounds": renderBounds(display.Bounds), "scale": display.Scale}
}
