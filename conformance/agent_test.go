//go:build eve

package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

var agent *realeve.Agent

func TestMain(m *testing.M) {
	if os.Getenv(instanceVariable) != "" {
		m.Run()
		return
	}
	var err error
	if agent, err = realeve.Start(realeve.Development); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer agent.Close()
	m.Run()
}

func TestClientAgainstEve(t *testing.T) { testClient(t, agent.URL) }

// A chat is a live store on a real agent.
type chat struct {
	*store.Store
	t      *testing.T
	client *client.Client
}

func newChat(t *testing.T, url string) chat {
	t.Helper()
	c := Must(client.New(url, nil))
	return chat{Observe(t, c, store.Options{FollowAgents: observe.All}), t, c}
}

func (c chat) start(m client.Message) *client.Delivery { return Must(c.Send(Context(c.t), m)) }

func (c chat) await(d *client.Delivery, err error) { Must(Must(d, err).Result(Context(c.t))) }

func (c chat) oldestOpen() view.Interaction {
	return c.Snapshot().View().OpenInteractions(view.InteractionFilter{})[0]
}

func (c chat) answer(option string) {
	c.await(c.Respond(Context(c.t), event.Answer{InteractionID: c.oldestOpen().InteractionID, OptionID: option}))
}

func (c chat) answerAs(user string) {
	answers := []event.Answer{{InteractionID: c.oldestOpen().InteractionID, OptionID: event.OptionApprove}}
	c.await(c.Send(Context(c.t), client.Message{Answers: answers, Header: as(user)}))
}

func (c chat) signIn(code string) {
	ask := c.oldestOpen()
	Check(fetch(Context(c.t), strings.Replace(ask.Request.SignIn.URL, "code=ok", "code="+code, 1)))
	Wait(c.t, c.Store, func(snap *store.Snapshot) bool {
		_, active := snap.View().ActiveTurn()
		return !active
	})
}

func (c chat) while(message, activity string, then func()) {
	d := c.start(client.Text(message))
	Wait(c.t, c.Store, func(snap *store.Snapshot) bool {
		return len(snap.View().ContentPreviews(view.PreviewFilter{})) > 0 || string(snap.View().Activity("").Kind) == activity
	})
	then()
	c.await(d, nil)
}

// A liveState is one session's state in a live store, and the lines behind it.
type liveState struct {
	name  string
	state Object
	lines []string
}

// states pairs each session in the store's last snapshot with its stream as the
// server has it, up to the same position.
func (c chat) states() (states []liveState) {
	snap := Wait(c.t, c.Store, func(snap *store.Snapshot) bool { return store.TreeCaughtUp(snap) && snap.Status() != store.Resuming })
	var visit func(*client.Reader, *reducer.Conversation)
	visit = func(reader *client.Reader, conversation *reducer.Conversation) {
		s := liveState{name: c.t.Name() + " " + reader.Cursor().SessionID, state: Describe(conversation)}
		for batch, err := range reader.Batches(Context(c.t), event.Checkpoint{}, &client.StreamOptions{Bounded: true}) {
			for _, line := range Must(batch, err).Lines {
				s.lines = append(s.lines, line.Text())
			}
		}
		s.lines = s.lines[:conversation.View().Position()]
		states = append(states, s)
		for e := range conversation.Events(0) {
			if opened, ok := e.Data.(event.ChildOpened); ok {
				child, _ := conversation.Agent(opened.SessionID)
				Equal(c.t, "the child's status", child.Observation.Status, reducer.CaughtUp)
				visit(Must(reader.Child(e)), child.Observation.Conversation)
			}
		}
	}
	visit(&c.client.Attach(snap.Cursor()).Reader, snap.Conversation())
	return states
}

func compareWithOracle(t *testing.T, states []liveState) {
	t.Helper()
	var streams [][]string
	for _, s := range states {
		streams = append(streams, s.lines)
	}
	next := askOracle(t, streams)
	for _, s := range states {
		want := next()
		for _, link := range s.state["agents"].(Object) {
			link.(Object)["observation"] = Object{"status": "not-followed"}
		}
		for i, m := range s.state["messages"].([]any) {
			if wanted := want["messages"].([]any); strings.HasPrefix(m.(Object)["id"].(string), "optimistic:") && i < len(wanted) {
				m.(Object)["id"] = wanted[i].(Object)["id"]
			}
		}
		SameJSON(t, s.name, s.state, want)
	}
}

func TestStoreDrivesEveryBehaviour(t *testing.T) {
	behaviours := map[string]func(chat){
		"approval":          func(c chat) { c.answer("approve") },
		"approval denied":   func(c chat) { c.answer("deny") },
		"approval replaced": func(c chat) { Send(c.t, c, "hello") },
		"approval + approval": func(c chat) {
			c.answer("approve")
			c.answer("deny")
		},
		"guarded 50": func(c chat) {
			c.answerAs("alice")
			c.answerAs("bob")
		},
		"question":           func(c chat) { c.answer("Red") },
		"question by text":   func(c chat) { Send(c.t, c, "Green") },
		"ask":                func(c chat) { c.answer("large") },
		"sign-in":            func(c chat) { c.signIn("ok") },
		"sign-in declined":   func(c chat) { c.signIn("no") },
		"sign-in crashed":    func(c chat) { c.signIn("crash") },
		"spend":              func(c chat) { c.answer(c.oldestOpen().Request.Options[0].ID) },
		"spend and stop":     func(c chat) { c.answer(c.oldestOpen().Request.Options[1].ID) },
		"delegate question":  func(c chat) { c.answer("Blue") },
		"delegate approval":  func(c chat) { c.answer("approve") },
		"delegate sign-in":   func(c chat) { c.signIn("ok") },
		"delegate hello":     func(c chat) { Send(c.t, c, "again weather") },
		"task 60 + approval": func(c chat) { c.await(c.Cancel(Context(c.t))) },
		"no-summary":         func(c chat) { c.await(c.Compact(Context(c.t))) },
		"say compact":        func(c chat) { c.await(c.Compact(Context(c.t))) },
		"say clear":          func(c chat) { c.await(c.Clear(Context(c.t))) },
		"say end":            func(c chat) { c.await(c.End(Context(c.t), "done")) },
		"say steer":          func(c chat) { c.while("think 30", "", func() { Send(c.t, c, "say Changed course.") }) },
		"say steer a call":   func(c chat) { c.while("progress 5", "calling", func() { Send(c.t, c, "say Joined.") }) },
		"say cancel":         func(c chat) { c.while("stall", "", func() { c.await(c.Cancel(Context(c.t))) }) },
		"say queue": func(c chat) {
			c.while("slow 8", "", func() { c.await(c.start(client.Message{Parts: client.Text("hello").Parts, Policy: client.Queue}), nil) })
		},
		"say attach": func(c chat) {
			c.await(c.start(client.Text("", client.FilePart{MediaType: "text/csv", Filename: "a.csv", Data: []byte("a,b\n")})), nil)
		},
		"say structure": func(c chat) {
			c.await(c.start(client.Message{Parts: client.Text("hello").Parts, OutputSchema: `{"type":"object"}`}), nil)
		},
		"fail Half": func(c chat) { Is(c.t, c.Snapshot().Err(), client.ErrTurnFailed) },
		"fatal":     func(c chat) { Is(c.t, c.Snapshot().Err(), client.ErrSessionFailed) },
		"nest weather + fanout 3": func(c chat) {
			Equal(c.t, "sessions", len(c.states()), 7)
		},
	}
	for _, message := range []string{
		"hello", "drip one two", "slow 3", "think 3", "flood 300", "silent", "weather", "parallel", "stream-input", "progress 2",
		"explode then bad-input then unknown-tool", "hidden", "skill", "program", "guarded 5", "guarded 5000", "bloat", "history",
		"filter Half", "flaky 1", "stutter 1", "sleep 1", "task 1", "task-fail 1", "task 30 then stop-task", "consult", "remote weather",
		"delegate fail", "delegate (slow 5) then again",
	} {
		behaviours[message] = func(chat) {}
	}
	var states []liveState
	for message, then := range behaviours {
		t.Run(message, func(t *testing.T) {
			c := newChat(t, agent.URL)
			Send(t, c, message)
			then(c)
			states = append(states, c.states()...)
		})
	}
	compareWithOracle(t, states)
}

func TestServerKilledInMidTurn(t *testing.T) {
	own := Must(realeve.Start(realeve.Production))
	defer own.Close()
	c := newChat(t, own.URL)
	c.while("slow 30", "", func() {
		Wait(t, c.Store, Says("quick brown"))
		Check(own.Restart())
	})
	Equal(t, "the first run", c.Snapshot().View().Runs(view.RunFilter{})[0].Outcome, event.Abandoned)
	compareWithOracle(t, c.states())

	t.Run("a child's closing lines arrive before its history is deleted", func(t *testing.T) {
		c := newChat(t, own.URL)
		Send(t, c, "delegate hello")
		child := Wait(t, c.Store, store.TreeCaughtUp).View().Children()[0].SessionID
		c.await(c.End(Context(t), ""))
		Wait(t, c.Store, func(snap *store.Snapshot) bool {
			link, _ := snap.Conversation().Agent(child)
			return link.Observation.Conversation.View().Session().Status == view.StatusEnded
		})
		var err error
		for reader := c.client.Attach(client.Cursor{SessionID: child}); err == nil; {
			_, err = reader.Len(Context(t))
		}
		Is(t, err, client.ErrExpired)
	})
}

func TestThirtyTwoChildrenStreamAtOnce(t *testing.T) {
	c := newChat(t, agent.URL)
	c.start(client.Text("fanout 32 slow 2000"))
	lengths := func(snap *store.Snapshot) (shortest, longest, streaming int) {
		shortest = 1 << 30
		for _, child := range snap.Walk() {
			for _, preview := range child.Observation.Conversation.View().ContentPreviews(view.PreviewFilter{}) {
				if preview.Kind == event.ContentText {
					shortest, longest, streaming = min(shortest, len(preview.Text)), max(longest, len(preview.Text)), streaming+1
				}
			}
		}
		return shortest, longest, streaming
	}
	var lead, streaming int
	Wait(t, c.Store, func(snap *store.Snapshot) bool {
		_, lead, streaming = lengths(snap)
		return streaming == 32
	})
	Wait(t, c.Store, func(snap *store.Snapshot) bool {
		shortest, _, streaming := lengths(snap)
		return streaming == 32 && shortest > lead
	})
	c.await(c.Cancel(Context(t)))
}
