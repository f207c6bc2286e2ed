package mindroom

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/matrix"

	"github.com/google/shlex"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"maunium.net/go/mautrix/id"
)

// maxPasteSize is far above any real reply.
const maxPasteSize = 256 << 10

const setupKind = "mindroom_desktop_setup"

// undress removes what chat clients and editors add to text.
var undress = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u200e", "", "\u200f", "", "\u2060", "",
	"\u00a0", " ", "\u202f", " ", "“", `"`, "”", `"`, "‘", "'", "’", "'",
)

var (
	quoteMarks   = regexp.MustCompile(`(?m)^[ \t]*(> ?)+`)
	setupCommand = regexp.MustCompile("(?:mindroom\\s+desktop|deskbridge)\\s+setup\\s+(--[^\n`]*)")
	continuation = regexp.MustCompile(`\\[ \t]*\n|\n[ \t]*(--\w)`)
)

// ParseSetup finds the setup in pasted text: the whole reply, its JSON block or its command. Of
// several replies it takes the last, since a newer code replaces an older one.
func ParseSetup(pasted io.Reader) (Setup, error) {
	raw, err := io.ReadAll(transform.NewReader(io.LimitReader(pasted, maxPasteSize+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return Setup{}, err
	}
	if len(raw) > maxPasteSize {
		return Setup{}, fmt.Errorf("that is more than %d KiB of text; paste only the reply to !desktop setup", maxPasteSize>>10)
	}
	text := quoteMarks.ReplaceAllString(undress.Replace(string(raw)), "")

	var setup Setup
	commands := setupCommand.FindAllStringSubmatch(continuation.ReplaceAllString(text, " $1"), -1)
	switch at := strings.LastIndex(text, setupKind); {
	case at >= 0:
		setup, err = parseBlock(text[max(0, strings.LastIndex(text[:at], "{")):])
	case len(commands) > 0:
		setup, err = parseSetupCommand(commands[len(commands)-1][1])
	default:
		err = errors.New("there is no setup data in that text; send !desktop setup to your agent and paste its whole reply")
	}
	if err == nil {
		err = setup.Validate()
	}
	return setup, err
}

func parseBlock(text string) (Setup, error) {
	var members object
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&members); err != nil {
		return Setup{}, fmt.Errorf("the setup data is cut short or damaged (%w); copy the whole reply again", err)
	}
	if string(members["v"]) != "1" {
		return Setup{}, errors.New("the setup data is not of version 1; paste the command from the reply instead, or update Deskbridge")
	}
	var block struct {
		Homeserver       string      `json:"homeserver" max:"2048"`
		User             string      `json:"user_id" max:"512"`
		Code             string      `json:"code"`
		ControllerUser   id.UserID   `json:"controller_user_id" max:"512"`
		ControllerDevice id.DeviceID `json:"controller_device_id"`
		ControllerKey    id.Ed25519  `json:"controller_ed25519"`
		Requester        string      `json:"requester_id" max:"512"`
		Agent            string      `json:"agent_name"`
		CloudflareAccess bool        `json:"cloudflare_access,omitempty"`
	}
	if err := action.DecodeKnown(members, &block); err != nil {
		return Setup{}, fmt.Errorf("the setup data is incomplete (%s); copy the whole reply again", strings.TrimSuffix(err.Error(), "."))
	}
	return Setup{
		Homeserver: block.Homeserver, User: block.User, Code: block.Code, CloudflareAccess: block.CloudflareAccess,
		Controller: matrix.Pin{User: block.ControllerUser, Device: block.ControllerDevice, Key: block.ControllerKey},
		Requesters: []string{block.Requester}, Agents: []string{block.Agent},
	}, nil
}

func parseSetupCommand(line string) (Setup, error) {
	var setup Setup
	flags := pflag.NewFlagSet("setup", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true // Pasted text never grants anything, whatever flags it has.
	setup.Flags(flags)
	words, err := shlex.Split(line)
	if err == nil {
		err = flags.Parse(words)
	}
	if err != nil {
		return Setup{}, fmt.Errorf("the setup command is cut short or damaged (%w); copy the whole reply again", err)
	}
	return setup, nil
}
