package store_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func posts(r *http.Request, _ string) bool { return r.Method == http.MethodPost }

func within(t *testing.T, d time.Duration) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// inBackground makes a call that takes its place before the next one does.
func inBackground(call func()) {
	go call()
	synctest.Wait()
}

// sent returns what people sent, after the first turn of the recording "plain".
func sent(s *store.Store) (messages []string) {
	for _, text := range texts(s) {
		if rest, ok := strings.CutPrefix(text, "user: "); ok && text != "user: hello" {
			messages = append(messages, rest)
		}
	}
	return messages
}

func lastID(s *store.Store) string { return s.Snapshot().Messages().Last().ID() }

// slowPosts delays the POSTs whose path has a suffix, before the server sees them.
func slowPosts(suffix string, d time.Duration) evetest.Options {
	return evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, suffix) {
			time.Sleep(d)
		}
		return evetest.Fault{}
	}}
}

func TestCallThatTimesOutLetsNobodyOvertake(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root", PrepareSend: func(_ context.Context, m client.Message) (client.Message, error) {
			if m.Parts[0] == client.TextPart("A") {
				time.Sleep(5 * time.Second)
			}
			return m, nil
		}})
		inBackground(func() { Must(s.Send(t.Context(), client.Text("A"))) })
		inBackground(func() { Is(t, Err(s.Send(within(t, time.Second), client.Text("B"))), context.DeadlineExceeded) })
		Send(t, s, "C")
		Equal(t, "messages", sent(s), []string{"B (failed)", "A", "C"})
	})
}

func TestCallerStuckInPrepareSendHoldsNobodyUpPastItsDeadline(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root", PrepareSend: func(_ context.Context, m client.Message) (client.Message, error) {
			switch m.Parts[0] {
			case client.TextPart("stuck"):
				time.Sleep(time.Hour)
			case client.TextPart("panics"):
				panic("bug")
			}
			return m, nil
		}})
		inBackground(func() { Is(t, Err(s.Send(within(t, time.Second), client.Text("stuck"))), context.DeadlineExceeded) })
		inBackground(func() {
			defer func() { Equal(t, "the panic", recover(), "bug") }()
			Must(s.Send(t.Context(), client.Text("panics")))
		})
		Must(s.Send(within(t, 2*time.Second), client.Text("next")))
		time.Sleep(time.Hour)
		Equal(t, "messages", sent(s), []string{"panics (failed)", "stuck (failed)", "next"})
	})
}

func TestPrepareSendMayCommand(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var s *store.Store
		s = Observe(t, c, store.Options{SessionID: "root", PrepareSend: func(ctx context.Context, m client.Message) (client.Message, error) {
			return m, Err(s.Clear(ctx))
		}})
		Send(t, s, "say afresh")
		Equal(t, "messages", texts(s), []string{"user: say afresh", "assistant: afresh"})
	})
}

func TestSendDuringASlowClearComesAfterIt(t *testing.T) {
	for _, patience := range []time.Duration{time.Hour, time.Second} {
		bubble(t, "plain", slowPosts("/clear", 5*time.Second), func(t *testing.T, _ *evetest.Server, c *client.Client) {
			s := Observe(t, c, *wholeTree)
			inBackground(func() {
				_, err := s.Clear(within(t, patience))
				Equal(t, "the clear is in doubt", errors.Is(err, client.ErrOutcomeUnknown), patience == time.Second)
			})
			Send(t, s, "say kept")
			time.Sleep(time.Minute)
			Equal(t, "messages", texts(s), []string{"user: say kept", "assistant: kept"})
		})
	}
}

func TestSendDuringASlowResetGoesToTheNewSession(t *testing.T) {
	bubble(t, "plain", slowPosts("/end", 5*time.Second), func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		inBackground(func() { Check(s.Reset(t.Context())) })
		Equal(t, "it is a new session", Send(t, s, "say fresh").SessionID != "root", true)
		Equal(t, "messages", texts(s), []string{"user: say fresh", "assistant: fresh"})
	})
}

func TestCancelOvertakes(t *testing.T) {
	bubble(t, "plain", slowPosts("/compact", 10*time.Second), func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		d := Must(s.Send(t.Context(), client.Text("stall")))
		inBackground(func() { Must(s.Compact(t.Context())) })
		Must(s.Cancel(within(t, time.Second)))
		Equal(t, "status", Must(d.Result(within(t, time.Second))).Status, client.Cancelled)
		time.Sleep(time.Minute)
	})
}

func TestHeadersFromPrepareSendServeTheFirstRead(t *testing.T) {
	for _, observed := range []bool{false, true} {
		bubble(t, "plain", evetest.Options{Authorize: newToken("good").admit}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			s := store.New(c, &store.Options{SessionID: "root", PrepareSend: func(context.Context, client.Message) (client.Message, error) {
				time.Sleep(time.Second)
				return withToken("say in", "good"), nil
			}})
			defer s.Close()
			if observed {
				s.Observe()
			}
			Equal(t, "reply", Send(t, s, "hi").Reply, "in")
			Equal(t, "error", s.Snapshot().Err(), nil)
		})
	}
}

// watchCopies fails the test if any snapshot shows a text twice, or as failed.
func watchCopies(t *testing.T, s *store.Store, text string) {
	s.Subscribe(func(snap *store.Snapshot) {
		shown := strings.Join(Texts(snap.Conversation()), "\n")
		if strings.Count(shown, "user: "+text) > 1 || strings.Contains(shown, "(failed)") {
			t.Errorf("a snapshot shows:\n%s", shown)
		}
	})
}

func TestAcceptedButAnsweredLate(t *testing.T) {
	for _, id := range []string{"root", ""} {
		bubble(t, "plain", evetest.Options{}, func(t *testing.T, server *evetest.Server, _ *client.Client) {
			s := Observe(t, slowReceipts(server), store.Options{SessionID: id})
			watchCopies(t, s, "pay")
			Is(t, Err(s.Send(within(t, 3*time.Second), client.Text("pay"))), client.ErrOutcomeUnknown, context.DeadlineExceeded)
			if id == "" {
				Equal(t, "without a stream", sent(s), []string{"pay (unconfirmed)"})
			} else {
				Equal(t, "the stream's message stands in", sent(s), []string{"pay"})
			}
			Equal(t, "status meanwhile", s.Snapshot().Status(), store.Busy)
			time.Sleep(time.Minute)
			Equal(t, "messages", sent(s), []string{"pay"})
			Equal(t, "status", s.Snapshot().Status(), store.Idle)
			Equal(t, "error", s.Snapshot().Err(), nil)
		})
	}
}

func TestOutageAfterSending(t *testing.T) {
	for _, fault := range []evetest.Fault{{Kind: evetest.Cut}, page(502)} { // accepted, and not
		for _, retry := range []bool{false, true} {
			var w weather
			bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
				var finished log[*store.Snapshot]
				s := store.New(c, &store.Options{SessionID: "root", OnFinish: finished.add})
				watchCopies(t, s, "pay")
				Check(s.Resume(t.Context()))
				w.setFor(func(r *http.Request, id string) bool { return posts(r, id) || liveReads(r, id) || len(w.times) > 0 }, fault)
				time.AfterFunc(40*time.Second, w.clear)
				Is(t, Err(s.Send(t.Context(), client.Text("pay"))), client.ErrOutcomeUnknown)
				Equal(t, "meanwhile", sent(s), []string{"pay (unconfirmed)"})
				id := lastID(s)
				if retry {
					time.Sleep(19 * time.Second)
					_, err := s.Retry(t.Context(), id)
					Equal(t, "the retry failed for good", err != nil && !errors.Is(err, client.ErrOutcomeUnknown), false)
				}
				time.Sleep(time.Minute)
				Equal(t, "messages", texts(s)[2:], []string{"user: pay", "assistant: You said: pay"})
				Equal(t, "its id", s.Snapshot().Messages().At(2).ID(), id)
				Equal(t, "finished turns", len(finished.all()), 1)
				Equal(t, "open streams", openStreams(server), 0)
				Is(t, Err(s.Retry(t.Context(), id)), store.ErrNotRetryable)
			})
		}
	}
}

func TestOnlyAReceiptConfirms(t *testing.T) {
	var w weather
	bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		w.setFor(func(r *http.Request, id string) bool { return posts(r, id) && r.Header.Get("X-Other") == "" }, page(502))
		Is(t, Err(s.Send(t.Context(), client.Text("yes"))), client.ErrOutcomeUnknown)
		id := lastID(s)
		theirs := Send(t, c.With(client.Headers(http.Header{"X-Other": {"1"}})).Attach(client.Cursor{SessionID: "root"}), "yes")
		Equal(t, "hidden by another's", sent(s), []string{"yes"})
		w.clear()
		time.Sleep(time.Minute)
		Equal(t, "both", sent(s), []string{"yes", "yes"})
		Equal(t, "their id", s.Snapshot().Messages().At(2).ID(), theirs.DeliveryID+":user")
		Equal(t, "ours", s.Snapshot().Messages().At(4).ID(), id)
	})
}

func TestRepeatThatIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		first, then evetest.Fault
		want        string
	}{
		"it had run, and the token has expired":  {evetest.Fault{Kind: evetest.Cut}, refusal(401), "pay"},
		"it had run, and is now rejected":        {evetest.Fault{Kind: evetest.Cut}, refusal(400), "pay"},
		"it had not, and is rejected":            {page(502), refusal(400), "pay (failed)"},
		"it had not, and the token has expired":  {page(502), refusal(401), "pay (unconfirmed)"},
		"it had not, and a proxy now refuses it": {page(502), page(404), "pay (unconfirmed)"},
	} {
		var w weather
		bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, agent *client.Client) {
			s := Observe(t, agent, *wholeTree)
			w.setFor(posts, c.first)
			time.AfterFunc(100*time.Millisecond, func() { w.setFor(posts, c.then) })
			Is(t, Err(s.Send(t.Context(), client.Text("pay"))), client.ErrOutcomeUnknown)
			time.Sleep(time.Minute)
			Equal(t, name, sent(s), []string{c.want})
		})
	}
}

func TestUnconfirmedMessageOfASessionThatEnds(t *testing.T) {
	for seen, want := range map[bool]string{true: "pay (failed)", false: "pay (unconfirmed)"} {
		var w weather
		bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			s := Observe(t, c, *wholeTree)
			w.setFor(posts, page(502))
			Is(t, Err(s.Send(t.Context(), client.Text("pay"))), client.ErrOutcomeUnknown)
			if seen {
				server.Session("root").Commit(event.SessionEnded{Outcome: event.Completed})
			} else {
				server.Forget("root")
			}
			w.clear()
			time.Sleep(time.Minute)
			Equal(t, "messages", sent(s), []string{want})
			Equal(t, "status", s.Snapshot().Status(), store.Idle)
		})
	}
}

func TestRetryAndDiscard(t *testing.T) {
	var w weather
	bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		fail := func(text string, fault evetest.Fault) string {
			w.setFor(posts, fault)
			Equal(t, "it failed", Err(s.Send(t.Context(), client.Text(text))) != nil, true)
			return lastID(s)
		}
		first := fail("first", refusal(403))
		fail("second", refusal(403))
		third := fail("third", page(502))
		Check(s.Discard(third))
		Is(t, s.Discard(third), store.ErrNotRetryable)
		w.clear()
		Send(t, s, "fourth")
		Must(Must(s.Retry(t.Context(), first)).Result(t.Context()))
		time.Sleep(time.Minute)
		Equal(t, "messages", sent(s), []string{"second (failed)", "fourth", "first"})
		Equal(t, "its id", s.Snapshot().Messages().At(5).ID(), first)

		Must(Must(s.Clear(t.Context())).Result(t.Context()))
		Equal(t, "after a clear", texts(s), nil)
		fail("fifth", refusal(403))
		w.clear()
		Must(c.Attach(s.Snapshot().Cursor()).Clear(t.Context()))
		Equal(t, "after another client's", texts(s), nil)
	})
}

func TestClearRemovesAFailedFirstMessage(t *testing.T) {
	var w weather
	w.set(refusal(403))
	bubble(t, "", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := store.New(c, nil)
		Is(t, Err(s.Send(t.Context(), client.Text("first"))), client.ErrUnauthorized)
		Must(s.Clear(t.Context()))
		Equal(t, "messages", texts(s), nil)
	})
}

func TestAnonymousFirstMessageIsNeverRepeated(t *testing.T) {
	var w weather
	w.set(evetest.Fault{Kind: evetest.Cut})
	opts := evetest.Options{Fault: w.strike, Authorize: func(*http.Request) (string, bool) { return "", true }}
	bubble(t, "", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Is(t, Err(s.Send(t.Context(), client.Text("pay"))), client.ErrOutcomeUnknown)
		time.Sleep(time.Hour)
		Is(t, Err(s.Retry(t.Context(), lastID(s))), client.ErrOutcomeUnknown, client.ErrAnonymous)
		Equal(t, "requests that were accepted", len(w.struck()), 1)
		Equal(t, "messages", sent(s), []string{"pay (unconfirmed)"})
		Equal(t, "status", s.Snapshot().Status(), store.Idle)

		// A prewarm is the way to exactly once.
		s.NewSession()
		w.clear()
		Check(s.Prewarm(t.Context()))
		w.setFor(posts, evetest.Fault{Kind: evetest.Cut})
		time.AfterFunc(time.Second, w.clear)
		Send(t, s, "pay")
		Equal(t, "after a prewarm", sent(s), []string{"pay"})
	})
}

func TestCallersKeyRunsOnce(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		stores := []*store.Store{Observe(t, c, store.Options{}), Observe(t, c, store.Options{})}
		for _, key := range []string{"first", "second"} {
			m := client.Text("say " + key)
			m.IdempotencyKey = key
			for _, s := range stores {
				inBackground(func() { Must(s.Send(t.Context(), m)) })
				for range 2 {
					Equal(t, "reply", Must(Must(s.Send(t.Context(), m)).Result(t.Context())).Reply, key)
				}
			}
		}
		for _, s := range stores {
			Equal(t, "messages", sent(s), []string{"say first", "say second"})
		}
	})
}

func keys(snap *store.Snapshot) (all []string) {
	for _, m := range snap.Messages().All() {
		all = append(all, m.Key())
	}
	return all
}

func TestKeyIsTheSameEverywhere(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Must(s.Send(t.Context(), client.Text("slow 5")))
		d := Must(s.Send(t.Context(), client.Text("queued")))
		waiting := s.Snapshot().Messages().Last()
		Must(d.Result(t.Context()))
		snap := s.Snapshot()
		Equal(t, "while it waited", waiting.Key(), keys(snap)[2])
		Equal(t, "restored", keys(Must(store.Restore(nil, strings.NewReader(archiveOf(snap)), nil)).Snapshot()), keys(snap))
		Equal(t, "in another store", keys(Must(store.Load(t.Context(), c, &store.Options{SessionID: d.SessionID}))), keys(snap))
	})
}

func TestPendingAttachmentIsAFilePart(t *testing.T) {
	bubble(t, "plain", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		inBackground(func() {
			Must(s.Send(t.Context(), client.Text("look", client.FilePart{MediaType: "text/csv", Filename: "a.csv", Data: []byte("a,b")})))
		})
		pending := s.Snapshot().Messages().Last()
		Equal(t, "text", pending.Text(), "look")
		Equal[reducer.Part](t, "file", pending.Parts().At(1), reducer.FilePart{MediaType: "text/csv", Filename: "a.csv", Size: event.Some[int64](3)})
		time.Sleep(time.Second)
		Equal(t, "once it is taken in", s.Snapshot().Messages().At(2).Parts().At(1), pending.Parts().At(1))
	})
}

func TestAcceptedCommandIsFollowedWithoutAnObserver(t *testing.T) {
	bubble(t, "plain", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
		var finished log[*store.Snapshot]
		pool := store.NewPool(c, &store.PoolOptions{MaxIdleBytes: 1, Store: store.Options{OnFinish: finished.add}})
		defer pool.Close()
		s, release := acquire(t, pool, caller("alice", ""), "root")
		Must(s.Send(t.Context(), client.Text("slow 4")))
		release()
		time.Sleep(time.Minute)
		Equal(t, "status", s.Snapshot().Status(), store.Idle)
		Equal(t, "the reply", finished.all()[0].Messages().Last().Text(), "The quick brown fox")
		Equal(t, "streams", openStreams(server), 0)
		Is(t, s.Resume(t.Context()), store.ErrClosed) // it was evicted only then
	})
}

func TestPooledStoreRefusesWhatWouldHarmOthers(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var reported log[error]
		pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{OnError: reported.add}})
		defer pool.Close()
		s, _ := acquire(t, pool, caller("alice", ""), "root")
		s.Close()
		s.NewSession()
		Is(t, s.Reset(t.Context()), store.ErrPooled)
		Equal(t, "reports", reported.all(), []error{store.ErrPooled, store.ErrPooled})
		Equal(t, "it goes on", Send(t, s, "say yes").SessionID, "root")
	})
}

func TestCloseTellsTheTruthAboutItsMessages(t *testing.T) {
	bubble(t, "plain", slowPosts("root", time.Second), func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		inBackground(func() { Is(t, Err(s.Send(t.Context(), client.Text("A"))), store.ErrClosed, client.ErrOutcomeUnknown) })
		inBackground(func() { Is(t, Err(s.Send(t.Context(), client.Text("B"))), store.ErrClosed) })
		s.Close()
		Equal(t, "messages", sent(s), []string{"B (failed)", "A (unconfirmed)"})
		time.Sleep(time.Second)
	})
}

func TestPrewarmOption(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := store.New(c, &store.Options{Prewarm: true})
		defer s.Close()
		time.Sleep(time.Second)
		Equal(t, "requests before Observe", server.Stats().Requests, 0)
		s.Observe()
		time.Sleep(time.Second)
		first := s.Snapshot().Cursor().SessionID
		Equal(t, "status", s.Snapshot().Status(), store.Idle)
		Equal(t, "the session that is used", Send(t, s, "hi").SessionID, first)
		s.NewSession()
		time.Sleep(time.Second)
		if next := s.Snapshot().Cursor().SessionID; next == "" || next == first {
			t.Errorf("after NewSession, the session is %q", next)
		}
	})
}

func TestResultListsAllThatBlocksTheTurn(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := store.New(c, nil)
		res := Send(t, s, "fanout 3 approval")
		time.Sleep(time.Second)
		for left := 2; left >= 0; left-- {
			res = Must(Must(s.Respond(t.Context(), approve(res.Interactions[0]))).Result(t.Context()))
			Equal(t, "still open", len(res.Interactions), left)
		}
		Equal(t, "status", res.Status, client.Completed)
	})
}

func TestAnswersThatAreNotTaken(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		open := func() view.Interaction { return s.Snapshot().View().OpenInteractions(view.InteractionFilter{})[0] }
		Is(t, Err(s.Respond(t.Context(), approve(Send(t, s, "sign-in").Interactions[0]))), client.ErrSignIn)
		Equal(t, "the sign-in is still open", open().Request.Kind, event.RequestSignIn)

		s.NewSession()
		res := Must(Must(s.Respond(t.Context(), approve(Send(t, s, "guarded").Interactions[0]))).Result(t.Context()))
		shown := s.Snapshot().Messages().Last().Parts().At(0).(reducer.ToolPart).Interaction()
		for _, reason := range []string{res.Refusal, open().Refusal, shown.Refusal} {
			Equal(t, "the reason", reason, "Only bob decides.")
		}
		Equal(t, "it shows as answered", shown.Answered(), false)
		Is(t, s.Snapshot().Err(), client.ErrAnswerRefused)
	})
}

func TestRetryThatCannotBeResolvedHoldsNobodyUp(t *testing.T) {
	var w weather
	bubble(t, "plain", evetest.Options{Fault: w.strike, Latency: time.Second}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		Wait(t, s, store.CaughtUp)
		w.setFor(posts, evetest.Fault{Kind: evetest.Cut})
		time.AfterFunc(1100*time.Millisecond, func() { w.setFor(posts, refusal(400)) })
		inBackground(func() { Is(t, Err(s.Send(t.Context(), client.Text("pay"))), client.ErrOutcomeUnknown) })
		id := lastID(s)
		Wait(t, s, func(snap *store.Snapshot) bool { return snap.Err() != nil })
		Is(t, Err(s.Retry(within(t, time.Minute), id)), client.ErrOutcomeUnknown, client.ErrRejected)
		w.clear()
		Send(t, s, "next")
		Equal(t, "messages", sent(s), []string{"pay", "next"})
	})
}

func TestMessageThatGoesBeforeCatchingUpFinishes(t *testing.T) {
	var w weather
	w.setFor(reads, page(502))
	bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var finished log[string]
		s := store.New(c, &store.Options{SessionID: "root", OnFinish: func(snap *store.Snapshot) { finished.add(snap.Messages().Last().Text()) }})
		Must(s.Send(within(t, 2*time.Second), client.Text("say unseen")))
		time.Sleep(time.Minute)
		w.clear()
		time.Sleep(time.Minute)
		Equal(t, "finished turns", finished.all(), []string{"unseen"})
		Equal(t, "messages", sent(s), []string{"say unseen"})
	})
}

func TestResetDoesNotCarryARepeatIntoTheNextSession(t *testing.T) {
	var ran log[string]
	var posts atomic.Int64
	opts := evetest.Options{
		Agent: func(turn *evetest.Turn) { ran.add(turn.Message) },
		Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
			if r.Method != http.MethodPost {
				return fault
			}
			switch n := posts.Add(1); {
			case n == 2:
				fault.Kind = evetest.Cut // it runs, and its reply is lost
			case n > 2 && !strings.HasSuffix(r.URL.Path, "/end") && strings.Contains(r.URL.Path, "session_"):
				fault = refusal(400)
			}
			return fault
		},
		Latency: time.Second,
	}
	bubble(t, "", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Send(t, s, "one")
		m := client.Text("two")
		m.IdempotencyKey = "two"
		Is(t, Err(s.Send(t.Context(), m)), client.ErrOutcomeUnknown)
		time.Sleep(time.Minute)
		go func() { Check(s.Reset(t.Context())) }()
		synctest.Wait()
		Is(t, Err(s.Send(t.Context(), m)), client.ErrOutcomeUnknown)
		time.Sleep(time.Minute)
		Equal(t, "ran", ran.all(), []string{"one", "two"})
	})
}
