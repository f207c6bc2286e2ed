package host

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"deskbridge/backend/consent"
	"deskbridge/backend/mcpclients"
	"deskbridge/backend/startup"
)

// commandLine returns the words that start one of the two programs, which are kept in one folder, on this storage folder.
func (h *Host) commandLine(program string, arguments ...string) ([]string, error) {
	own, err := os.Executable()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(filepath.Dir(own), program+map[string]string{"windows": ".exe"}[runtime.GOOS])
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("the program %s is not beside this one, in %s; install Deskbridge again", program, filepath.Dir(own))
	}
	return append(append([]string{path}, arguments...), "--storage-path", h.store.Dir), nil
}

// MCPCommand returns the words with which an MCP client starts its Deskbridge server.
func (h *Host) MCPCommand() ([]string, error) { return h.commandLine("deskbridge", "mcp") }

// MCPClients lists the clients that Deskbridge can register itself with.
func (h *Host) MCPClients() []mcpclients.Status {
	command, _ := h.MCPCommand() // Without it, none counts as registered.
	return mcpclients.List(command)
}

// Register adds Deskbridge to an MCP client's configuration, and returns that file.
func (h *Host) Register(client string) (path string, err error) {
	command, err := h.MCPCommand()
	if err != nil {
		return "", err
	}
	return mcpclients.Register(client, command)
}

// BackgroundFlag makes the window start the bridge at once, and stay hidden if there is a tray.
const BackgroundFlag = "background"

// SetStartAtLogin has the window start with the person's session, or no longer. It is then observe-only, like any start.
func (h *Host) SetStartAtLogin(on bool) error {
	if !on {
		return startup.Login.Remove()
	}
	if startup.Service.Installed() {
		return fmt.Errorf("the bridge is installed as a service, and only one can run; remove that with deskbridge service uninstall")
	}
	command, err := h.commandLine(consent.OwnApp, "--"+BackgroundFlag)
	if err != nil {
		return err
	}
	_, err = startup.Login.Install(command)
	return err
}

// InstallService has the system start the bridge now and at each login, and returns the file that says so.
func (h *Host) InstallService() (path string, err error) {
	if startup.Login.Installed() {
		return "", fmt.Errorf("the window starts at login, and only one bridge can run; turn that off in its settings")
	}
	callers, err := h.store.Callers()
	if err == nil && len(callers) == 0 {
		err = ErrNotPaired
	}
	if err != nil {
		return "", err
	}
	command, err := h.commandLine("deskbridge", "run")
	if runtime.GOOS == "darwin" { // The permissions to see and control belong to the app.
		command, err = h.commandLine(consent.OwnApp, "--"+BackgroundFlag)
	}
	if err != nil {
		return "", err
	}
	return startup.Service.Install(command)
}
