package mindroom

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskbridge/backend/matrix"

	"github.com/spf13/pflag"
	"maunium.net/go/mautrix/id"
)

// Setup is what the reply to "!desktop setup" says.
type Setup struct {
	Homeserver       string     `json:"homeserver"`
	User             string     `json:"user"`
	Code             string     `json:"code"`
	Controller       matrix.Pin `json:"controller"`
	Requesters       []string   `json:"requesters"`
	Agents           []string   `json:"agents"`
	CloudflareAccess bool       `json:"cloudflareAccess"`
}

// ControllerFlags declares the three flags that name a controller device.
func ControllerFlags(flags *pflag.FlagSet, pin *matrix.Pin) {
	flags.StringVar((*string)(&pin.User), "controller-user-id", "", "Matrix user of the agent")
	flags.StringVar((*string)(&pin.Device), "controller-device-id", "", "the agent's device")
	flags.StringVar((*string)(&pin.Key), "controller-ed25519", "", "that device's Ed25519 key")
}

// Flags declares the flags of the setup command that MindRoom prints.
func (s *Setup) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&s.User, "user-id", "", "Matrix user to sign in as")
	flags.StringVar(&s.Homeserver, "homeserver", "", "URL or server name of that user's homeserver")
	flags.StringVar(&s.Code, "code", "", "pairing code from the chat")
	ControllerFlags(flags, &s.Controller)
	flags.StringArrayVar(&s.Requesters, "allow-requester", nil, "Matrix user who may use the agent here (repeatable; default: the user that signs in)")
	flags.StringArrayVar(&s.Agents, "allow-agent", nil, "name of the agent (repeatable)")
	flags.BoolVar(&s.CloudflareAccess, "cloudflare-access", false, "the homeserver is behind Cloudflare Access")
}

// Prefer puts the account and names that the person chose in place of those that were pasted.
func (s *Setup) Prefer(chosen Setup) {
	if len(s.Requesters) == 0 && s.User != "" {
		s.Requesters = []string{s.User} // The reply names the person, whichever account signs in.
	}
	// Another server's user has its own homeserver, which must get the password.
	if server := matrix.ServerName(chosen.User); server != "" && !strings.EqualFold(server, matrix.ServerName(s.User)) {
		s.Homeserver, s.CloudflareAccess = "", false
	}
	s.CloudflareAccess = s.CloudflareAccess || chosen.CloudflareAccess
	s.User, s.Homeserver = cmp.Or(chosen.User, s.User), cmp.Or(chosen.Homeserver, s.Homeserver)
	if len(chosen.Requesters) > 0 {
		s.Requesters = chosen.Requesters
	}
	if len(chosen.Agents) > 0 {
		s.Agents = chosen.Agents
	}
}

var codePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,256}$`)

// Validate checks all that can be checked without the homeserver. The lists may be empty.
func (s *Setup) Validate() error {
	if !codePattern.MatchString(s.Code) {
		return errors.New("the pairing code is missing or damaged; copy the reply to !desktop setup again")
	}
	return errors.Join(ValidateController(s.Controller), ValidateNames(s.Requesters, s.Agents))
}

// ValidateController checks the form of a pin.
func ValidateController(pin matrix.Pin) error {
	const keySize = 32
	if !isUser(pin.User.String()) {
		return fmt.Errorf("the controller %.80q is not a Matrix user id such as @agent:example.org", pin.User)
	}
	if !isName(pin.Device.String(), 256) {
		return fmt.Errorf("the controller's device id %.80q is missing or damaged", pin.Device)
	}
	if key, err := base64.RawStdEncoding.DecodeString(pin.Key.String()); err != nil || len(key) != keySize {
		return errors.New("the controller's Ed25519 key is missing or damaged: it has 43 characters; copy it again")
	}
	return nil
}

// ValidateNames checks allowlists, which take exact names and no wildcards.
func ValidateNames(requesters, agents []string) error {
	if i := slices.IndexFunc(requesters, func(user string) bool { return !isUser(user) }); i >= 0 {
		return fmt.Errorf("the requester %.80q is not an exact Matrix user id such as @me:example.org", requesters[i])
	}
	if i := slices.IndexFunc(agents, func(agent string) bool { return !isName(agent, 128) }); i >= 0 {
		return fmt.Errorf("%.80q is not the exact name of an agent", agents[i])
	}
	return nil
}

func isUser(text string) bool {
	local, server, err := id.UserID(text).Parse()
	return err == nil && local != "" && server != "" && isName(text, 255) && !strings.Contains(text, " ")
}

func isName(text string, maxLength int) bool {
	return text != "" && text == strings.TrimSpace(text) && utf8.RuneCountInString(text) <= maxLength &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == '*' || !unicode.IsPrint(r) })
}
