package consent

import (
	"testing"
	"time"

	"deskbridge/backend/action"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	observe = action.Need{Scope: action.ScopeApp, App: "editor"}
	control = action.Need{Scope: action.ScopeApp, App: "editor", Risk: action.Medium}
)

type fixture struct {
	*Authority
	now Instant
}

func newFixture() *fixture {
	f := &fixture{now: Instant{Wall: time.Unix(1_800_000_000, 0)}}
	grant := Grant{Apps: []string{"editor"}}
	f.Authority = New(func() Instant { return f.now }, func() {})
	f.Admit(Caller{ID: "one", Grant: grant})
	f.Admit(Caller{ID: "two", Grant: grant})
	return f
}

func (f *fixture) Check(id CallerID, need action.Need) error {
	return f.Ticket(id, nil, "").Check(need)
}

func (f *fixture) verdict(id CallerID, need action.Need) action.Code {
	if err := f.Check(id, need); err != nil {
		return action.AsError(err).Code
	}
	return "allowed"
}

func TestEachRiskNeedsItsOwnAuthority(t *testing.T) {
	f := newFixture()
	assert.EqualValues(t, "allowed", f.verdict("one", observe))
	assert.Equal(t, action.UnknownCaller, f.verdict("three", action.Need{}))
	assert.Equal(t, action.NotGranted, f.verdict("one", action.Need{Scope: action.ScopeApp, App: "Editor"}))
	assert.Equal(t, action.NoLease, f.verdict("one", control))
	assert.True(t, f.View().Caller("one").WantedControl)

	require.NoError(t, f.GrantLease("one", time.Minute))
	assert.EqualValues(t, "allowed", f.verdict("one", control))
	assert.Equal(t, action.NoLease, f.verdict("two", control))
	assert.Equal(t, action.NotApproved, f.verdict("one", action.Need{Scope: action.ScopeApp, App: "editor", Risk: action.High}))
	assert.Error(t, f.GrantLease("one", MaxLease+time.Second))
	assert.Error(t, f.GrantLease("one", 0))
}

func TestLeaseEndsByWhicheverClockComesFirstAndStaysEnded(t *testing.T) {
	for name, jump := range map[string]func(*Instant){
		"the computer slept":     func(now *Instant) { now.Wall = now.Wall.Add(time.Hour) },
		"the clock was set back": func(now *Instant) { now.Wall, now.Monotonic = now.Wall.Add(-time.Hour), time.Minute },
	} {
		f := newFixture()
		start := f.now
		require.NoError(t, f.GrantLease("one", time.Minute))
		jump(&f.now)
		assert.Equal(t, action.NoLease, f.verdict("one", control), name)
		f.now = start
		assert.Equal(t, action.NoLease, f.verdict("one", control), name)
	}
}

func TestNarrowingNeverAdds(t *testing.T) {
	f := newFixture()
	require.NoError(t, f.Narrow("one", Change{AddApps: []string{"terminal"}, Clipboard: new(true)}))
	assert.Equal(t, []any{[]string{"editor"}, false}, []any{f.View().Caller("one").Grant.Apps, f.View().Caller("one").Grant.Clipboard})
	require.NoError(t, f.Narrow("one", Change{ClearApps: true, AddApps: []string{"terminal"}}))
	assert.True(t, f.View().Caller("one").Grant.Empty())
}

func TestGrantsThatCanNeverBeGiven(t *testing.T) {
	for _, app := range []string{"", "*", "org.gnome.*", "DESKBRIDGE-APP", "chat.mindroom.menubar", "APPLICATION_ID", "a\nb"} {
		assert.Error(t, newFixture().Change("one", Change{AddApps: []string{app}}), app)
	}
}

func TestBrowserIsControlledWithoutAnAppAndNarrowingNeverSwitchesItsProfile(t *testing.T) {
	f := newFixture()
	click := action.Need{Scope: action.ScopeBrowser, Risk: action.Medium}
	assert.Equal(t, action.NotGranted, f.verdict("one", click))
	assert.Error(t, f.Change("one", Change{Browser: new("firefox")}))
	require.NoError(t, f.Change("one", Change{ClearApps: true, Browser: new("separate")}))
	assert.Equal(t, action.NoLease, f.verdict("one", click))
	require.NoError(t, f.GrantLease("one", time.Minute))
	assert.EqualValues(t, "allowed", f.verdict("one", click))

	require.NoError(t, f.Narrow("one", Change{Browser: new("extension")}))
	assert.Equal(t, action.NotGranted, f.verdict("one", click))
	require.NoError(t, f.Change("one", Change{Browser: new("separate")}))
	assert.Equal(t, action.NoLease, f.verdict("one", click), "the lease went with the browser")
}
