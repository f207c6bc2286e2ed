package mindroom

import (
	"context"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// dispatch hands a journaled job to the engine, and answers it when it has ended.
func (d *Door) dispatch(j *job) {
	began := time.Now()
	reported := d.engine.Submit(d.ctx, j.run)
	d.replies.Go(func() {
		report := <-reported
		var reply response
		switch report.Steps[0].Status {
		case action.Completed:
			ctx, cancel := context.WithDeadline(d.ctx, j.run.Deadline)
			defer cancel()
			reply = j.render(report, func(data []byte, mimeType string) (*matrix.Media, error) {
				return d.channel.Upload(ctx, j.from, data, mimeType)
			})
		case action.Unknown:
			reply = j.unknown(report.Steps[0].Err.Message)
		default:
			reply = j.failure(report.Steps[0].Err)
		}
		d.complete(j, reply.withMetrics(time.Since(began)))
	})
}

// complete records a job's reply and queues it, together.
func (d *Door) complete(j *job, reply response) {
	encoded := reply.encode()
	d.store(func(tx *journal.Tx) error {
		if err := tx.CompleteCommand(j.run.Command, encoded); err != nil {
			return err
		}
		return d.channel.Queue(tx, j.from, responseType, encoded)
	})
}

// storeRetry is the wait before a reply that could not be stored, as on a full disk, is tried again.
const storeRetry = time.Second

func (d *Door) store(write func(*journal.Tx) error) {
	for attempt := 0; ; attempt++ {
		err := d.db.Write(write)
		if err == nil {
			return
		}
		if attempt == 0 {
			d.log.Error("Could not store a reply", "cause", err)
		}
		select {
		case <-time.After(storeRetry):
		case <-d.ctx.Done():
			return
		}
	}
}

// resume deals with what the last run left: it runs queued commands that may still run, and
// answers for started ones without starting them again.
func (d *Door) resume() {
	var unfinished []journal.Command
	err := d.db.Read(func(tx *journal.Tx) (err error) {
		unfinished, err = tx.UnfinishedCommands(originPrefix)
		return err
	})
	if err != nil {
		d.log.Error("Could not read the journal", "cause", err)
	}
	pins := d.channel.Pins()
	for _, entry := range unfinished {
		c, _ := parseCommand(entry.Body) // It was parsed before it was stored.
		var from matrix.Pin              // Stays empty, so that nothing is sent or run, if the controller is gone.
		if index := slices.IndexFunc(pins, func(pin matrix.Pin) bool { return origin(pin) == entry.Origin }); index >= 0 {
			from = pins[index]
		}
		j := newJob(from, c)
		j.run.Command = entry.ID
		refusal := d.check(j)
		switch {
		case entry.State == journal.Started && j.step().Kind != action.Read:
			d.engine.RecordInterrupted(j.run)
			d.complete(j, j.unknown("Deskbridge ended while it was doing this, and has not done it again. Observe before you go on."))
		case entry.State == journal.Started:
			d.complete(j, j.failure(action.Errorf(action.Interrupted, "Deskbridge ended while it was reading. Ask again.")))
		case refusal != nil:
			d.engine.Record(j.run, refusal)
			d.complete(j, j.failure(refusal))
		default:
			d.dispatch(j)
		}
	}
}
