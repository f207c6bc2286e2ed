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
	err = s.DB.Read(func(tx *journal.Tx) (err error) {
		saved, err = p.read(tx)
		return err
	})
	if err == nil && saved != nil && p.Secret {
		err = s.Unlock()
	}
	if err != nil {
		return value, err
	}
	return p.decode(s, saved)
}

func (p Preference[T]) read(tx *journal.Tx) (saved []byte, err error) {
	if err = tx.Get("SELECT value FROM preferences WHERE name = ?", p.Name).Scan(&saved); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return saved, err
}

func (p Preference[T]) decode(s *Store, saved []byte) (value T, err error) {
	if saved != nil && p.Secret {
		saved, err = s.cipher.Load().Open(saved)
	}
	if saved != nil && err == nil {
		err = json.Unmarshal(saved, &value)
	}
	return value, err
}

// Set saves the value.
func (p Preference[T]) Set(s *Store, value T) error {
	return p.Edit(s, func(saved *T) error { *saved = value; return nil })
}

// Edit saves what edit makes of the value, with no other process's change in between.
func (p Preference[T]) Edit(s *Store, edit func(*T) error) error {
	if p.Secret {
		if err := s.Unlock(); err != nil {
			return err
		}
	}
	return s.DB.Write(func(tx *journal.Tx) error {
		saved, err := p.read(tx)
		if err != nil {
			return err
		}
		value, err := p.decode(s, saved)
		if err == nil {
			err = edit(&value)
		}
		if err == nil {
			saved, err = json.Marshal(value)
		}
		if err != nil {
			return err
		}
		if p.Secret {
			saved = s.cipher.Load().Seal(saved)
		}
		return tx.Exec("REPLACE INTO preferences (name, sealed, value) VALUES (?, ?, ?)", p.Name, p.Secret, saved)
	})
}

// Clear removes the value.
func (p Preference[T]) Clear(s *Store) error {
	return s.DB.Write(func(tx *journal.Tx) error { return tx.Exec("DELETE FROM preferences WHERE name = ?", p.Name) })
}
