package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A session follows one stream. Its top span holds all of its turns; a parent shares
// those out among the calls that caused them.
type session struct {
	id    string
	scope string // the prefix of its keys
	seen  *reducer.Conversation
	view  *view.View

	top    *node
	nodes  map[event.Ref]*node
	agents map[string]*agent
	// borrowers are the calls whose output is another's, which has not settled.
	borrowers []*node
	unsettled []*account
}

var nothing reducer.Conversation

func newSession(id, scope string) *session {
	s := &session{id: id, scope: scope, seen: &nothing, view: nothing.View(), top: new(node)}
	s.top.invalidate()
	return s
}

// continuedBy reports whether c, and each child in it, goes on from what was seen.
func (s *session) continuedBy(c *reducer.Conversation) bool {
	if !c.Continues(s.seen) {
		return false
	}
	for _, is := range c.AgentsSince(s.seen) {
		if a := s.agents[is.SessionID]; a != nil && !a.inside.continuedBy(is.Observation.Conversation) {
			return false
		}
	}
	return true
}

func (s *session) advance(c *reducer.Conversation) *Span {
	old := s.seen
	s.seen = c
	s.view = c.View()
	changed := s.view.WorkSince(old.View())
	if s.nodes == nil {
		s.nodes = make(map[event.Ref]*node, len(changed)+1)
		s.nodes[event.Ref{}] = s.top
	}
	for _, work := range changed {
		s.nodeOf(work).invalidate()
	}
	if !s.view.SameFacts(old.View()) {
		s.takeFacts(old.View())
	}
	for _, is := range c.AgentsSince(old) {
		s.agents[is.SessionID].observe(is)
	}
	s.settleAccounts()
	// The session's own usage depends on what is below it.
	s.top.stale = s.top.pending
	return s.build(s.top)
}

func (s *session) nodeOf(work view.Work) *node {
	n := s.nodes[work.Ref]
	if n == nil {
		n = &node{work: work, parent: s.nodes[work.Owner]}
		n.traceID = n.parent.traceID
		if work.Kind == event.RefTurn {
			n.traceID = s.view.Trace(work.ID).TraceID
		}
		s.nodes[work.Ref] = n
	}
	if n.share != nil {
		s.reopen(n.share)
	}
	return n
}

func (s *session) takeFacts(old *view.View) {
	s.top.invalidate()
	for part := range s.view.RunPartsSince(old) {
		s.nodes[event.Ref{Kind: event.RefRun, ID: part.RunID}].hear(part)
	}
	for _, held := range s.view.HeldSince(old) {
		s.nodes[held.Holder].hold(held)
	}
	for _, handover := range s.view.HandoversSince(old) {
		s.handOver(handover)
	}
	for _, n := range s.borrowers {
		n.invalidate()
	}
	s.borrowers = nil
	if s.view.Session().Outcome != old.Session().Outcome {
		s.invalidateOpen()
	}
}

// invalidateOpen is for the end of the session, which ends all that is in it.
func (s *session) invalidateOpen() {
	for _, n := range s.nodes {
		if n.span != nil && (n.span.Outcome == "" || len(n.held) > 0 || !n.span.WaitingSince.IsZero()) {
			n.invalidate()
		}
	}
}

func (n *node) hear(part view.Part) {
	if n.said == nil {
		n.said = new(said)
	}
	text, _ := part.Value.Text()
	text = cmp.Or(text, part.ValueRef.Preview)
	switch part.Kind {
	case event.ContentText:
		addParagraph(&n.said.text, text)
	case event.ContentReasoning:
		addParagraph(&n.said.reasoning, text)
	case event.ContentResult:
		n.said.result = part.Value
	default:
	}
	n.invalidate()
}

func addParagraph(to *strings.Builder, text string) {
	if to.Len() > 0 && text != "" {
		to.WriteString("\n\n")
	}
	to.WriteString(text)
}

func (n *node) hold(held view.Held) {
	i, found := slices.BinarySearchFunc(n.held, held.Number, func(h view.Held, number int) int { return cmp.Compare(h.Number, number) })
	if found {
		n.held[i] = held
	} else {
		n.held = append(n.held, held)
	}
	n.invalidate()
}
