package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/host"

	"github.com/spf13/cobra"
)

func (p *program) server() *cobra.Command {
	var (
		mode     string
		newToken bool
		edits    []func(*host.Network)
	)
	command := p.command("server [off|local|lan]", "Show or set whether programs on this computer, and paired ones on its network, can connect", func(_ context.Context, h *host.Host) error {
		for _, edit := range edits {
			if err := h.EditNetwork(edit); err != nil {
				return err
			}
		}
		if mode != "" {
			if err := h.SetServer(host.ServerMode(strings.ToLower(mode))); errors.Is(err, host.ErrNoSuchMode) {
				return usageError{err}
			} else if err != nil {
				return err
			}
		}
		if newToken {
			if err := h.RegenerateToken(); err != nil {
				return err
			}
			say("The old token no longer works.")
		}
		status, err := h.StatusAnywhere()
		if err == nil {
			say("%s", serverState(status))
		}
		if state := lanState(status); state != "" {
			say("%s", state)
		}
		if len(edits) > 0 && status.LAN != nil {
			say("The change applies from the next start.")
		}
		return err
	})
	command.Args = take(0, &mode)
	flags := command.Flags()
	flags.BoolVar(&newToken, "new-token", false, "replace the token, and halt what the old one started")
	edit := func(name, usage string, set func(*host.Network, string)) {
		flags.Func(name, usage, func(given string) error {
			edits = append(edits, func(n *host.Network) { set(n, given) })
			return nil
		})
	}
	edit("address", "the private `address` to listen on in lan mode; empty for the likeliest", func(n *host.Network, given string) { n.Address = given })
	edit("gateway", "the https `address` of a proxy in front of it; empty for none", func(n *host.Network, given string) { n.Gateway = given })
	flags.Func("port", "the `port` to prefer there", func(given string) error {
		var port int
		edits = append(edits, func(n *host.Network) { n.Port = port })
		return bounded{&port, 1, 65535}.Set(given)
	})
	return command
}

func serverState(status host.Status) string {
	switch {
	case status.ServerURL != "":
		return fmt.Sprintf("The agent server is at %s. Its token is in %s, in %s.", status.ServerURL, agentapi.DiscoveryFile, status.Storage)
	case status.Server == host.ServerOff:
		return "The agent server is off."
	default:
		return "The agent server is on from the next start. Choose what local agents may reach with deskbridge access --for local."
	}
}

func lanState(status host.Status) string {
	switch lan := status.LAN; {
	case lan == nil && status.Server == host.ServerLAN:
		return "From the next start, paired computers and devices can reach it on this network. Pair one with deskbridge peer."
	case lan == nil:
		return ""
	case lan.Problem != "":
		return "Nothing can reach it on the network: " + lan.Problem + "."
	case lan.Open:
		return "ANYONE on this network can reach it at " + lan.URL + ", with no token."
	default:
		return fmt.Sprintf("Paired computers and devices can reach it at %s, as %s.", lan.URL, status.Network.Name)
	}
}
