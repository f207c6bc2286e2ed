package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"deskbridge/backend/visible"

	"golang.org/x/term"
)

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// await runs a read of the terminal, which cannot be cancelled, and gives up on it when ctx ends.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

const passwordVariable = "MINDROOM_DESKTOP_MATRIX_PASSWORD"

// askPassword takes the password from the environment, or else from the terminal. It uses the
// controlling terminal when standard input carried the pasted reply.
func askPassword(ctx context.Context, user, homeserver string) (string, error) {
	if password := os.Getenv(passwordVariable); password != "" {
		return password, nil
	}
	terminal := os.Stdin
	if !interactive() {
		var err error
		if terminal, err = os.Open("/dev/tty"); err != nil {
			return "", fmt.Errorf("there is no terminal to ask for the password in; set %s", passwordVariable)
		}
		defer terminal.Close()
	}
	descriptor := int(terminal.Fd())
	state, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	defer term.Restore(descriptor, state) //nolint:errcheck // Echo must come back after Ctrl+C too.
	fmt.Fprint(os.Stderr, visible.Escape(fmt.Sprintf("Password for %s on %s: ", user, homeserver)))
	defer fmt.Fprintln(os.Stderr)
	password, err := await(ctx, func() ([]byte, error) { return term.ReadPassword(descriptor) })
	return string(password), err
}

func askLine(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	line, err := await(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSpace(line), err
}
