package matrix

import (
	"context"
	"errors"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/canonicaljson"
	"maunium.net/go/mautrix/crypto/goolm/account"
	"maunium.net/go/mautrix/crypto/signatures"
	"maunium.net/go/mautrix/id"
)

// The homeserver's stock of our one-time keys is filled to keyStock once it is down to half.
const keyStock = 50

func loadAccount(tx *journal.Tx) (*account.Account, error) {
	pickle, err := unseal(tx, tx.Get("SELECT account FROM matrix_device"))
	if err != nil {
		return nil, err
	}
	keys := &account.Account{}
	return keys, keys.UnpickleLibOlm(pickle)
}

func saveAccount(tx *journal.Tx, keys *account.Account) error {
	return tx.Exec("UPDATE matrix_device SET account = ?", tx.Cipher().Seal(keys.PickleLibOlm()))
}

// Publish uploads the device's keys, unless that has been done. Others cannot reach it before.
func (c *Channel) Publish(ctx context.Context) error {
	return c.explain(c.publish(ctx))
}

func (c *Channel) publish(ctx context.Context) error {
	var published bool
	err := c.db.Read(func(tx *journal.Tx) error { return tx.Get("SELECT published FROM matrix_device").Scan(&published) })
	if err != nil || published {
		return err
	}
	return c.refill(ctx, 0, true)
}

// restock asks for the count again before it acts: sync may leave it out, and surplus keys would
// push ones that are still on offer out of the account.
func (c *Channel) restock(ctx context.Context) error {
	stock, err := c.client.UploadKeys(ctx, &mautrix.ReqUploadKeys{})
	if err != nil || stock.OneTimeKeyCounts.SignedCurve25519 > keyStock/2 {
		return err
	}
	return c.refill(ctx, stock.OneTimeKeyCounts.SignedCurve25519, false)
}

// refill tops up the one-time keys. They are stored before they are uploaded, and marked after, so
// a crash in between only uploads the same keys again.
func (c *Channel) refill(ctx context.Context, onServer int, withDeviceKeys bool) error {
	var upload mautrix.ReqUploadKeys
	err := c.db.Write(func(tx *journal.Tx) error {
		keys, err := loadAccount(tx)
		if err != nil {
			return err
		}
		waiting, err := keys.OneTimeKeys()
		if err != nil {
			return err
		}
		if err := keys.GenOneTimeKeys(uint(max(0, keyStock-onServer-len(waiting)))); err != nil {
			return err
		}
		if upload.OneTimeKeys, err = c.signedOneTimeKeys(keys); err != nil {
			return err
		}
		if withDeviceKeys {
			if upload.DeviceKeys, err = c.signedDeviceKeys(keys); err != nil {
				return err
			}
		}
		return saveAccount(tx, keys)
	})
	if err != nil {
		return err
	}
	if _, err := c.client.UploadKeys(ctx, &upload); err != nil {
		return err
	}
	return c.db.Write(func(tx *journal.Tx) error {
		keys, err := loadAccount(tx)
		if err != nil {
			return err
		}
		keys.MarkKeysAsPublished()
		return errors.Join(saveAccount(tx, keys), tx.Exec("UPDATE matrix_device SET published = 1"))
	})
}

func (c *Channel) signedOneTimeKeys(keys *account.Account) (map[id.KeyID]mautrix.OneTimeKey, error) {
	waiting, err := keys.OneTimeKeys()
	if err != nil {
		return nil, err
	}
	signed := map[id.KeyID]mautrix.OneTimeKey{}
	for name, key := range waiting {
		signature, err := c.sign(keys, map[string]any{"key": key})
		if err != nil {
			return nil, err
		}
		signed[id.NewKeyID(id.KeyAlgorithmSignedCurve25519, name)] = mautrix.OneTimeKey{Key: key, IsSigned: true, Signatures: signature}
	}
	return signed, nil
}

func (c *Channel) signedDeviceKeys(keys *account.Account) (*mautrix.DeviceKeys, error) {
	signing, identity, err := keys.IdentityKeys()
	if err != nil {
		return nil, err
	}
	device := &mautrix.DeviceKeys{
		UserID: c.Device.User, DeviceID: c.Device.ID, Algorithms: []id.Algorithm{id.AlgorithmOlmV1, id.AlgorithmMegolmV1},
		Keys: mautrix.KeyMap{
			id.NewDeviceKeyID(id.KeyAlgorithmEd25519, c.Device.ID):    signing.String(),
			id.NewDeviceKeyID(id.KeyAlgorithmCurve25519, c.Device.ID): identity.String(),
		},
	}
	device.Signatures, err = c.sign(keys, map[string]any{
		"user_id": device.UserID, "device_id": device.DeviceID, "algorithms": device.Algorithms, "keys": device.Keys,
	})
	return device, err
}

func (c *Channel) sign(keys *account.Account, object map[string]any) (signatures.Signatures, error) {
	canonical, err := canonicaljson.Marshal(object)
	if err != nil {
		return nil, err
	}
	signature, err := keys.Sign(canonical)
	return signatures.NewSingleSignature(c.Device.User, id.KeyAlgorithmEd25519, c.Device.ID.String(), string(signature)), err
}
