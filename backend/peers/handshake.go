package peers

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"deskbridge/backend/matrix"

	"github.com/schollz/pake/v3"
)

// Step is one message of a pairing, and its answer has the same name. The computer that wants to
// use the other knocks, sends its share of the PAKE, and proves the key that came of it.
type Step struct {
	Step    string     `json:"step"`
	Name    string     `json:"name"`            // The sender's.
	Matrix  matrix.Pin `json:"matrix,omitzero"` // Over Matrix, the sender's device.
	Share   []byte     `json:"share,omitempty"`
	Proof   []byte     `json:"proof,omitempty"`
	Refused bool       `json:"refused,omitempty"`
}

const (
	knock = "knock"
	share = "share"
	prove = "prove"
)

// The roles of the PAKE.
const (
	joining = iota
	inviting
)

// start begins a PAKE whose key is bound to both computers' keys and names.
func start(code string, role int, joiner, inviter Computer) (*pake.Pake, error) {
	identify := func(c Computer) []byte {
		encoded, _ := json.Marshal([]any{"deskbridge pairing 1", c.Name, c.Key, c.Matrix})
		return encoded
	}
	return pake.InitCurveWithIdentities([]byte(code), role, "p256", identify(joiner), identify(inviter))
}

// agree takes the other's share. A wrong code gives no error here, only a key whose proofs differ.
func agree(own *pake.Pake, other []byte) (sessionKey, error) {
	if err := own.Update(other); err != nil {
		return nil, err
	}
	return own.SessionKey()
}

type sessionKey []byte

// What is proved with it.
const (
	byInviter = "inviter"
	byJoiner  = "joiner"
	accepted  = "accepted"
)

func (k sessionKey) proof(of string) []byte {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(of))
	return mac.Sum(nil)
}

func (k sessionKey) proves(of string, proof []byte) bool {
	return len(k) > 0 && hmac.Equal(k.proof(of), proof)
}

// Why a pairing fails.
var (
	ErrWrongCode  = errors.New("the code was wrong, and each code gets one attempt; show a new one and try again")
	ErrNotInvited = errors.New("that computer is not showing a pairing code; show one there, in Computers or with deskbridge peer pair")
	ErrDeclined   = errors.New("the pairing was not confirmed at the other computer")
)

var sixDigits = regexp.MustCompile(`^[0-9]{6}$`)

// ParseCode reads a code as a person types it.
func ParseCode(typed string) (string, error) {
	code := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return r
	}, typed)
	if !sixDigits.MatchString(code) {
		return "", errors.New("the code has six digits")
	}
	return code, nil
}

// Exchange sends a step. It returns the answer, and the computer that gave it, whose key is the same each time.
type Exchange func(context.Context, Step) (Step, Computer, error)

// Join pairs with the computer that shows the code. It calls waiting once only the person there is left to agree.
func Join(ctx context.Context, exchange Exchange, self Computer, code string, waiting func(Computer)) (Computer, error) {
	send := func(step Step) (Step, Computer, error) {
		step.Name, step.Matrix = self.Name, self.Matrix
		answer, other, err := exchange(ctx, step)
		if other.Name = CleanName(answer.Name); err == nil && answer.Refused {
			err = map[bool]error{true: ErrDeclined, false: ErrNotInvited}[step.Step == prove]
		}
		return answer, other, err
	}
	_, other, err := send(Step{Step: knock})
	if err != nil {
		return Computer{}, err
	}
	if other.Key == self.Key {
		return Computer{}, errors.New("that is this computer")
	}
	own, err := start(code, joining, self, other)
	if err != nil {
		return Computer{}, err
	}
	answer, _, err := send(Step{Step: share, Share: own.Bytes()})
	if err != nil {
		return Computer{}, err
	}
	key, _ := agree(own, answer.Share)
	if !key.proves(byInviter, answer.Proof) {
		_, _, _ = send(Step{Step: prove}) // So that the other screen says so too.
		return Computer{}, ErrWrongCode
	}
	waiting(other)
	if answer, _, err = send(Step{Step: prove, Proof: key.proof(byJoiner)}); err == nil && !key.proves(accepted, answer.Proof) {
		err = ErrDeclined
	}
	return other, err
}
