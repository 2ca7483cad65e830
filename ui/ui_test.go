package ui_test

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

func bubble(t *testing.T, opts evetest.Options, test func(*testing.T, *evetest.Server, *client.Client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, opts)
		test(t, server, c)
	})
}

// states returns every status in a thread, with what it is of.
func states(thread ui.Thread) (all []string) {
	add := func(what string, status ui.Status) {
		if status.Text != "" {
			all = append(all, what+": "+status.Text)
		}
	}
	for i := range thread.Len() {
		m := thread.Message(i)
		add(m.Text(), m.Status)
		for j := range m.Len() {
			part := m.Part(j)
			if part.Kind == ui.CallPart {
				add(part.Call.Name, part.Call.Status)
				for _, agent := range part.Call.Agents() {
					add(agent.Name, agent.Status)
					all = append(all, states(agent.Thread)...)
				}
			}
			add(part.Decision.Prompt, ui.Status{Text: part.Decision.Outcome})
		}
		add("turn", m.Ending)
	}
	return all
}

// watch plays a recording a line at a time, and returns the chat after each.
func watch(t *testing.T, server *evetest.Server, c *client.Client, rec evetest.Recording) (chats []ui.Chat) {
	server.Play("root", rec, time.Second)
	s := Observe(t, c, store.Options{SessionID: "root", FollowAgents: observe.All})
	lines := len(rec.Root)
	for _, child := range rec.Children {
		lines += len(child)
	}
	time.Sleep(time.Second / 2)
	for range lines + 1 {
		chats = append(chats, ui.Of(s.Snapshot(), nil))
		time.Sleep(time.Second)
	}
	return chats
}

// story returns each state that a recording passes through, when it first shows.
func story(chats []ui.Chat) (told []string) {
	for _, chat := range chats {
		for _, state := range states(chat.Thread()) {
			if !slices.Contains(told, state) {
				told = append(told, state)
			}
		}
	}
	return told
}

func TestStatesAreTrue(t *testing.T) {
	for name, want := range map[string][]string{
		"approval-approve":   {"deploy: Not begun", "deploy: Needs approval", "Approve Deploy?: Approved", "deploy: Running", "deploy: Done"},
		"approval-deny":      {"deploy: Not begun", "deploy: Needs approval", "deploy: Denied", "Approve Deploy?: Denied"},
		"approval-withdrawn": {"deploy: Not begun", "deploy: Needs approval", "deploy: Not run", "Approve Deploy?: No longer asked"},
		"sign-in":            {"vault: Not begun", "vault: Running", "vault: Waiting for sign-in", "Sign in to Demo Vault: Signed in", "vault: Done"},
		"question-option":    {"pick_size: Not begun", "pick_size: Running", "pick_size: Waiting for you", "Which size fits?: Small", "pick_size: Done"},
		"cancel-call":        {"report: Not begun", "report: Running", "report: Stopped", "turn: Stopped"},
		"failed-turn":        {"turn: The reply failed"},
		"failed-session":     {"turn: The reply failed"},
		"empty-reply":        {"turn: The agent gave no reply"},
		"subagent-failure":   {"worker: Not begun", "worker: Running", "Worker 1: Failed", "turn: The reply failed", "worker: Failed"},
	} {
		bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			Equal(t, name, story(watch(t, server, c, Load(name).Recording)), want)
		})
	}
}

var wireWords = regexp.MustCompile(`(?i)session_|call_|turn_|run_|wrun_|__|awaiting-input|not-followed|caught-up|withdrawn|interrupted|\{\w+\}`)

func TestNoRecordingShowsIDsOrWireWords(t *testing.T) {
	for _, rec := range Recordings() {
		bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			chats := watch(t, server, c, rec.Recording)
			shown := story(chats)
			for _, chat := range chats {
				shown = append(shown, chat.Activity().Text, chat.Connection().Text, chat.Ending().Text)
				for _, r := range chat.Requests() {
					shown = append(shown, r.Asker, r.Task, r.Prompt, r.LinkLabel, r.Status.Text)
				}
			}
			for _, text := range shown {
				_, text, _ = strings.Cut(": "+text, regexp.MustCompile(`^: (\w+: )?`).FindString(": "+text)) // a tool's name is the test's own
				if wireWords.MatchString(text) {
					t.Errorf("%s shows %q", rec.Name, text)
				}
			}
			last := chats[len(chats)-1]
			for _, state := range states(last.Thread()) {
				busy := strings.HasSuffix(state, ": Running") || strings.HasSuffix(state, ": Working") || strings.HasSuffix(state, ": Loading")
				Equal(t, rec.Name+" ends with "+state, busy && last.Stoppable() == "", false)
			}
		})
	}
}

func TestFailedTurnKeepsItsMarker(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Send(t, s, "fail")
		Send(t, s, "say later")
		Equal(t, "states", states(ui.Of(s.Snapshot(), nil).Thread()), []string{"turn: The reply failed"})
	})
}

func TestMessageFromTheMomentItIsTyped(t *testing.T) {
	var fault atomic.Pointer[evetest.Fault]
	fault.Store(new(evetest.Fault))
	opts := evetest.Options{Latency: time.Second, Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method != http.MethodPost {
			return evetest.Fault{}
		}
		return *fault.Load()
	}}
	bubble(t, opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		send := func(text string, wait time.Duration) ui.Chat {
			go func() { _, _ = s.Send(t.Context(), client.Text(text)) }()
			time.Sleep(wait)
			return ui.Of(s.Snapshot(), nil)
		}
		Equal(t, "typed", states(send("stall", time.Millisecond).Thread()), []string{"stall: Sending"})
		time.Sleep(time.Minute)
		Equal(t, "behind a turn", states(send("one", time.Minute).Thread()), []string{"one: Queued"})

		fault.Store(&evetest.Fault{Kind: evetest.Refuse, Status: http.StatusForbidden})
		chat := send("two", time.Minute)
		Equal(t, "refused", states(chat.Thread()), []string{"two: Not sent", "one: Queued"})
		Equal(t, "why", chat.Thread().Message(2).Status.Detail, "The agent refused the credentials.")
		Check(s.Discard(chat.Thread().Message(2).ID))
		Equal(t, "once it is discarded", ui.Of(s.Snapshot(), nil).Notices(), nil)

		fault.Store(&evetest.Fault{Kind: evetest.Hang})
		chat = send("three", 5*time.Minute)
		Equal(t, "no reply", states(chat.Thread()), []string{"one: Queued", "three: Not confirmed"})
		Equal(t, "it can be retried", chat.Thread().Message(3).CanRetry, true)

		server.Session(s.Snapshot().ChatID()).Expire()
		time.Sleep(5 * time.Minute)
		chat = ui.Of(s.Snapshot(), nil)
		Equal(t, "gone", states(chat.Thread()), []string{"turn: The reply was cut short", "one: Not confirmed", "three: Not confirmed"})
		Equal(t, "its ending", chat.Ending(), ui.Status{Text: ui.English().ChatGone})
		Equal(t, "input", [3]bool{chat.TakesInput(), chat.Stoppable() != "", chat.Thread().Message(3).CanRetry}, [3]bool{})
	})
}

func TestRequestsSayWhoAsksAndWhatTheyTake(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		requests := func(message string) (*store.Store, []ui.Request) {
			s := Observe(t, c, store.Options{FollowAgents: observe.All})
			Send(t, s, message)
			time.Sleep(time.Minute)
			return s, ui.Of(s.Snapshot(), nil).Requests()
		}
		_, same := requests("fanout 2 delegate approval")
		askers := []string{same[0].Asker, same[1].Asker}
		slices.Sort(askers)
		Equal(t, "askers", askers, []string{"Worker 1 › Worker 1 asks", "Worker 2 › Worker 1 asks"})
		Is(t, same[0].Takes(event.Answer{OptionID: event.OptionApprove}), nil)
		Is(t, same[0].Takes(event.Answer{OptionID: "other"}), client.ErrInvalidMessage)
		Is(t, same[0].Takes(event.Answer{Text: "yes"}), client.ErrInvalidMessage)

		_, signIn := requests("sign-in")
		Equal(t, "a sign-in", [3]bool{signIn[0].Link != "", signIn[0].TakesText, len(signIn[0].Options) > 0}, [3]bool{true, false, false})

		s, guarded := requests("guarded")
		Must(s.Respond(t.Context(), event.Answer{InteractionID: guarded[0].ID, OptionID: event.OptionApprove}))
		time.Sleep(time.Minute)
		chat := ui.Of(s.Snapshot(), nil)
		Equal(t, "refused", chat.Requests()[0].Status, ui.Status{Text: "The answer was refused", Tone: ui.Bad, Detail: "Only bob decides."})
		Equal(t, "it can be answered again", len(chat.Requests()[0].Options), 2)
		Equal(t, "notices", chat.Notices(), nil)
	})
}

func TestAnswersThatRace(t *testing.T) {
	var turns atomic.Int64
	agent := func(turn *evetest.Turn) {
		turns.Add(1)
		evetest.Demo(turn)
	}
	bubble(t, evetest.Options{Agent: agent, Latency: time.Second}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		first := Observe(t, c, store.Options{})
		ask := Send(t, first, "approval").Interactions[0].InteractionID
		second := Observe(t, c, store.Options{SessionID: first.Snapshot().ChatID()})
		Wait(t, second, store.CaughtUp)
		go func() {
			Must(first.Respond(t.Context(), event.Answer{InteractionID: ask, OptionID: event.OptionApprove}))
		}()
		time.Sleep(time.Millisecond)
		Must(second.Respond(t.Context(), event.Answer{InteractionID: ask, OptionID: event.OptionDeny}))
		time.Sleep(time.Minute)
		Equal(t, "turns", turns.Load(), 1)
		Equal(t, "the winner", ui.Of(first.Snapshot(), nil).Notices(), nil)
		Equal(t, "the loser", ui.Of(second.Snapshot(), nil).Notices(), []ui.Status{{Text: ui.English().AnsweredElsewhere, Tone: ui.Bad}})
	})
}

func TestAgentThatCouldNotBeRead(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Send(t, s, "fanout 3")
		agents := func() (all []string) {
			time.Sleep(time.Minute)
			for _, agent := range ui.Of(s.Snapshot(), nil).Thread().Agents() {
				all = append(all, fmt.Sprint(agent.Name, ": ", agent.Status.Text))
			}
			return all
		}
		Equal(t, "not followed", agents()[0], "Worker 1: Not loaded")
		server.Session(s.Snapshot().View().Children()[1].SessionID).Expire()
		s.FollowAgents(observe.All)
		Equal(t, "followed", agents(), []string{"Worker 1: Done", "Worker 2: No longer available", "Worker 3: Done"})
	})
}

func TestEveryWordIsSet(t *testing.T) {
	for field, value := range reflect.ValueOf(*ui.English()).Fields() {
		Equal(t, field.Name+" is empty", value.String() == "", false)
	}
	w := ui.English()
	Equal(t, "sizes", []string{w.Size(4), w.Size(2048), w.Size(10 << 20), w.Size(3 << 19)}, []string{"4 bytes", "2 KB", "10 MB", "1.5 MB"})
}
