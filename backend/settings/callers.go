package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// Caller is a paired MindRoom requester and agent, with the device that speaks for them. With
// none of the three, it is the holder of the desktop token.
type Caller struct {
	Controller matrix.Pin
	Requester  string
	Agent      string
	Grant      consent.Grant
}

// IsLocal reports whether it is the holder of the desktop token.
func (c Caller) IsLocal() bool { return c.Controller == matrix.Pin{} }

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
			return fmt.Errorf("at most %d pairs of requester and agent can be saved", maxCallers)
		}
		if err := tx.Exec("DELETE FROM callers"); err != nil {
			return err
		}
		for _, c := range callers {
			grant, err := json.Marshal(c.Grant)
			if err := errors.Join(err, c.Grant.Validate()); err != nil {
				return err
			}
			err = tx.Exec("INSERT INTO callers VALUES (?, ?, ?, ?, ?, ?)",
				c.Controller.User, c.Controller.Device, c.Controller.Key, c.Requester, c.Agent, string(grant))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func readCallers(tx *journal.Tx) ([]Caller, error) {
	return journal.Select(tx, func(row journal.Row, c *Caller) error {
		var grant []byte
		if err := row.Scan(&c.Controller.User, &c.Controller.Device, &c.Controller.Key, &c.Requester, &c.Agent, &grant); err != nil {
			return err
		}
		return json.Unmarshal(grant, &c.Grant)
	}, "SELECT controller_user, controller_device, controller_key, requester, agent, grant_json FROM callers ORDER BY rowid")
}

// Controllers lists the distinct devices that speak for the callers.
func Controllers(callers []Caller) []matrix.Pin {
	var pins []matrix.Pin
	for _, c := range callers {
		if !c.IsLocal() && !slices.Contains(pins, c.Controller) {
			pins = append(pins, c.Controller)
		}
	}
	return pins
}
