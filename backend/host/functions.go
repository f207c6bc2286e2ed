package host

import (
	"fmt"

	"deskbridge/backend/functions"
	"deskbridge/backend/userfile"
)

// Functions lists the named functions.
func (h *Host) Functions() ([]functions.Function, error) { return h.store.Functions() }

// ImportFunction saves the function in a file, and returns its name.
func (h *Host) ImportFunction(path string, replace bool) (string, error) {
	saved, err := userfile.Read(path, functions.MaxSize)
	if err != nil {
		return "", err
	}
	f, err := functions.Parse(saved)
	if err != nil {
		return "", fmt.Errorf("cannot use %s: %w", path, err)
	}
	defer h.options.Changed()
	return f.Name, h.store.SaveFunction(f, replace)
}

// SaveActivity saves a past run as a function, with a parameter for each slot.
func (h *Host) SaveActivity(id int, name, description string, slots []functions.Slot) error {
	run, err := h.activity(id)
	if err != nil {
		return err
	}
	f, err := functions.FromSteps(name, description, run.Steps, slots)
	if err != nil {
		return err
	}
	defer h.options.Changed()
	return h.store.SaveFunction(f, false)
}

// RemoveFunction deletes a function.
func (h *Host) RemoveFunction(name string) error {
	defer h.options.Changed()
	return h.store.RemoveFunction(name)
}
