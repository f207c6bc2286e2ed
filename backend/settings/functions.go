package settings

import (
	"encoding/json"
	"fmt"

	"deskbridge/backend/functions"
	"deskbridge/backend/journal"
)

// maxFunctions bounds the list of tools that every MCP client is sent.
const maxFunctions = 64

// Functions lists the named functions by name.
func (s *Store) Functions() ([]functions.Function, error) {
	scan := func(row journal.Row, f *functions.Function) error {
		var saved []byte
		if err := row.Scan(&saved); err != nil {
			return err
		}
		return json.Unmarshal(saved, f)
	}
	list := []functions.Function{}
	err := s.DB.Read(func(tx *journal.Tx) error {
		found, err := journal.Select(tx, scan, "SELECT definition FROM functions ORDER BY name")
		list = append(list, found...)
		return err
	})
	return list, err
}

// SaveFunction adds a function. It takes the place of one of that name only if replace is set.
func (s *Store) SaveFunction(f functions.Function, replace bool) error {
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return s.DB.Write(func(tx *journal.Tx) error {
		var count, same int
		switch err := tx.Get("SELECT count(*), count(*) FILTER (WHERE name = ?) FROM functions", f.Name).Scan(&count, &same); {
		case err != nil:
			return err
		case same > 0 && !replace:
			return fmt.Errorf("there is a function named %s already; remove that one, or choose another name", f.Name)
		case count-same >= maxFunctions:
			return fmt.Errorf("at most %d functions can be saved; remove one first", maxFunctions)
		}
		return tx.Exec("REPLACE INTO functions (name, definition) VALUES (?, ?)", f.Name, string(encoded))
	})
}

// RemoveFunction deletes a function.
func (s *Store) RemoveFunction(name string) error {
	return s.DB.Write(func(tx *journal.Tx) error {
		removed, err := journal.Select(tx, func(row journal.Row, name *string) error { return row.Scan(name) },
			"DELETE FROM functions WHERE name = lower(?) RETURNING name", name)
		if err == nil && len(removed) == 0 {
			err = fmt.Errorf("no function is named %q", name)
		}
		return err
	})
}
