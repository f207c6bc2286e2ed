package cli

import (
	"io"
	"sync"
)

// maxHeld bounds what a heldWriter keeps back. The audit log has what is dropped.
const maxHeld = 64 << 10

// heldWriter can keep back what is written to it.
type heldWriter struct {
	to io.Writer

	mu      sync.Mutex
	holding bool
	held    []byte
}

func (w *heldWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.holding {
		return w.to.Write(line)
	}
	if len(w.held) < maxHeld {
		w.held = append(w.held, line...)
	}
	return len(line), nil
}

func (w *heldWriter) hold() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holding = true
}

func (w *heldWriter) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.to.Write(w.held) // There is nowhere to report a failure of the log.
	w.holding, w.held = false, nil
}
