package mindroom

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/crypto/attachment"
	"maunium.net/go/mautrix/id"

	"deskbridge/backend/action"
	"deskbridge/backend/matrix"
)

func TestOutputAlwaysFitsAndIsExactlyItsRange(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	alphabet := []rune("a\"\n\x01\x7f<é\u2028界🌍")
	stream := func(running bool) action.Stream {
		text := make([]rune, []int{0, 50, 5000, 9000, 50_000}[random.IntN(5)])
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return action.Stream{Text: []byte(string(text)), Start: random.IntN(1e7), Newest: running && random.IntN(2) == 0}
	}
	upload := func(data []byte, mimeType string) (*matrix.Media, error) {
		file := attachment.NewEncryptedFile()
		file.EncryptInPlace(nil)
		return &matrix.Media{EncryptedFile: *file, URL: id.ContentURIString(strings.Repeat("u", 200)), MimeType: mimeType, Size: len(data)}, nil
	}
	j := &job{command: command{ids: ids{strings.Repeat("界", 128), strings.Repeat("s", 128)}}}
	for range 100 {
		running, forgotten := random.IntN(2) == 0, false
		out := action.Output{State: action.Finished, Stdout: stream(running), Stderr: new(stream(running)), Forget: func() { forgotten = true }}
		if running {
			out.State = action.Running
		}
		reply := j.output(out, upload)
		require.GreaterOrEqual(t, reply.room(), 0)
		require.Equal(t, !running, forgotten)
		for _, s := range []wireStream{{out.Stdout, "output", "next_offset"}, {*out.Stderr, "stderr", "stderr_next_offset"}} {
			want := s.Text[reply.Result[s.name+"_start"].(int)-s.Start : reply.Result[s.nextOffset].(int)-s.Start]
			require.True(t, utf8.Valid(want) && (running || len(want) == len(s.Text)))
			if media := reply.Result[s.name+"_attachment"].(*matrix.Media); media != nil {
				require.Len(t, want, media.Size)
				want = nil
			}
			require.Equal(t, string(want), reply.Result[s.name])
		}
	}
}
