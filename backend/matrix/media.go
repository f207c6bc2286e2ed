package matrix

import (
	"bytes"
	"context"
	"crypto/sha256"
	"time"

	"maunium.net/go/mautrix/crypto/attachment"
	"maunium.net/go/mautrix/id"
)

// Media is an encrypted attachment, with all that is needed to fetch and read it.
type Media struct {
	attachment.EncryptedFile
	URL      id.ContentURIString `json:"url"`
	MimeType string              `json:"mimetype"`
	Size     int                 `json:"size"`
}

// upload is the last attachment made for a device.
type upload struct {
	digest [sha256.Size]byte
	at     time.Time
	media  *Media
}

const (
	uploadLimit = 30 * time.Second
	// reuseLimit is well within the time for which homeservers keep media.
	reuseLimit = 5 * time.Minute
)

// Upload encrypts data and stores it on the homeserver, waiting out rate limits while ctx lasts.
// The same data twice in a row for one device is uploaded once.
func (c *Channel) Upload(ctx context.Context, to Pin, data []byte, mimeType string) (*Media, error) {
	digest := sha256.Sum256(data)
	c.mu.Lock()
	last := c.uploads[to]
	c.mu.Unlock()
	if last.digest == digest && last.media.MimeType == mimeType && time.Since(last.at) < reuseLimit {
		return last.media, nil
	}

	media := &Media{EncryptedFile: *attachment.NewEncryptedFile(), MimeType: mimeType, Size: len(data)}
	encrypted := bytes.Clone(data)
	media.EncryptInPlace(encrypted)
	ctx, cancel := context.WithTimeout(ctx, uploadLimit)
	defer cancel()
	err := retry(ctx, func() error {
		stored, err := c.client.UploadBytes(ctx, encrypted, "application/octet-stream")
		if err == nil {
			media.URL = stored.ContentURI.CUString()
		}
		return err
	})
	if err != nil {
		return nil, describe(c.Device.Homeserver, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.uploads[to] = upload{digest: digest, at: time.Now().Round(0), media: media}
	return media, nil
}
