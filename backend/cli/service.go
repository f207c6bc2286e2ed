package cli

import (
	"context"

	"deskbridge/backend/host"
	"deskbridge/backend/startup"

	"github.com/spf13/cobra"
)

func (p *program) service() *cobra.Command {
	command := p.command("service", "Say whether the system starts the bridge at each login", func(context.Context, *host.Host) error {
		say("The service is %s.", map[bool]string{true: "installed", false: "not installed"}[startup.Service.Installed()])
		return nil
	})
	command.AddCommand(
		p.command("install", "Have the system start the bridge now, and at each login", func(_ context.Context, h *host.Host) error {
			path, err := h.InstallService()
			if err == nil {
				say("Installed %s, and started it.", path)
				say("Agents can observe. What needs your approval is refused, since a service has nowhere to ask you.")
			}
			return err
		}),
		p.command("uninstall", "End the service, and remove it", func(context.Context, *host.Host) error {
			err := startup.Service.Remove()
			if err == nil {
				say("The service is not installed any more.")
			}
			return err
		}),
	)
	return command
}
