package settings

import (
	"database/sql"
	"encoding/json"
	"errors"

	"deskbridge/backend/journal"
)

// Preference is one saved value. Until it is set, it is its type's zero.
type Preference[T any] struct {
	Name   string
	Secret bool // It is sealed, so that using it unlocks the store.
}

// Get returns the value.
func (p Preference[T]) Get(s *Store) (value T, err error) {
	var saved []byte
	err = s.DB.Read(func(tx *journal.Tx) error {
		return tx.Get("SELECT value FROM preferences WHERE name = ?", p.Name).Scan(&saved)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return value, nil
	}
	if err == nil && p.Secret {
		if err = s.Unlock(); err == nil {
			saved, err = s.cipher.Load().Open(saved)
		}
	}
	if err == nil {
		err = json.Unmarshal(saved, &value)
	}
	return value, err
}

// Set saves the value.
func (p Preference[T]) Set(s *Store, value T) error {
	encoded, err := json.Marshal(value)
	if err == nil && p.Secret {
		if err = s.Unlock(); err == nil {
			encoded = s.cipher.Load().Seal(encoded)
		}
	}
	if err != nil {
		return err
	}
	return s.DB.Write(func(tx *journal.Tx) error {
		return tx.Exec("REPLACE INTO preferences (name, sealed, value) VALUES (?, ?, ?)", p.Name, p.Secret, encoded)
	})
}

// Clear removes the value.
func (p Preference[T]) Clear(s *Store) error {
	return s.DB.Write(func(tx *journal.Tx) error { return tx.Exec("DELETE FROM preferences WHERE name = ?", p.Name) })
}
