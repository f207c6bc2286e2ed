package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/host"
	"deskbridge/backend/mcpclients"
	"deskbridge/backend/userfile"

	"github.com/spf13/cobra"
)

func (p *program) mcp() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input and output, through the running Deskbridge", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p.started = true
			if err := host.ServeMCP(command.Context(), p.storage); command.Context().Err() == nil && !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		},
	}
}

func (p *program) call() *cobra.Command {
	var (
		call      = agentapi.Call{Door: "cli", Args: action.Object{}}
		arguments string
	)
	command := &cobra.Command{
		Use: "call NAME [JSON|-]", Short: "Send an action, a run or a function to the running Deskbridge, and print its reply", Args: take(1, &call.Name, &arguments),
		RunE: func(command *cobra.Command, _ []string) error {
			p.started = true
			if err := readArguments(arguments, &call.Args); err != nil {
				return usagef("cannot read the arguments: %w", err)
			}
			client, err := host.Client(p.storage)
			if err != nil {
				return err
			}
			return printReply(client.Call(command.Context(), call, new(json.RawMessage)))
		},
	}
	command.Flags().StringVar(&call.Key, "id", "", "name the request, so that repeating it gets the first outcome and does nothing")
	nameFlag(command, &call.Peer, "peer", "the paired `computer` to run on (default: this one)")
	jsonFlag(command) // The reply is always JSON.
	return command
}

func readArguments(given string, into *action.Object) (err error) {
	text := []byte(given)
	if given == "-" {
		text, err = io.ReadAll(io.LimitReader(os.Stdin, 2*agentapi.MaxBody+1)) // It may be in UTF-16.
	}
	if len(text) > 2*agentapi.MaxBody {
		return errors.New("they are larger than 64 KiB")
	}
	if err != nil || given == "" {
		return err
	}
	object, err := userfile.JSONObject(text)
	if err != nil {
		return err
	}
	return json.Unmarshal(object, into)
}

// printReply also returns an error for a run that did not complete, so that a script stops.
func printReply(reply agentapi.Reply) error {
	var run struct {
		Steps []struct{ Error *agentapi.Problem }
	}
	if data, _ := reply.Data.(*json.RawMessage); data == nil || len(*data) == 0 {
		reply.Data = nil
	} else {
		_ = json.Unmarshal(*data, &run) // Other data has no steps.
	}
	if err := printJSON(reply); err != nil {
		return err
	}
	if reply.Error != nil {
		return reply.Error
	}
	for i, step := range run.Steps {
		if step.Error != nil {
			return fmt.Errorf("step %d: %w", i+1, step.Error)
		}
	}
	return nil
}

func (p *program) install() *cobra.Command {
	var client string
	command := p.command("install [claude-code|claude-desktop|cursor|vscode|codex]", "Add Deskbridge to an MCP client, or to each that is found",
		func(_ context.Context, h *host.Host) error {
			ids := []string{client}
			if client == "" {
				ids = foundClients(h.MCPClients())
			}
			if len(ids) == 0 {
				return errors.New("no MCP client was found; name one, or have yours run: deskbridge mcp")
			}
			var failures error
			for _, id := range ids {
				path, err := h.Register(id)
				if errors.Is(err, mcpclients.ErrUnknown) {
					return usageError{err}
				}
				if failures = errors.Join(failures, err); err == nil {
					say("Deskbridge is in %s. Restart %s to use it.", path, id)
				}
			}
			if status, err := h.Status(); err == nil && status.Server == host.ServerOff {
				say("The agent server is off. Turn it on in the window, or with deskbridge server local.")
			}
			return failures
		})
	command.Args = take(0, &client)
	return command
}

func foundClients(clients []mcpclients.Status) (ids []string) {
	for _, c := range clients {
		if c.Found {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (p *program) function() *cobra.Command {
	var (
		argument string
		replace  bool
		asJSON   *bool
	)
	list := p.command("function", "List the named functions", func(_ context.Context, h *host.Host) error {
		saved, err := h.Functions()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(saved)
		}
		if len(saved) == 0 {
			say("No function is saved. Add one with deskbridge function add FILE.")
		}
		for _, f := range saved {
			say("%-24s %s", f.Name, f.Description)
		}
		return nil
	})
	asJSON = jsonFlag(list)
	add := p.command("add FILE", "Save the function in a JSON file", func(_ context.Context, h *host.Host) error {
		name, err := h.ImportFunction(argument, replace)
		if err == nil {
			say("Saved %s.", name)
		}
		return err
	})
	add.Flags().BoolVar(&replace, "replace", false, "take the place of a function of that name")
	remove := p.command("remove NAME", "Delete a function", func(_ context.Context, h *host.Host) error { return h.RemoveFunction(argument) })
	add.Args, remove.Args = take(1, &argument), take(1, &argument)
	list.AddCommand(add, remove)
	return list
}
