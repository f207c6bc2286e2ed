package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// Kind is how a caller is known.
type Kind string

// The kinds.
const (
	MindRoom Kind = "mindroom" // A requester and agent, behind a controller device.
	Local    Kind = "local"    // The holder of the desktop token.
	Peer     Kind = "peer"     // Another Deskbridge.
	Device   Kind = "device"   // The holder of a device token.
	Anyone   Kind = "anyone"   // Whoever is on the LAN, while no token is asked for. It is never saved.
)

// Caller is someone who has been let in.
type Caller struct {
	Kind       Kind
	Controller matrix.Pin // The Matrix device that speaks for it, if one does.
	Grant      consent.Grant

	Requester, Agent string // Of MindRoom's.

	// Of a peer or a device.
	Key      string // A peer's key, or a device's id.
	Name     string
	Paired   time.Time
	Delegate bool // The peer may answer this computer's cards.
}

// IsLocal reports whether it is the holder of the desktop token.
func (c Caller) IsLocal() bool { return c.Kind == Local }

// OfKind returns the callers of those kinds.
func OfKind(callers []Caller, kinds ...Kind) []Caller {
	return slices.DeleteFunc(slices.Clone(callers), func(c Caller) bool { return !slices.Contains(kinds, c.Kind) })
}

// maxCallers bounds the saved callers.
const maxCallers = 256

// Callers lists the saved callers in the order of their pairing.
func (s *Store) Callers() (callers []Caller, err error) {
	err = s.DB.Read(func(tx *journal.Tx) error {
		callers, err = readCallers(tx)
		return err
	})
	return callers, err
}

// EditCallers saves what edit makes of the callers, unless it or a grant has an error.
func (s *Store) EditCallers(edit func([]Caller) ([]Caller, error)) error {
	return s.DB.Write(func(tx *journal.Tx) error {
		callers, err := readCallers(tx)
		if err != nil {
			return err
		}
		if callers, err = edit(callers); err != nil {
			return err
		}
		if len(callers) > maxCallers {
			return fmt.Errorf("at most %d agents, computers and devices can be paired", maxCallers)
		}
		if err := tx.Exec("DELETE FROM callers"); err != nil {
			return err
		}
		for _, c := range callers {
			grant, err := json.Marshal(c.Grant)
			if err := errors.Join(err, c.Grant.Validate()); err != nil {
				return err
			}
			err = tx.Exec("INSERT INTO callers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", c.Kind, c.Controller.User, c.Controller.Device, c.Controller.Key,
				c.Requester, c.Agent, c.Key, c.Name, max(0, c.Paired.Unix()), c.Delegate, string(grant))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func readCallers(tx *journal.Tx) ([]Caller, error) {
	return journal.Select(tx, func(row journal.Row, c *Caller) error {
		var (
			grant  []byte
			paired int64
		)
		err := row.Scan(&c.Kind, &c.Controller.User, &c.Controller.Device, &c.Controller.Key, &c.Requester, &c.Agent, &c.Key, &c.Name, &paired, &c.Delegate, &grant)
		if err != nil {
			return err
		}
		c.Paired = time.Unix(paired, 0).UTC()
		return json.Unmarshal(grant, &c.Grant)
	}, "SELECT kind, controller_user, controller_device, controller_key, requester, agent, key, name, paired_s, delegate, grant_json FROM callers ORDER BY rowid")
}

// Controllers lists the distinct Matrix devices that speak for the callers.
func Controllers(callers []Caller) []matrix.Pin {
	var pins []matrix.Pin
	for _, c := range callers {
		if c.Controller != (matrix.Pin{}) && !slices.Contains(pins, c.Controller) {
			pins = append(pins, c.Controller)
		}
	}
	return pins
}
