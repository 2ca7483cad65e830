package main

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// The tests run under synctest, so these pass in no real time.
const (
	wordPace = 10 * time.Millisecond
	patience = 5 * time.Minute
)

type fakeWindow struct {
	mu               sync.Mutex
	opened, warnings []string
}

func (w *fakeWindow) openBrowser(url string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.opened = append(w.opened, url)
}

func (w *fakeWindow) warn(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.warnings = append(w.warnings, text)
}

func (w *fakeWindow) seen() (opened, warnings []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.opened), slices.Clone(w.warnings)
}

// A launched is one run of the app, with a demo server of its own.
type launched struct {
	*App
	t       *testing.T
	desktop *fakeWindow
	quit    func() error
}

func launch(t *testing.T, archiveDir string) *launched {
	t.Helper()
	agent, err := demoAgent(wordPace)
	must(t, err)
	return launchWith(t, agent, archiveDir)
}

func launchWith(t *testing.T, agent *agent, archiveDir string) *launched {
	t.Helper()
	desktop := new(fakeWindow)
	app := openApp(agent, archiveDir, desktop)
	quit := sync.OnceValue(func() error {
		defer agent.close()
		return app.close()
	})
	t.Cleanup(func() { _ = quit() }) // tests that care about the last save call quit themselves
	return &launched{app, t, desktop, quit}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *launched) waitFor(what string, done func(*store.Snapshot) bool) *store.Snapshot {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), patience)
	defer cancel()
	if snap, err := l.store.Wait(ctx, done); err != nil {
		state, _ := snap.MarshalJSON()
		l.t.Fatalf("waiting for %s: %v\n%s", what, err, state)
	}
	synctest.Wait() // for callbacks and children
	return l.store.Snapshot()
}

// settle waits until no turn is open anywhere in the tree.
func (l *launched) settle() *store.Snapshot {
	l.t.Helper()
	return l.waitFor("all turns to end", func(snap *store.Snapshot) bool {
		for _, child := range snap.Walk() {
			if _, open := child.Observation.Conversation.View().ActiveTurn(); open {
				return false
			}
		}
		_, open := snap.View().ActiveTurn()
		return !open && snap.Status() == store.Idle && store.TreeCaughtUp(snap)
	})
}

// exchange sends a message and returns the reply.
func (l *launched) exchange(message string) string {
	l.t.Helper()
	must(l.t, l.Send(message))
	return lastText(l.settle())
}

func (l *launched) prompt() view.Interaction {
	l.t.Helper()
	prompt, _ := l.waitFor("a prompt", func(snap *store.Snapshot) bool {
		_, asked := snap.View().NextPrompt()
		return asked
	}).View().NextPrompt()
	return prompt
}

func (l *launched) waitForText(text string) {
	l.t.Helper()
	l.waitFor(text, func(snap *store.Snapshot) bool { return lastText(snap) == text })
}

func lastText(snap *store.Snapshot) string {
	if last := snap.Messages().Last(); last != nil {
		return last.Text()
	}
	return ""
}

func texts(snap *store.Snapshot) (all []string) {
	for _, message := range snap.Messages().All() {
		all = append(all, message.Text())
	}
	return all
}

func lastOutcome(snap *store.Snapshot) event.Outcome {
	turns := snap.View().Turns()
	return turns[len(turns)-1].Outcome
}
