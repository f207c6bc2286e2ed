package agentmcp

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"io"
	"sync"
	"time"
)

// splicer puts pictures into messages as they are written. The SDK reads each message three times
// while it encodes it, which for a picture takes longer than capturing it; so it gets a stand-in.
type splicer struct {
	io.WriteCloser
	held sync.Map // Pictures, by their stand-ins in Base64.
}

const (
	standInSize = 24 // A multiple of three, so that its Base64 has no padding.
	// holdLimit frees the picture of a reply that is never written.
	holdLimit = time.Minute
)

// standIn returns what to give the SDK in place of a picture. A nil splicer returns the picture.
func (s *splicer) standIn(picture []byte) []byte {
	if s == nil {
		return picture
	}
	standIn := make([]byte, standInSize)
	_, _ = rand.Read(standIn) // It never fails.
	key := base64.StdEncoding.EncodeToString(standIn)
	s.held.Store(key, picture)
	time.AfterFunc(holdLimit, func() { s.held.Delete(key) })
	return standIn
}

// Write takes one whole message.
func (s *splicer) Write(message []byte) (int, error) {
	whole := message
	for key, held := range s.held.Range {
		standIn, _ := key.(string)
		picture, _ := held.([]byte)
		if before, after, found := bytes.Cut(whole, []byte(standIn)); found {
			s.held.Delete(key)
			room := make([]byte, 0, len(whole)+base64.StdEncoding.EncodedLen(len(picture)))
			whole = append(base64.StdEncoding.AppendEncode(append(room, before...), picture), after...)
		}
	}
	_, err := s.WriteCloser.Write(whole)
	return len(message), err
}
