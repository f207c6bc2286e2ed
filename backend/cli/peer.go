package cli

import (
	"context"
	"slices"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/host"
	"deskbridge/backend/settings"

	"github.com/spf13/cobra"
)

func (p *program) peer() *cobra.Command {
	var asJSON *bool
	command := p.command("peer", "List, pair and unpair other computers and devices", func(_ context.Context, h *host.Host) error {
		status, err := h.StatusAnywhere()
		if err != nil {
			return err
		}
		guests := slices.DeleteFunc(status.Callers, func(c host.CallerStatus) bool { return c.Kind != settings.Peer && c.Kind != settings.Device })
		if *asJSON {
			return printJSON(map[string]any{"name": status.Network.Name, "peers": status.Peers, "callers": guests})
		}
		say("This computer is %s.", status.Network.Name)
		if printPeers(status); len(guests) > 0 {
			say("It can be used by:")
			printCallers(h, guests)
		} else if len(status.Peers) == 0 {
			say("Nothing is paired. Run deskbridge peer pair on the computer to be used, and deskbridge peer pair-with on the agent's.")
		}
		return nil
	})
	asJSON = jsonFlag(command)
	command.AddCommand(p.discover(), p.pairHere(), p.pairWith(), p.pairDevice(), p.unpair(), p.delegate(), p.name())
	return command
}

func printPeers(status host.Status) {
	if len(status.Peers) > 0 {
		say("Local agents can use:")
	}
	for _, peer := range status.Peers {
		state := string(peer.State)
		if status.Connection == host.Off {
			state = "not watched until the bridge runs"
		}
		if say("  %-20s %s  %s, %s", peer.Name, peer.Fingerprint, peer.Address, state); peer.Problem != "" && peer.State != agentapi.Online {
			say("    %s", peer.Problem)
		}
	}
}

func (p *program) discover() *cobra.Command {
	var asJSON *bool
	command := p.command("discover", "List the Deskbridges on this network", func(ctx context.Context, h *host.Host) error {
		seen, err := h.Discover(ctx)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(seen)
		case len(seen) == 0:
			say("None answered. One does while it runs, or shows a code, after deskbridge server lan.")
		}
		for _, found := range seen {
			say("%-20s %s  %-21s  %s", found.Name, found.Fingerprint, found.Address, map[bool]string{true: "not paired", false: "paired as " + found.PairedAs}[found.PairedAs == ""])
		}
		return nil
	})
	asJSON = jsonFlag(command)
	return command
}

func (p *program) unpair() *cobra.Command {
	var name string
	command := p.command("unpair NAME", "Forget a computer, in both directions, or a device", func(_ context.Context, h *host.Host) error {
		used, users, err := h.Part(name)
		for _, gone := range used {
			say("Local agents can no longer use %s.", gone)
		}
		for _, gone := range users {
			say("%s can no longer use this computer.", gone)
		}
		return err
	})
	command.Args = take(1, &name)
	return command
}

func (p *program) delegate() *cobra.Command {
	var (
		name string
		off  bool
	)
	command := p.command("delegate NAME|--off", "Have a paired computer's person answer this computer's requests", func(_ context.Context, h *host.Host) error {
		if off == (name != "") {
			return usagef("give a computer's name, or --off")
		}
		if err := h.SetDelegate(name); err != nil {
			return err
		}
		if off {
			say("Requests are answered only at this computer.")
		} else {
			say("From the next start, whoever sits at %s can approve this computer's requests, other than MindRoom's.", name)
		}
		return nil
	})
	command.Args = take(0, &name)
	command.Flags().BoolVar(&off, "off", false, "have no delegate")
	return command
}

func (p *program) name() *cobra.Command {
	var name string
	command := p.command("name NAME", "Set the name by which others find this computer", func(_ context.Context, h *host.Host) error {
		return h.EditNetwork(func(n *host.Network) { n.Name = name })
	})
	command.Args = take(1, &name)
	return command
}
