package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/safeurl"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A Request is something that a person is being asked.
type Request struct {
	// ID is the InteractionID of an answer.
	ID string
	// Asker names the nested agent that asks. It is empty for the root.
	Asker string
	// Task is what the root had asked of that agent.
	Task          string
	Title, Prompt string
	// About is the input of the call that needs approval, made readable.
	About string

	// Options and TakesText say which answers it takes. While an answer is being
	// weighed it takes none, and a sign-in is completed at its link.
	Options   []event.Option
	TakesText bool
	// Link is safe to open, or empty.
	Link, LinkLabel string
	// Instructions and Code are a sign-in's.
	Instructions, Code string
	// Status says that an answer was sent or refused, or that the link is not safe.
	Status Status
}

func (c Chat) openAsks() []view.Interaction {
	if !c.TakesInput() {
		return nil
	}
	return c.snap.View().OpenInteractions(view.InteractionFilter{})
}

// Requests returns what is open, oldest first. Those of nested agents are among them,
// and all are answered through the root's store.
func (c Chat) Requests() (requests []Request) {
	for _, ask := range c.openAsks() {
		requests = append(requests, c.requestOf(ask))
	}
	return requests
}

func (c Chat) requestOf(ask view.Interaction) Request {
	w := c.words
	asked := ask.Request
	r := Request{ID: ask.InteractionID, Title: asked.Title, Prompt: w.promptOf(asked)}
	r.Asker, r.Task = c.askerOf(ask)
	if asked.Kind == event.RequestApproval && ask.Call.Input != "{}" {
		r.About = w.readable(ask.Call.Input)
	}
	address := cmp.Or(asked.SignIn.URL, asked.Link.URL)
	r.Link = safeurl.Of(address)
	r.LinkLabel = cmp.Or(asked.Link.Label, r.Link)
	switch {
	case asked.Kind == event.RequestSignIn:
		r.LinkLabel = w.SignIn
		r.Instructions = asked.SignIn.Instructions
		r.Code = asked.SignIn.UserCode
	case ask.Answered():
		r.Status = Status{Text: w.AnswerSent, Tone: Busy, Detail: answerOf(&ask)}
	default:
		r.Options = asked.Options
		r.TakesText = asked.AllowFreeform.Value || len(asked.Options) == 0
	}
	switch {
	case ask.Refusal != "":
		r.Status = Status{Text: w.AnswerRefused, Tone: Bad, Detail: ask.Refusal}
	case address != "" && r.Link == "":
		r.Status = Status{Text: w.NoSafeLink, Tone: Bad}
	}
	return r
}

// Takes returns an error unless a request takes the answer.
func (r Request) Takes(answer event.Answer) error {
	isOption := slices.ContainsFunc(r.Options, func(option event.Option) bool { return option.ID == answer.OptionID })
	if isOption || answer.OptionID == "" && r.TakesText && strings.TrimSpace(answer.Text) != "" {
		return nil
	}
	return client.ErrInvalidMessage
}

// promptOf words a sign-in itself, since eve's prompt has the name of its tool's code.
func (w *Words) promptOf(asked event.Request) string {
	if asked.Kind != event.RequestSignIn {
		return asked.Prompt
	}
	name, _, _ := strings.Cut(asked.SignIn.Name, "__")
	return Fill(w.SignInTo, "name", cmp.Or(asked.SignIn.DisplayName, title.Of(name)))
}

// askerOf follows a relayed request down, as far as the agents have been read.
func (c Chat) askerOf(ask view.Interaction) (asker, task string) {
	var names []string
	root := c.snap.Conversation()
	in := root
	for !(Thread{conversation: in}).isOwn(&ask) && len(names) < client.MaxDepth {
		path := pathTo(in, ask.Origin.SessionID)
		if len(path) == 0 {
			break
		}
		if len(names) == 0 {
			call, _ := root.View().Call(root.Opener(path[0]))
			task = call.Label
		}
		for _, agent := range path {
			names = append(names, c.words.nameOf(agent))
			in = agent.Observation.Conversation
		}
		ask, _ = in.View().Interaction(ask.Origin.InteractionID)
	}
	if len(names) == 0 {
		return "", ""
	}
	return Fill(c.words.Asks, "name", strings.Join(names, c.words.AskerSeparator)), task
}

func pathTo(c *reducer.Conversation, sessionID string) []reducer.Agent {
	if agent, ok := c.Agent(sessionID); ok {
		return []reducer.Agent{agent}
	}
	for agent := range c.Agents() {
		if below := pathTo(agent.Observation.Conversation, sessionID); below != nil {
			return append([]reducer.Agent{agent}, below...)
		}
	}
	return nil
}

// A Decision is what became of a request. The zero value is none.
type Decision struct {
	Prompt, Outcome string
}

func (w *Words) decisionOf(ask *view.Interaction) Decision {
	var outcome string
	switch kind := ask.Request.Kind; {
	case ask.Status == view.StatusOpen:
		return Decision{}
	case ask.Outcome == event.Accepted && kind == event.RequestSignIn:
		outcome = w.SignedIn
	case ask.Outcome == event.Accepted && kind == event.RequestApproval:
		outcome = w.Approved
	case ask.Outcome == event.Declined && kind == event.RequestApproval:
		outcome = w.Denied
	case ask.Outcome == event.Accepted:
		outcome = cmp.Or(answerOf(ask), w.Answered)
	case ask.Outcome == event.Declined, ask.Outcome == event.Invalid:
		outcome = cmp.Or(answerOf(ask), w.Declined)
	case ask.Outcome == event.Failed:
		outcome = w.Failed
	case ask.Outcome == event.Expired:
		outcome = w.TimedOut
	default:
		outcome = w.Withdrawn
	}
	return Decision{Prompt: w.promptOf(ask.Request), Outcome: outcome}
}

func answerOf(ask *view.Interaction) string {
	for _, option := range ask.Request.Options {
		if option.ID == ask.Answer.OptionID {
			return option.Label
		}
	}
	return ask.Answer.Text
}
