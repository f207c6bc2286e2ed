package window

import (
	"deskbridge/backend/functions"
	"deskbridge/backend/host"
	"deskbridge/backend/mcpclients"
)

// SetServer turns the agent server on or off.
func (w *Window) SetServer(mode string) error {
	return w.do(func(h *host.Host) error { return h.SetServer(host.ServerMode(mode)) })
}

// Token returns the desktop token.
func (w *Window) Token() (string, error) { return ask(w, (*host.Host).Token) }

// RegenerateToken ends the desktop token.
func (w *Window) RegenerateToken() error { return w.do((*host.Host).RegenerateToken) }

// MCPClients lists the clients that Deskbridge can be added to.
func (w *Window) MCPClients() ([]mcpclients.Status, error) {
	return ask(w, func(h *host.Host) ([]mcpclients.Status, error) { return h.MCPClients(), nil })
}

// MCPCommand returns what any other client must run.
func (w *Window) MCPCommand() ([]string, error) { return ask(w, (*host.Host).MCPCommand) }

// Register adds Deskbridge to an MCP client.
func (w *Window) Register(client string) (string, error) {
	return ask(w, func(h *host.Host) (string, error) { return h.Register(client) })
}

// SavedFunction is a named function, as it is listed.
type SavedFunction struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Parameters  []string `json:"parameters"`
	Steps       int      `json:"steps"`
}

// Functions lists the named functions.
func (w *Window) Functions() ([]SavedFunction, error) {
	saved, err := ask(w, (*host.Host).Functions)
	list := []SavedFunction{}
	for _, f := range saved {
		listed := SavedFunction{Name: f.Name, Description: f.Description, Parameters: []string{}, Steps: len(f.Actions)}
		for _, p := range f.Parameters {
			listed.Parameters = append(listed.Parameters, p.Name)
		}
		list = append(list, listed)
	}
	return list, err
}

// SaveActivity saves a past run as a function.
func (w *Window) SaveActivity(id int, name, description string, slots []functions.Slot) error {
	return w.do(func(h *host.Host) error { return h.SaveActivity(id, name, description, slots) })
}

// ImportFunction lets the person pick a file with a function.
func (w *Window) ImportFunction() error {
	path, err := w.frame.PickFile("Add a Function")
	if err == nil && path != "" {
		_, err = ask(w, func(h *host.Host) (string, error) { return h.ImportFunction(path, false) })
	}
	return err
}

// RemoveFunction deletes a function.
func (w *Window) RemoveFunction(name string) error {
	return w.do(func(h *host.Host) error { return h.RemoveFunction(name) })
}
