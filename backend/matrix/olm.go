package matrix

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix/crypto/goolm/session"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// maxSessions is how many Olm sessions are kept for one device. It may still use an older one.
const maxSessions = 16

// envelope is the content of an m.room.encrypted to-device event.
type envelope struct {
	Algorithm  id.Algorithm                 `json:"algorithm"`
	SenderKey  id.Curve25519                `json:"sender_key"`
	Ciphertext map[id.Curve25519]ciphertext `json:"ciphertext"`
}

type ciphertext struct {
	Type id.OlmMsgType `json:"type"`
	Body string        `json:"body"`
}

// payload is what an envelope's ciphertext holds.
type payload struct {
	Sender        id.UserID       `json:"sender"`
	SenderDevice  id.DeviceID     `json:"sender_device"`
	Keys          payloadKeys     `json:"keys"`
	Recipient     id.UserID       `json:"recipient"`
	RecipientKeys payloadKeys     `json:"recipient_keys"`
	Type          string          `json:"type"`
	Content       json.RawMessage `json:"content"`
}

type payloadKeys struct {
	Ed25519 id.Ed25519 `json:"ed25519"`
}

// Marshal encodes JSON as it is sent: compact, and with <, > and & as one byte each.
func Marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// sessions returns up to limit sessions with a device, the one to send on first.
func sessions(tx *journal.Tx, peer id.Curve25519, limit int) ([]session.OlmSession, error) {
	scan := func(row journal.Row, s *session.OlmSession) error {
		pickle, err := unseal(tx, row)
		if err != nil {
			return err
		}
		return s.UnpickleLibOlm(pickle)
	}
	return journal.Select(tx, scan, "SELECT session FROM matrix_sessions WHERE curve25519 = ? ORDER BY recency DESC LIMIT ?", peer, limit)
}

// saveSession stores a session as the one to send on.
func saveSession(tx *journal.Tx, peer id.Curve25519, s *session.OlmSession) error {
	return tx.Exec(`REPLACE INTO matrix_sessions (session_id, curve25519, recency, session)
		VALUES (?, ?, (SELECT coalesce(max(recency), 0) + 1 FROM matrix_sessions), ?)`, s.ID(), peer, tx.Cipher().Seal(s.PickleLibOlm()))
}

func addSession(tx *journal.Tx, peer id.Curve25519, created olm.Session) error {
	s, ok := created.(*session.OlmSession)
	if !ok {
		return fmt.Errorf("unexpected kind of Olm session %T", created)
	}
	return errors.Join(saveSession(tx, peer, s), tx.Exec(`DELETE FROM matrix_sessions WHERE session_id IN
		(SELECT session_id FROM matrix_sessions WHERE curve25519 = ? ORDER BY recency DESC LIMIT -1 OFFSET ?)`, peer, maxSessions))
}

var (
	errNoSession = errors.New("there is no encrypted session with the device")
	errWedged    = errors.New("no session decrypts the message")
)

// encrypt returns the body of a sendToDevice request.
func (c *Channel) encrypt(tx *journal.Tx, to Pin, kind string, content []byte) ([]byte, error) {
	peer := c.keyOf(to)
	current, err := sessions(tx, peer, 1)
	if err != nil {
		return nil, err
	}
	if len(current) == 0 {
		return nil, errNoSession
	}
	plain, err := Marshal(payload{
		Sender: c.Device.User, SenderDevice: c.Device.ID, Keys: payloadKeys{c.Device.Key},
		Recipient: to.User, RecipientKeys: payloadKeys{to.Key}, Type: kind, Content: content,
	})
	if err != nil {
		return nil, err
	}
	messageType, body, err := current[0].Encrypt(plain)
	if err != nil {
		return nil, err
	}
	if err := saveSession(tx, peer, &current[0]); err != nil {
		return nil, err
	}
	sealed := envelope{Algorithm: id.AlgorithmOlmV1, SenderKey: c.identity, Ciphertext: map[id.Curve25519]ciphertext{peer: {messageType, string(body)}}}
	return json.Marshal(map[string]map[id.UserID]map[id.DeviceID]envelope{"messages": {to.User: {to.Device: sealed}}})
}

// decrypt returns errWedged, having stored nothing, when the message cannot be read.
func decrypt(tx *journal.Tx, peer id.Curve25519, message ciphertext) ([]byte, error) {
	known, err := sessions(tx, peer, maxSessions)
	if err != nil {
		return nil, err
	}
	for i := range known {
		if plain, err := known[i].Decrypt(message.Body, message.Type); err == nil {
			return plain, saveSession(tx, peer, &known[i])
		}
	}
	if message.Type != id.OlmMsgTypePreKey {
		return nil, errWedged
	}
	keys, err := loadAccount(tx)
	if err != nil {
		return nil, err
	}
	created, err := keys.NewInboundSessionFrom(&peer, message.Body)
	if err != nil {
		return nil, errWedged
	}
	plain, err := created.Decrypt(message.Body, message.Type)
	if err != nil {
		return nil, errWedged // The one-time key stays: a forged message must not use it up.
	}
	return plain, errors.Join(keys.RemoveOneTimeKeys(created), saveAccount(tx, keys), addSession(tx, peer, created))
}

// authentic reports whether a payload says that it is from the pinned device, and for this one.
func (c *Channel) authentic(p payload, from Pin) bool {
	return p.Sender == from.User && p.Keys.Ed25519 == from.Key && (p.SenderDevice == "" || p.SenderDevice == from.Device) &&
		p.Recipient == c.Device.User && p.RecipientKeys.Ed25519 == c.Device.Key
}

var encryptedType = event.ToDeviceEncrypted.Type
