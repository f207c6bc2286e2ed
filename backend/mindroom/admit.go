package mindroom

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// job is a command with its sender and, once translated, its run.
type job struct {
	command
	from   matrix.Pin
	run    engine.Run
	render renderer
}

func newJob(from matrix.Pin, c command) *job {
	name := from.User.String()
	if c.Agent != "" {
		name = CallerName(c.Requester, c.Agent)
	}
	return &job{command: c, from: from, run: engine.Run{
		Caller: CallerID(from, c.Requester, c.Agent), CallerName: name, Door: doorName,
		ID: c.RequestID, Session: c.SessionID, Deadline: c.deadline(),
	}}
}

func (j *job) do(step action.Step) { j.run.Steps = []action.Step{step} }

// step returns the run's one step, which is empty until the job has been translated.
func (j *job) step() action.Step {
	if len(j.run.Steps) == 0 {
		return action.Step{}
	}
	return j.run.Steps[0]
}

// admit decides, in the transaction that decrypted it, whether a command is answered from the
// journal, refused, or stored and run.
func (d *Door) admit(tx *journal.Tx, message matrix.Message) error {
	c, err := parseCommand(message.Content)
	j := newJob(message.From, c)
	if err != nil {
		return d.refuse(tx, j, err)
	}
	digest := c.digest()
	earlier, repeated, err := tx.FindCommand(origin(j.from), c.RequestID)
	switch {
	case err != nil:
		return err
	case repeated && !bytes.Equal(earlier.Digest, digest):
		return d.refuse(tx, j, action.Errorf(action.Replayed, "This request_id was used before for a different command."))
	case repeated && earlier.State == journal.Completed:
		return d.channel.Queue(tx, j.from, responseType, earlier.Body)
	case repeated:
		return nil // Its one answer is on the way.
	}

	if err := d.check(j); err != nil {
		return d.refuse(tx, j, err)
	}
	mark, err := tx.SequenceMark(origin(j.from), c.SessionID)
	if err != nil {
		return err
	}
	if c.Sequence <= mark {
		return d.refuse(tx, j, action.Errorf(action.Replayed, "The command came out of order: its session has already passed that sequence number."))
	}
	if asked, ok := j.step().Params.(action.Request); ok {
		return d.answerRequestStatus(tx, j, asked.ID)
	}
	j.run.Command, err = tx.AddCommand(journal.Command{
		Origin: origin(j.from), RequestID: c.RequestID, Caller: string(j.run.Caller), Digest: digest, Body: message.Content,
	})
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { d.dispatch(j) })
	return tx.SetSequenceMark(origin(j.from), c.SessionID, c.Sequence)
}

// check translates a job, and returns why it may not run now.
func (d *Door) check(j *job) error {
	if d.engine == nil {
		return action.Errorf(action.Stopped, "Deskbridge is being set up and has not been started. The command was not run.")
	}
	translated := translate(j) // First, so that the audit log can name the action.
	if err := cmp.Or(j.checkTime(time.Now()), d.engine.Knows(j.run.Caller), translated); err != nil {
		return err
	}
	return d.engine.Admit(j.run)
}

func (d *Door) refuse(tx *journal.Tx, j *job, why error) error {
	if d.engine != nil {
		tx.AfterCommit(func() { d.engine.Record(j.run, why) })
	}
	if j.RequestID == "" {
		return nil
	}
	return d.channel.Queue(tx, j.from, responseType, j.failure(why).encode())
}

func (d *Door) answerRequestStatus(tx *journal.Tx, j *job, requestID string) error {
	earlier, found, err := tx.FindCommand(origin(j.from), requestID)
	if err != nil {
		return err
	}
	answer := fields{"request_id": requestID}
	switch {
	case !found || earlier.Caller != string(j.run.Caller):
		answer["state"] = "not_found"
	case earlier.State == journal.Queued:
		answer["state"] = "queued"
	case earlier.State == journal.Started:
		answer["state"] = "running"
	case outcomeIsUnknown(earlier.Body):
		answer["state"], answer["response"] = "unknown", json.RawMessage(earlier.Body)
	default:
		answer["state"], answer["response"] = "completed", json.RawMessage(earlier.Body)
	}
	tx.AfterCommit(func() {
		d.engine.Record(j.run, nil)
		d.replies.Go(func() {
			// A cloud that asks about a command we have answered may be unable to read us. It
			// would wait an hour before starting a new session itself.
			if answer["response"] != nil {
				d.channel.Renew(d.ctx, j.from)
			}
			d.store(func(tx *journal.Tx) error {
				return d.channel.Queue(tx, j.from, responseType, j.success(answer).encode())
			})
		})
	})
	return nil
}
