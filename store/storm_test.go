package store_test

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	_ "github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

var storms = flag.Int("storms", 500, "how many storms of commands to simulate; -short takes a tenth")

// A storm calls every method of one store, with calls overlapping, under faults and
// deadlines.
type storm struct {
	*dice
	t       *testing.T
	store   *store.Store
	calm    atomic.Bool
	calls   sync.WaitGroup
	release func()

	arrived log[int]    // the numbers of the calls whose commands the server accepted
	ran     log[string] // messages

	mu sync.Mutex
	// failed has the messages whose Send said so.
	failed, retried map[string]bool
	// kept has those that must be on show, since nothing has removed them.
	kept map[string]bool
}

type callNumber struct{}

// roundTrip names the call that a request is for, and may delay the reply.
func (s *storm) roundTrip(next http.RoundTripper) Transport {
	return func(r *http.Request) (*http.Response, error) {
		if number, ok := r.Context().Value(callNumber{}).(int); ok {
			r.Header.Set("X-Call", strconv.Itoa(number))
		}
		res, err := next.RoundTrip(r)
		if r.Method == http.MethodPost && !s.calm.Load() && s.oneIn(5) {
			time.Sleep(s.upTo(10 * time.Second))
		}
		return res, err
	}
}

func (s *storm) fault(r *http.Request, _ string) (fault evetest.Fault) {
	if !s.calm.Load() && s.oneIn(3) {
		fault = pick(s.dice,
			evetest.Fault{Kind: evetest.Cut}, evetest.Fault{Kind: evetest.End}, evetest.Fault{Kind: evetest.Stall},
			evetest.Fault{Kind: evetest.LatePage}, evetest.Fault{Kind: evetest.Hang}, page(502), page(200), refusal(503), refusal(429), refusal(400),
			evetest.Fault{Kind: evetest.Refuse, Status: 429, RetryAfter: s.upTo(30 * time.Second)},
			evetest.Fault{Kind: evetest.Refuse, Status: 409, Code: "session_not_ready"},
		)
	}
	accepted := fault.Kind != evetest.Refuse && fault.Kind != evetest.Page && fault.Kind != evetest.Hang
	number, err := strconv.Atoi(r.Header.Get("X-Call"))
	if err == nil && accepted && r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/cancel") {
		s.arrived.add(number)
	}
	return fault
}

func (s *storm) agent(turn *evetest.Turn) {
	s.ran.add(turn.Message)
	if strings.HasSuffix(turn.Message, "?") {
		turn.Ask("Which?", "This")
	}
	turn.Sleep(s.upTo(3 * time.Second))
	turn.Say("Done.")
}

func (s *storm) prepare(_ context.Context, m client.Message) (client.Message, error) {
	if s.calm.Load() || !s.oneIn(4) {
		return m, nil
	}
	time.Sleep(s.upTo(4 * time.Second))
	if s.oneIn(4) {
		return m, errors.New("not now")
	}
	return m, nil
}

func (s *storm) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *storm) noteOutcome(text string, err error) {
	s.note(func() { s.failed[text] = err != nil && !errors.Is(err, client.ErrOutcomeUnknown) })
}

// checkSnapshot runs for every snapshot that a subscriber sees.
func (s *storm) checkSnapshot(snap *store.Snapshot) {
	s.ran.mu.Lock()
	defer s.ran.mu.Unlock()
	shown := map[string]bool{}
	for _, m := range snap.Messages().All() {
		if m.Role() != reducer.User {
			continue
		}
		if shown[m.Text()] {
			s.t.Errorf("%q shows twice: %q", m.Text(), Texts(snap.Conversation()))
		}
		shown[m.Text()] = true
		current := snap == s.store.Snapshot()
		if m.Metadata().Status == reducer.Failed && current && slices.Contains(s.ran.values, m.Text()) {
			s.t.Errorf("%q ran, and shows as failed", m.Text())
		}
	}
}

func (s *storm) checkKept() {
	synctest.Wait()
	shown := strings.Join(Texts(s.store.Snapshot().Conversation()), "\n")
	s.note(func() {
		for text := range s.kept {
			if !strings.Contains(shown, "user: "+text) {
				s.t.Fatalf("%q does not show:\n%s", text, shown)
			}
		}
	})
}

// unsent returns a failed or unconfirmed message, or nil.
func (s *storm) unsent() *reducer.Message {
	for _, m := range s.store.Snapshot().Messages().All() {
		if status := m.Metadata().Status; (status == reducer.Failed || status == reducer.Unconfirmed) && s.oneIn(2) {
			return m
		}
	}
	return nil
}

// wipes notes that messages may go from now on.
func (s *storm) wipes() { s.note(func() { s.kept = nil }) }

func (s *storm) message(number int) client.Message {
	text := fmt.Sprintf("<%d>%s", number, pick(s.dice, ".", ".", "?"))
	s.note(func() {
		if s.kept != nil {
			s.kept[text] = true
		}
	})
	m := client.Text(text)
	if s.oneIn(3) {
		m.IdempotencyKey = text
	}
	return m
}

func textOf(m client.Message) string { return string(m.Parts[0].(client.TextPart)) }

// call makes one. Its errors are the point of the storm, and are not looked at.
func (s *storm) call(ctx context.Context, number int) {
	switch n := s.draw(40); {
	case n < 16:
		m := s.message(number)
		s.noteOutcome(textOf(m), Err(s.store.Send(ctx, m)))
	case n < 18:
		// Its answers are later calls.
		_, _ = s.store.Run(context.WithValue(ctx, callNumber{}, nil), s.message(number), &store.RunOptions{
			Answer: func(context.Context, view.Interaction) (event.Answer, error) { return event.Answer{Text: "This"}, nil },
		})
	case n < 23:
		if m := s.unsent(); m != nil {
			s.note(func() { s.retried[m.Text()] = true })
			_, _ = s.store.Retry(ctx, m.ID())
		}
	case n < 25:
		if m := s.unsent(); m != nil {
			s.note(func() { delete(s.kept, m.Text()) })
			_ = s.store.Discard(m.ID())
		}
	case n < 28:
		for _, ask := range s.store.Snapshot().View().OpenInteractions(view.InteractionFilter{}) {
			_, _ = s.store.Respond(ctx, event.Answer{InteractionID: ask.InteractionID, Text: "This"})
		}
	default:
		s.control(ctx, n)
	}
}

func (s *storm) control(ctx context.Context, n int) {
	switch n {
	case 28, 29:
		_, _ = s.store.Cancel(ctx)
	case 30:
		turn, _ := s.store.Snapshot().View().LatestTurn()
		_, _ = s.store.CancelTurn(ctx, turn.TurnID)
	case 31, 32:
		_, _ = s.store.Compact(ctx)
	case 33:
		s.wipes()
		_, _ = s.store.Clear(ctx)
	case 34:
		_ = s.store.Resume(ctx)
	case 35:
		_ = s.store.Prewarm(context.WithValue(ctx, callNumber{}, nil))
	case 36, 37:
		s.note(func() {
			s.release()
			s.release = func() {}
			if s.oneIn(2) {
				s.release = s.store.Observe()
			}
		})
	default:
		s.endSession(ctx)
	}
}

func (s *storm) endSession(ctx context.Context) {
	switch s.draw(6) {
	case 0:
		_, _ = s.store.End(ctx, "")
	case 1:
		s.wipes()
		_ = s.store.Reset(ctx)
	case 2:
		s.wipes()
		s.store.NewSession()
	}
}

func (s *storm) run() {
	t := s.t
	user := pick(s.dice, "alice", "alice", "")
	server, _ := Serve(t, evetest.Options{
		Agent: s.agent, Fault: s.fault, Latency: s.upTo(time.Second),
		Authorize: func(*http.Request) (string, bool) { return user, true },
	})
	c := Must(client.New(server.URL, &client.Options{HTTPClient: &http.Client{Transport: s.roundTrip(server.HTTPClient().Transport)}}))
	Must(c.Health(t.Context()))
	opts := store.Options{PrepareSend: s.prepare}
	if s.oneIn(4) {
		opts.Storage = s.unsteadyStorage()
	}
	s.store = store.New(c, &opts)
	defer time.Sleep(time.Minute) // for delayed replies
	defer func() { Check(s.store.Close()) }()
	s.store.Subscribe(s.checkSnapshot)
	s.release = s.store.Observe()

	for number := range 30 {
		patience := pick(s.dice, time.Millisecond+s.upTo(5*time.Second), time.Millisecond+s.upTo(time.Minute), 3*time.Minute)
		ctx := context.WithValue(within(t, patience), callNumber{}, number)
		s.calls.Go(func() { s.call(ctx, number) })
		s.checkKept()
		time.Sleep(s.upTo(8 * time.Second))
	}
	s.calm.Store(true)
	s.calls.Wait()
	s.store.Observe()
	time.Sleep(3 * time.Minute)
	s.checkKept()
	s.checkSnapshot(s.store.Snapshot())

	Equal(t, fmt.Sprint("in order: ", s.arrived.all()), slices.IsSorted(s.arrived.all()), true)
	ran := slices.DeleteFunc(s.ran.all(), func(text string) bool { return text == "" })
	slices.Sort(ran)
	Equal(t, "each ran once", ran, slices.Compact(slices.Clone(ran)))
	for _, text := range ran {
		Equal(t, text+" ran, and its call said that it failed", s.failed[text] && !s.retried[text], false)
	}
	for _, m := range s.store.Snapshot().Messages().All() {
		if m.Role() == reducer.User && m.Metadata().Status == reducer.Complete {
			Equal(t, m.Text()+" shows as sent, and ran", slices.Contains(ran, m.Text()), true)
		}
	}
	if _, waits := s.store.Snapshot().View().ActiveTurn(); !waits {
		Equal(t, "status at the end", s.store.Snapshot().Status(), store.Idle)
	}
	if opts.Storage != nil {
		opts.SessionID = s.store.Snapshot().ChatID()
		reopened := store.New(nil, &opts)
		Check(reopened.Close())
		Equal(t, "reopened", settledTexts(reopened.Snapshot()), settledTexts(s.store.Snapshot()))
	}
}

// settledTexts sorts unsent messages that are neighbours. A clear or a retry can
// change their order.
func settledTexts(snap *store.Snapshot) []string {
	texts := Texts(snap.Conversation())
	from := 0
	for i, text := range texts {
		if !strings.HasPrefix(text, "user: ") || !strings.HasSuffix(text, ")") {
			from = i + 1
		}
		slices.Sort(texts[from : i+1])
	}
	return texts
}

// unsteady is a storage whose writes are slow, fail, or only seem to.
type unsteady struct {
	storage.Storage
	storm *storm
}

func (s *storm) unsteadyStorage() storage.Storage {
	db := Must(sql.Open("sqlite", ":memory:"))
	db.SetMaxOpenConns(1)
	s.t.Cleanup(func() { Check(db.Close()) })
	return unsteady{Storage: Must(storage.SQLite(s.t.Context(), db)), storm: s}
}

func (u unsteady) Write(ctx context.Context, key storage.Key, batch *storage.Batch) (int64, error) {
	s := u.storm
	if s.calm.Load() || !s.oneIn(4) {
		return u.Storage.Write(ctx, key, batch)
	}
	time.Sleep(s.upTo(3 * time.Second))
	if s.oneIn(2) {
		Must(u.Storage.Write(ctx, key, batch))
	}
	return 0, errors.New("not now")
}

func TestStormOfCommands(t *testing.T) {
	eachSeed(t, *storms, func(t *testing.T, d *dice) {
		s := &storm{dice: d, t: t, failed: map[string]bool{}, retried: map[string]bool{}, kept: map[string]bool{}}
		s.run()
	})
}
