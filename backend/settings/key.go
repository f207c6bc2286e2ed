package settings

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"deskbridge/backend/journal"

	"github.com/zalando/go-keyring"
)

// KeyPlace says where the store's key is kept.
type KeyPlace string

// The places. The choice is made once, with the key.
const (
	NoKey     KeyPlace = ""
	InKeyring KeyPlace = "keyring"
	InFile    KeyPlace = "file" // Where the computer has no keyring that answers.
)

const keyringService = "Deskbridge"

// A locked keyring asks for its password and takes no context. This is the time to answer it.
const keyringLimit = 30 * time.Second

// ErrKeyLost means that the key is certainly gone, as opposed to out of reach.
var ErrKeyLost = errors.New("the key that protects this setup is gone")

type keyRecord struct {
	place   KeyPlace
	account string
	proof   []byte
}

func (s *Store) keyRecord() (record keyRecord, err error) {
	err = s.DB.Read(func(tx *journal.Tx) error {
		return tx.Get("SELECT place, account, proof FROM store_key").Scan(&record.place, &record.account, &record.proof)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return record, err
}

// KeyPlace returns where the key is kept.
func (s *Store) KeyPlace() (KeyPlace, error) {
	record, err := s.keyRecord()
	return record.place, err
}

// Unlock gives the database its key, which it creates only if the store has never had one.
func (s *Store) Unlock() error {
	s.unlocking.Lock()
	defer s.unlocking.Unlock()
	record, err := s.keyRecord()
	if err != nil {
		return err
	}
	if held := s.cipher.Load(); held != nil {
		if _, err := held.Open(record.proof); err == nil { // Another process may have replaced it.
			return nil
		}
	}
	if record.place == NoKey {
		return s.ReplaceKey()
	}
	text, err := s.readKey(record)
	if err != nil {
		return err
	}
	cipher, err := parseKey(text)
	if err == nil {
		_, err = cipher.Open(record.proof)
	}
	if err != nil {
		return fmt.Errorf("%w: the %s holds another one; restore it, or start over with deskbridge logout --force", ErrKeyLost, record.place)
	}
	s.cipher.Store(cipher)
	s.DB.Unlock(cipher)
	return nil
}

func (s *Store) readKey(record keyRecord) (string, error) {
	if record.place == InFile {
		path := filepath.Join(s.Dir, keyFile)
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: restore %s, or start over with deskbridge logout --force", ErrKeyLost, path)
		}
		return string(text), err
	}
	text, err := askKeyring(func() (string, error) { return keyring.Get(keyringService, record.account) })
	switch {
	case errors.Is(err, keyring.ErrNotFound):
		return "", fmt.Errorf("%w from the keyring: restore its %s entry, or start over with deskbridge logout --force", ErrKeyLost, keyringService)
	case err != nil:
		return "", fmt.Errorf("the keyring that holds this setup's key is locked or not running (%w); unlock it and try again", err)
	}
	return text, nil
}

func parseKey(text string) (*journal.Cipher, error) {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	return journal.NewCipher(key)
}

// ReplaceKey makes a new key, and forgets the device, commands and token that an old one sealed. Callers,
// grants and the audit log stay.
func (s *Store) ReplaceKey() error {
	key := make([]byte, journal.KeySize)
	_, _ = rand.Read(key) // It never fails.
	text := hex.EncodeToString(key)
	record := keyRecord{place: InKeyring, account: "store-" + rand.Text()}
	kept, err := askKeyring(func() (string, error) {
		if err := keyring.Set(keyringService, record.account, text); err != nil {
			return "", err
		}
		return keyring.Get(keyringService, record.account)
	})
	if err != nil || kept != text {
		record.place = InFile
		if err := writeSynced(filepath.Join(s.Dir, keyFile), text+"\n"); err != nil {
			return err
		}
	}
	cipher, err := journal.NewCipher(key)
	if err != nil {
		return err
	}
	s.cipher.Store(cipher)
	s.DB.Unlock(cipher)
	return s.DB.Write(func(tx *journal.Tx) error {
		return errors.Join(tx.Exec("DELETE FROM matrix_device"), tx.Exec("DELETE FROM commands"), tx.Exec("DELETE FROM preferences WHERE sealed"),
			tx.Exec("REPLACE INTO store_key VALUES (1, ?, ?, ?)", record.place, record.account, cipher.Seal(nil)))
	})
}

func askKeyring(ask func() (string, error)) (string, error) {
	type answer struct {
		text string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		text, err := ask()
		answered <- answer{text, err}
	}()
	select {
	case a := <-answered:
		return a.text, a.err
	case <-time.After(keyringLimit):
		return "", errors.New("it did not answer")
	}
}

func writeSynced(path, text string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}
