package shell

import (
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"
)

// process is our end of one keeper.
type process struct {
	keeper         *os.Process
	orders         *os.File
	reports        *json.Decoder
	files          []*os.File // All our ends of its pipes.
	pid            int
	stdout, stderr capture
	reading        sync.WaitGroup
}

func newProcess() (*process, error) {
	var (
		readers, writers [4]*os.File // Orders, standard output, standard error, reports.
		err              error
	)
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			closeAll(append(readers[:i], writers[:i]...))
			return nil, err
		}
	}
	theirs := []*os.File{readers[0], writers[1], writers[2], writers[3]}
	defer closeAll(theirs)
	p := &process{orders: writers[0], reports: json.NewDecoder(readers[3]), files: []*os.File{writers[0], readers[1], readers[2], readers[3]}}
	if p.keeper, err = startKeeper(theirs); err != nil {
		closeAll(p.files)
		return nil, err
	}
	p.reading.Go(func() { p.stdout.fill(readers[1]) })
	p.reading.Go(func() { p.stderr.fill(readers[2]) })
	return p, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // A pipe has nothing to flush.
	}
}

// errKeeperGone means that the keeper did not take the job.
var errKeeperGone = errors.New("its keeper process has ended")

func (p *process) start(order job) error {
	if json.NewEncoder(p.orders).Encode(order) != nil {
		p.discard()
		return errKeeperGone
	}
	// With no report the command may have started, and so it counts as started and killed.
	var started report
	if p.reports.Decode(&started) == nil && started.Failure != "" {
		p.discard()
		return errors.New(started.Failure)
	}
	p.pid = started.PID
	return nil
}

func (p *process) signal(force bool) {
	_ = json.NewEncoder(p.orders).Encode(signal{Force: force}) // It fails once the command has ended.
}

// abandon kills the command in the way that our own death would.
func (p *process) abandon() { _ = p.orders.Close() }

// drainLimit bounds the wait for a pipe that a process beyond our reach still holds.
const drainLimit = time.Second

// wait returns the exit code once all output has been read.
func (p *process) wait() int {
	var ended report
	if p.reports.Decode(&ended) != nil { // Something killed the keeper.
		ended.ExitCode = killOrphan(p.pid)
	}
	p.discard()
	return ended.ExitCode
}

func (p *process) discard() {
	p.abandon()
	cutOff := time.AfterFunc(drainLimit, func() { closeAll(p.files) })
	p.reading.Wait()
	cutOff.Stop()
	closeAll(p.files)
	go p.keeper.Wait() //nolint:errcheck // Its reports have said all.
}

// keepers has one keeper waiting, since starting the program takes longer than a short command.
type keepers struct {
	mu     sync.Mutex
	spare  *process
	closed bool
}

// restockDelay keeps the start of the next keeper from competing with a short command and its reply.
const restockDelay = 50 * time.Millisecond

func (k *keepers) start(order job) (*process, error) {
	k.mu.Lock()
	p := k.spare
	k.spare = nil
	k.mu.Unlock()
	time.AfterFunc(restockDelay, k.prepare)
	if p != nil {
		if err := p.start(order); !errors.Is(err, errKeeperGone) {
			return p, err
		}
	}
	p, err := newProcess()
	if err != nil {
		return nil, err
	}
	return p, p.start(order)
}

func (k *keepers) prepare() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.spare == nil && !k.closed {
		k.spare, _ = newProcess() // A failure is met again, and reported, by the next command.
	}
}

func (k *keepers) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed = true; k.spare != nil {
		k.spare.discard()
		k.spare = nil
	}
}
