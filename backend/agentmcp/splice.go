package agentmcp

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"
)

// splicer puts pictures and long texts into messages as they are written. The SDK reads each message three times
// while it encodes it, which for a picture takes longer than capturing it; so it gets a stand-in.
type splicer struct {
	io.WriteCloser
	held sync.Map // What each stand-in is to be replaced with.
}

const (
	standInSize = 24 // A multiple of three, so that its Base64 has no padding.
	// holdLimit frees what is held for a reply that is never written.
	holdLimit = time.Minute
)

// standIn returns what to give the SDK in place of a picture. A nil splicer returns the picture.
func (s *splicer) standIn(picture []byte) []byte {
	if s == nil {
		return picture
	}
	standIn := make([]byte, standInSize)
	_, _ = rand.Read(standIn) // It never fails.
	s.hold(base64.StdEncoding.EncodeToString(standIn), base64.StdEncoding.AppendEncode(nil, picture))
	return standIn
}

// standInText does the same for a text that is long enough to gain by it.
func (s *splicer) standInText(text string) string {
	const long = 4 << 10
	if s == nil || len(text) < long {
		return text
	}
	standIn := rand.Text()
	quoted, _ := json.Marshal(text) // A string always can be.
	s.hold(standIn, quoted[1:len(quoted)-1])
	return standIn
}

func (s *splicer) hold(standIn string, encoded []byte) {
	s.held.Store(standIn, encoded)
	time.AfterFunc(holdLimit, func() { s.held.Delete(standIn) })
}

// Write takes one whole message.
func (s *splicer) Write(message []byte) (int, error) {
	whole := message
	for key, held := range s.held.Range {
		standIn, _ := key.(string)
		encoded, _ := held.([]byte)
		if before, after, found := bytes.Cut(whole, []byte(standIn)); found {
			s.held.Delete(key)
			whole = slices.Concat(before, encoded, after)
		}
	}
	_, err := s.WriteCloser.Write(whole)
	return len(message), err
}
