package consent

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/e2e/soak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	cast       = []Caller{{ID: "cloud"}, {ID: "local", Asks: true}, {ID: "anyone", Asks: true, Anonymous: true}}
	grantParts = []string{"editor", "viewer", "folder", "shell", "clipboard", "browser"}
	chats      = []string{"", "one", "two"}
	everyKind  = []action.Step{
		action.SystemInfo.With(action.None{}), action.FileRoots.With(action.None{}), action.AppList.With(action.None{}),
		action.ScreenCapture.With(action.Capture{}).Aimed("viewer", ""), click, click.Aimed("viewer", ""), action.BrowserStart.With(action.None{}),
		action.AppClose.With(action.Named{}).Aimed("editor", ""), paste, action.SystemProcesses.With(action.None{}), command,
	}
)

// trial makes the same random moves on an authority and on the model.
type trial struct {
	model
	t         *testing.T
	random    *rand.Rand
	authority *Authority
	tickets   map[*modelRun]*Ticket
	cards     []*trialCard
	lives     map[CallerID]context.Context // Of the commands started since the caller's shell last ended.
	skew      atomic.Int64                 // Of the wall clock.
	moves     []string
	reached   map[string]int
}

type trialCard struct {
	*Approval
	run      *modelRun // Nil for a peer's.
	expiry   modelTerm
	hiddenAt time.Duration // When it was last known not to be on show.
	yes      bool          // The person's answer was taken, and Wait is to return nil.
	withdraw context.CancelFunc
	ended    chan error
}

func pick[T any](r *trial, among ...T) T { return among[r.random.IntN(len(among))] }

func (r *trial) must(holds bool, format string, arguments ...any) {
	if !holds {
		r.t.Fatalf("%s, after:\n%s", fmt.Sprintf(format, arguments...), strings.Join(r.moves, "\n"))
	}
}

func (r *trial) note(words ...any) {
	r.moves = append(r.moves, strings.TrimSpace(fmt.Sprintln(words...)))
}

func changeOf(part string, on bool) (change Change) {
	switch list := []string{part}; {
	case part == "shell":
		change.Shell = &on
	case part == "clipboard":
		change.Clipboard = &on
	case part == "browser":
		change.Browser = new(map[bool]string{true: "separate", false: "off"}[on])
	case part == "folder" && on:
		change.AddFolders = list
	case part == "folder":
		change.RemoveFolders = list
	case on:
		change.AddApps = list
	default:
		change.RemoveApps = list
	}
	return change
}

func (r *trial) admit(caller Caller) {
	r.callers[caller.ID] = &modelCaller{asks: caller.Asks, anonymous: caller.Anonymous, parts: map[string]bool{}, terms: map[string]modelTerm{}}
	for _, part := range grantParts {
		caller.Grant = changeOf(part, true).Apply(caller.Grant)
		r.give(caller.ID, part)
	}
	r.authority.Admit(caller)
}

// choose makes one of the person's choices about a caller.
func (r *trial) choose(caller Caller) {
	a, id, c, part := r.authority, caller.ID, r.callers[caller.ID], pick(r, grantParts...)
	move := pick(r, "give", "give", "give", "take", "narrow", "widen remotely", "lease", "lease", "auto", "revoke", "revoke shell", "dismiss")
	if r.note(move, id, part); c == nil {
		r.must(a.GrantLease(id, MinLease) != nil && a.AutoApprove(id, MinLease) != nil && a.Change(id, changeOf(part, true)) != nil, "a stranger got something")
		r.note("admit", id)
		r.admit(caller)
		return
	}
	switch move {
	case "give":
		r.must(a.Change(id, changeOf(part, true)) != nil == (c.anonymous && beyondAnonymous(part)), "the change was misjudged")
		r.give(id, part)
	case "take":
		require.NoError(r.t, a.Change(id, changeOf(part, false)))
		r.take(id, part)
	case "narrow":
		require.NoError(r.t, a.Narrow(id, changeOf(part, false)))
		r.take(id, part)
	case "widen remotely":
		require.NoError(r.t, a.Narrow(id, changeOf(part, true)))
	case "lease":
		length := pick(r, 0, MinLease, 15*time.Minute, MaxLease, MaxLease+1)
		r.note("for", length)
		r.must(a.GrantLease(id, length) == nil == r.lease(c, length), "the lease was misjudged")
	case "auto":
		length := pick(r, 0, MinLease, MaxLease+1, UntilStopped)
		r.note("for", length)
		r.must(a.AutoApprove(id, length) == nil == r.auto(c, length), "the auto-approval was misjudged")
	case "revoke":
		require.NoError(r.t, a.RevokeLease(id))
		r.endControl(id)
	case "revoke shell":
		require.NoError(r.t, a.RevokeShell(id))
		r.endShell(id)
		r.commandsEnd(id)
	case "dismiss":
		a.Dismiss(id)
		r.take(id, grantParts...)
		delete(r.callers, id)
	}
	if !c.parts["shell"] {
		r.commandsEnd(id)
	}
}

func (r *trial) commandsEnd(id CallerID) {
	if life := r.lives[id]; life != nil {
		r.must(life.Err() != nil, "a command of %s lives on", id)
		delete(r.lives, id)
	}
}

func (r *trial) lease(c *modelCaller, length time.Duration) bool {
	possible := length >= time.Minute && length <= time.Hour && !r.stopped && !r.corner && c.controllable()
	if possible {
		c.terms["lease"] = r.term(length, action.Low)
	}
	return possible
}

func (r *trial) auto(c *modelCaller, length time.Duration) bool {
	possible := (length >= time.Minute && length <= time.Hour || length == UntilStopped) && !r.stopped && c.parts["shell"]
	if possible {
		c.terms["auto"] = r.term(length, action.Low)
	}
	return possible
}

// happen does something that concerns all callers.
func (r *trial) happen() {
	a, move := r.authority, pick(r, "stop", "resume", "resume", "resume", "corner", "reset", "reset", "reset", "lock", "suspend", "set the clock back")
	switch r.note(move); move {
	case "stop":
		a.Stop()
		r.stopped = true
		r.forAll(r.endControl)
		r.forAll(r.endShell)
		r.forAll(r.commandsEnd)
		r.must(a.View().Waiting == 0, "a card outlived Stop")
	case "resume":
		a.Resume()
		r.stopped = false
	case "corner":
		if a.ReachCorner(); r.inControl() {
			r.corner = true
			r.forAll(r.endControl)
		}
	case "reset":
		a.ResetCorner()
		r.corner = false
	case "lock":
		a.LockScreen()
		r.forAll(r.endControl)
	case "suspend":
		r.wall += pick(r, time.Minute, 20*time.Minute, 8*time.Hour)
	case "set the clock back":
		r.wall -= pick(r, time.Minute, time.Hour)
	}
	r.skew.Store(int64(r.wall - r.monotonic))
}

func (r *trial) pass(length time.Duration) {
	r.note("wait", length)
	r.wall, r.monotonic = r.wall+length, r.monotonic+length
	time.Sleep(length)
}

// request starts a run as the engine does: it asks the person only when nothing else allows it.
func (r *trial) request(id CallerID) {
	run, steps := &modelRun{caller: id, conversation: pick(r, chats...)}, []action.Step{}
	for range 1 + r.random.IntN(2) {
		step := pick(r, everyKind[3:]...)
		steps, run.needs = append(steps, step), append(run.needs, step.Need())
	}
	r.note("request", id, run.conversation, run.needs)
	ticket := r.authority.Ticket(id, steps, run.conversation)
	basis, err := ticket.Assess()
	allowed := !slices.ContainsFunc(run.needs, func(need action.Need) bool { return !r.allows(run, need) })
	r.must(allowed == (err == nil && basis != MustAsk), "the run was assessed as %q, %v", basis, err)
	if err != nil {
		return
	}
	if r.runs, r.tickets[run] = append(r.runs, run), ticket; run.has(action.Critical) && r.lives[id] == nil {
		r.lives[id] = r.authority.CommandLife(id)
	}
	if r.reached[string(basis)]++; basis == MustAsk {
		if approval, err := ticket.Ask(steps, time.Hour); err == nil { // It may just have been rejected.
			r.await(approval, run)
		}
	}
}

func (r *trial) relay() {
	r.note("a peer's card")
	approval, err := r.authority.AskFor(Relayed{Left: time.Hour})
	if r.must(err != nil == r.stopped, "the peer's card gave %v", err); err == nil {
		r.await(approval, nil)
	}
}

func (r *trial) await(approval *Approval, run *modelRun) {
	ctx, withdraw := context.WithCancel(r.t.Context())
	card := &trialCard{Approval: approval, run: run, expiry: r.term(120*time.Second, action.Low), hiddenAt: r.monotonic, withdraw: withdraw, ended: make(chan error, 1)}
	r.cards = append(r.cards, card)
	go func() { card.ended <- approval.Wait(ctx) }()
}

// answer tries any reply on a card, on show or not.
func (r *trial) answer(card *trialCard) {
	answer := Answer{Approve: r.random.IntN(6) > 0, AlsoFor: pick(r, 0, 0, 0, 15*time.Minute, UntilStopped), Standing: r.random.IntN(2) == 0}
	r.note("answer", slices.Index(r.cards, card), answer)
	if r.authority.Answer(card.id, answer) != nil {
		return
	}
	r.must(card == r.cards[0] && r.monotonic-card.hiddenAt >= 700*time.Millisecond && !r.over(card.expiry), "an answer was taken out of its time")
	run := card.run
	if card.yes = run == nil || answer.Approve; run == nil {
		r.reached["relayed"]++
		return
	}
	if r.must(!run.void, "a void card was answered"); !answer.Approve {
		return
	}
	r.reached[string(ByApproval)]++
	switch c, shell := r.callers[run.caller], run.has(action.Critical); {
	case answer.Standing && !shell && run.conversation != "":
		c.terms[run.conversation] = r.term(30*time.Minute, map[bool]action.Risk{false: action.Medium, true: action.High}[run.has(action.High)])
	case answer.AlsoFor != 0 && shell:
		r.must(r.auto(c, answer.AlsoFor), "the card gave auto-approval")
	case answer.AlsoFor != 0:
		r.must(run.has(action.Medium) && r.lease(c, answer.AlsoFor), "the card gave a lease")
	}
	run.approved = true
}

func (r *trial) finish(run *modelRun) {
	r.note("finish", run.caller, run.needs)
	for _, card := range r.cards {
		if card.run == run {
			card.withdraw()
		}
	}
	synctest.Wait()
	r.tickets[run].Close()
	run.approved, run.void = false, true
}

func (r *trial) move() {
	switch n := r.random.IntN(20); {
	case n < 4:
		r.choose(pick(r, cast...))
	case n < 6:
		r.happen()
	case n < 9, n < 16 && len(r.cards) == 0:
		r.request(pick(r, cast...).ID)
	case n < 16:
		r.pass(pick(r, 0, 699*time.Millisecond, time.Second, time.Second))
		if r.compare(); len(r.cards) > 0 {
			r.answer(pick(r, r.cards[0], r.cards[0], pick(r, r.cards...)))
		}
	case n == 16 && len(r.runs) > 0:
		r.finish(pick(r, r.runs...))
	case n == 17 && len(r.cards) < 2:
		r.relay()
	default:
		r.pass(pick(r, time.Second, 10*time.Second, 10*time.Second, time.Minute, 14*time.Minute))
	}
}

// compare asks both about every step that any run, old or new, could take.
func (r *trial) compare() {
	synctest.Wait()
	r.settle()
	view := r.authority.View()
	r.cards = slices.DeleteFunc(r.cards, func(card *trialCard) bool {
		select {
		case err := <-card.ended:
			r.must(err == nil == card.yes, "a card ended with %v", err)
			return true
		default:
			if view.Card == nil || view.Card.ID != card.id {
				card.hiddenAt = r.monotonic
			}
			return false
		}
	})
	r.must(inputRefusal(r.authority) != nil == (len(r.cards) > 0), "input is open, or held, with %d cards", len(r.cards))
	check := func(run *modelRun, ticket *Ticket, need action.Need) {
		if err := ticket.Check(need); err == nil != r.allows(run, need) {
			r.must(false, "%+v of %+v gives %v", need, run, err)
		}
	}
	for _, run := range r.runs {
		for _, need := range run.needs {
			check(run, r.tickets[run], need)
		}
	}
	for _, caller := range cast {
		r.must(r.authority.CheckRelay(caller.ID) == nil == (r.callers[caller.ID] != nil && !r.stopped), "%s is misjudged for a peer", caller.ID)
		for _, chat := range chats {
			for _, step := range everyKind {
				check(&modelRun{caller: caller.ID, conversation: chat}, r.authority.Ticket(caller.ID, nil, chat), step.Need())
			}
		}
	}
}

func TestNoOrderOfEventsLetsAnActionRunWithoutItsAuthority(t *testing.T) {
	random, reached := soak.Random(t), map[string]int{}
	for range soak.Size(150, 10_000) {
		synctest.Test(t, func(t *testing.T) {
			r := &trial{t: t, random: random, reached: reached, tickets: map[*modelRun]*Ticket{}, lives: map[CallerID]context.Context{}}
			r.callers = map[CallerID]*modelCaller{}
			start := time.Now()
			r.authority = New(func() Instant {
				elapsed := time.Since(start)
				return Instant{Wall: start.Round(0).Add(elapsed + time.Duration(r.skew.Load())), Monotonic: elapsed}
			}, func() {})
			for _, caller := range cast {
				r.admit(caller)
			}
			for range 100 {
				r.move()
				r.compare()
			}
		})
	}
	t.Log("runs and answers:", reached)
	for _, basis := range append(slices.Clone(bases), "relayed") {
		assert.Positive(t, reached[string(basis)], basis)
	}
}
