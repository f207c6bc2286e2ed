package platform

import "slices"

// Limits says what a desktop does not let Deskbridge do. Each field is empty, or a sentence for the
// person and the agent. A driver answers the calls that a limit rules out with a [Refusal].
type Limits struct {
	// SingleApps: it cannot be told which pixels are an app's, or where a click would go. So there is
	// no CaptureWindow, and WindowAt is only a hint.
	SingleApps string
	// Places: windows are listed only as their programs describe them, all at the origin and in no
	// order. They cannot be raised or arranged, and one that has the focus may be missing.
	Places string

	Typing    string // CheckText refuses some characters.
	Clipboard string
	Corner    string
	StopKeys  string
	Person    string // Some of the person's input goes unnoticed, or is noticed late.

	// Sharing: the person has not allowed capture or input in the system's own dialog. Only this one changes.
	Sharing string
}

// Lasting returns the sentences of the limits that are the desktop's own.
func (l Limits) Lasting() []string {
	all := []string{l.SingleApps, l.Places, l.Typing, l.Clipboard, l.Corner, l.StopKeys, l.Person}
	return slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" })
}

// All returns those, after what is wrong with sharing.
func (l Limits) All() []string {
	if l.Sharing == "" {
		return l.Lasting()
	}
	return append([]string{l.Sharing}, l.Lasting()...)
}

// Limited is implemented by a [Desktop] that has limits.
type Limited interface {
	// Limits asks no other program.
	Limits() Limits

	// CheckText returns a [Refusal] if Type could not send all of the text exactly.
	CheckText(text []rune) error
}

// Limits returns the desktop's limits, if it has any.
func (s Session) Limits() Limits {
	if limited, ok := s.Desktop.(Limited); ok {
		return limited.Limits()
	}
	return Limits{}
}

// CheckText is that of [Limited], and nil for a desktop that can type anything.
func (s Session) CheckText(text []rune) error {
	if limited, ok := s.Desktop.(Limited); ok {
		return limited.CheckText(text)
	}
	return nil
}

// Refusal is a sentence that says why a driver did nothing. It counts as [ErrMissing].
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Unwrap returns ErrMissing.
func (Refusal) Unwrap() error { return ErrMissing }

// ErrOwnWindow is returned by a driver that learns only as it sends where input would go.
const ErrOwnWindow Refusal = "That input would reach Deskbridge's own window, which only the person may use."

// Sharing is how a system's own dialog for capture and input is followed. The functions may be nil.
type Sharing struct {
	Token   string             // With which an earlier answer may be restored, and no dialog shown.
	Keep    func(token string) // Given the token for the next time, or "" if there is none.
	Changed func()             // Limits.Sharing is different now.
	Ended   func()             // It was shared, and the person or the system has ended that.
}

// SharingRequirement names the [Requirement] that such a dialog meets.
const SharingRequirement = "Sharing"
