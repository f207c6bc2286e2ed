package action

import (
	"context"
	"errors"
	"fmt"

	"deskbridge/platform"
)

// Code names a kind of failure. Codes are stable; messages are not.
type Code string

// The codes.
const (
	Invalid       Code = "invalid_parameters"
	UnknownCaller Code = "unknown_caller"
	Expired       Code = "expired"
	Replayed      Code = "replayed"
	NotGranted    Code = "not_granted"
	NoLease       Code = "no_lease"
	NotApproved   Code = "not_approved"
	CornerStop    Code = "emergency_stop"
	Stopped       Code = "stopped"
	Protected     Code = "protected"
	Stale         Code = "stale_state"
	Interrupted   Code = "interrupted"
	TimedOut      Code = "timed_out"
	Cancelled     Code = "cancelled"
	Ambiguous     Code = "ambiguous"
	QueueFull     Code = "queue_full"
	ServerStopped Code = "server_stopped"
	NotFound      Code = "not_found"
	Unreadable    Code = "unreadable"
	Busy          Code = "busy"
	Unavailable   Code = "unavailable"
	Internal      Code = "internal"
)

// Error is a refusal or failure, with a sentence that tells a model or a person what to do next.
type Error struct {
	Code    Code
	Message string
	Partial bool // Some of the effect may have happened.
}

// Errorf returns an *Error.
func Errorf(code Code, format string, arguments ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, arguments...)}
}

func (e *Error) Error() string { return e.Message }

// Retryable reports whether observing again and repeating the action may succeed, with nothing
// changed by the person.
func (e *Error) Retryable() bool {
	return !e.Partial && (e.Code == Stale || e.Code == Busy || e.Code == QueueFull || e.Code == Interrupted || e.Code == TimedOut)
}

// AsError gives any error a code.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, platform.ErrSecureDesktop) {
		return &Error{Code: Protected, Message: "Windows is showing its secure desktop, as for an administrator prompt. Only the person can answer it."}
	}
	if refusal, ok := errors.AsType[platform.Refusal](err); ok {
		return &Error{Code: map[bool]Code{true: Protected, false: Unavailable}[refusal == platform.ErrOwnWindow], Message: string(refusal)}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Error{Code: TimedOut, Message: "The action ran out of time."}
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Code: Cancelled, Message: "The caller cancelled the run."}
	}
	return &Error{Code: Internal, Message: fmt.Sprintf("Deskbridge could not do this: %v.", err)}
}

// Partly marks err as having come after some effect, which progress describes.
func Partly(err error, progress string) error {
	cause := AsError(err)
	return &Error{Code: cause.Code, Message: cause.Message + " " + progress, Partial: true}
}
