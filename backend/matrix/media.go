package matrix

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"time"

	"maunium.net/go/mautrix"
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

// Download fetches and decrypts what a trusted device has uploaded, if that has at most limit bytes.
func (c *Channel) Download(ctx context.Context, media Media, limit int) ([]byte, error) {
	uri, err := media.URL.Parse()
	if err != nil || media.Size > limit {
		return nil, fmt.Errorf("the attachment has no address, or more than %d bytes", limit)
	}
	// Homeservers send downloads on to other hosts, which get neither the token nor a proxy's headers.
	following := *c.client.Client
	following.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if next.Header.Del("Authorization"); len(earlier) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, uploadLimit)
	defer cancel()
	var data []byte
	err = retry(ctx, func() error {
		_, response, err := c.client.MakeFullRequestWithResp(ctx, mautrix.FullRequest{
			Method: http.MethodGet, URL: c.client.BuildClientURL("v1", "media", "download", uri.Homeserver, uri.FileID), Client: &following, DontReadResponse: true,
		})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		data, err = io.ReadAll(io.LimitReader(response.Body, int64(media.Size)))
		return err
	})
	if err != nil {
		return nil, describe(c.Device.Homeserver, err)
	}
	return data, media.DecryptInPlace(data)
}

const maxRedirects = 3
