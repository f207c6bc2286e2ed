package peers

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	laptop = Computer{Name: "laptop", Key: "laptop's key"}
	mini   = Computer{Name: "mini", Key: "mini's key"}
	middle = Computer{Name: "middle", Key: "another key"}
)

// desk is mini's side of a pairing.
type desk struct {
	*Invitation
	refuses  bool
	outcomes chan any // Each computer that the person is asked about, and each failure.
}

func newDesk() *desk {
	d := &desk{outcomes: make(chan any, 8)}
	d.Invitation = Invite(func(_ context.Context, c Computer) error {
		d.outcomes <- c
		return map[bool]error{true: errors.New("no")}[d.refuses]
	}, func(err error) { d.outcomes <- err })
	return d
}

// join has the laptop pair, while mini sees the key of asSeen and the laptop that of answering.
func (d *desk) join(code string, asSeen, answering Computer) (Computer, error) {
	exchange := func(ctx context.Context, step Step) (Step, Computer, error) {
		return d.Answer(ctx, mini, asSeen, step), answering, nil
	}
	return Join(context.Background(), exchange, laptop, code, func(Computer) {})
}

func TestRightCodePairsOnce(t *testing.T) {
	d := newDesk()
	paired, err := d.join(d.Code, laptop, mini)
	require.NoError(t, err)
	assert.Equal(t, []any{mini, laptop}, []any{paired, <-d.outcomes})
	_, err = d.join(d.Code, laptop, mini)
	assert.ErrorIs(t, err, ErrNotInvited)

	d = newDesk()
	d.refuses = true
	_, err = d.join(d.Code, laptop, mini)
	assert.ErrorIs(t, err, ErrDeclined)
}

func TestWrongCodeOrAKeyInTheMiddleUsesUpTheCode(t *testing.T) {
	for name, attempt := range map[string]func(*desk) (Computer, error){
		"a wrong code":            func(d *desk) (Computer, error) { return d.join(d.Code+"0", laptop, mini) },
		"the joiner's key":        func(d *desk) (Computer, error) { return d.join(d.Code, middle, mini) },
		"the inviter's key":       func(d *desk) (Computer, error) { return d.join(d.Code, laptop, middle) },
		"both keys, as a proxy's": func(d *desk) (Computer, error) { return d.join(d.Code, middle, middle) },
	} {
		d := newDesk()
		_, err := attempt(d)
		assert.ErrorIs(t, err, ErrWrongCode, name)
		assert.Equal(t, ErrWrongCode, <-d.outcomes, name)
		_, err = d.join(d.Code, laptop, mini)
		assert.ErrorIs(t, err, ErrNotInvited, name)
		assert.Empty(t, d.outcomes, name)
	}
}

func TestGuessThatIsNeverProvedEndsTheInvitation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		guess, err := start("000000", joining, laptop, mini)
		require.NoError(t, err)
		answer := d.Answer(t.Context(), mini, laptop, Step{Step: share, Name: laptop.Name, Share: guess.Bytes()})
		require.False(t, answer.Refused)
		assert.True(t, d.Answer(t.Context(), mini, middle, Step{Step: prove, Proof: answer.Proof}).Refused)
		time.Sleep(proofLimit)
		assert.Equal(t, ErrWrongCode, <-d.outcomes)
	})
}

func TestCodesAndNamesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, typed := range []string{"012345", " 012 345\r\n", "\ufeff012-345", "012\u00a0345", "012–345"} {
		code, err := ParseCode(typed)
		assert.Equal(t, "012345", code, err)
	}
	for _, typed := range []string{"", "12345", "1234567", "12345a"} {
		_, err := ParseCode(typed)
		assert.Error(t, err, typed)
	}
	for given, want := range map[string]string{"Ada's MacBook.local": "Ada-s-MacBook", "LOCAL": "computer", "\x1b[2J": "2J", "日本": "computer", "id:1": "id-1"} {
		assert.Equal(t, want, CleanName(given))
	}
	cutAtADash := CleanName(strings.Repeat("a", maxName-1) + "-b")
	assert.Equal(t, cutAtADash, CleanName(cutAtADash), "both ends of a pairing must come to one name")
}

func FuzzInvitation(f *testing.F) {
	own, _ := start("123456", joining, laptop, mini)
	f.Add(own.Bytes(), []byte("proof"), "laptop")
	f.Add([]byte(`{"Role":0,"Xᵤ":0,"Xᵥ":0}`), []byte{}, "")
	f.Add([]byte(`null`), []byte(nil), "local")
	f.Fuzz(func(t *testing.T, theirs, proof []byte, name string) {
		d := newDesk()
		answer := d.Answer(t.Context(), mini, laptop, Step{Step: share, Name: name, Share: theirs})
		_, err := json.Marshal(answer)
		require.NoError(t, err)
		require.True(t, d.Answer(t.Context(), mini, laptop, Step{Step: prove, Name: name, Proof: proof}).Refused)
		require.Equal(t, ErrWrongCode, <-d.outcomes)
		require.Regexp(t, `^[\w-]{1,32}$`, CleanName(name))
	})
}
