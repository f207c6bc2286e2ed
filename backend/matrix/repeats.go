package matrix

import (
	"crypto/sha256"
	"errors"

	"deskbridge/backend/journal"
)

// maxHeard is how many messages are known again. A homeserver repeats only what it has not seen acknowledged.
const maxHeard = 1024

var errRepeated = errors.New("the message has been decrypted before")

func (m ciphertext) digest() []byte {
	sum := sha256.Sum256([]byte(m.Body))
	return sum[:]
}

func noteHeard(tx *journal.Tx, message ciphertext) error {
	if err := tx.Exec("INSERT INTO matrix_heard (digest) VALUES (?)", message.digest()); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM matrix_heard WHERE id <= last_insert_rowid() - ?", maxHeard)
}

// whyUnreadable returns errRepeated or errWedged. Olm reads a message only once, so it cannot tell them apart.
func whyUnreadable(tx *journal.Tx, message ciphertext) error {
	var heard bool
	if err := tx.Get("SELECT EXISTS (SELECT 1 FROM matrix_heard WHERE digest = ?)", message.digest()).Scan(&heard); err != nil {
		return err
	}
	if heard {
		return errRepeated
	}
	return errWedged
}
