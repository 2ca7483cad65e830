package evetest

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"

	"github.com/evestore/evestore/event"
)

// The engine writes what commands and agents do. Its one lock keeps each step,
// even one that spans several sessions, atomic.
type engine struct {
	server *Server

	mu       sync.Mutex
	chats    map[*Session]*chat
	receipts map[string]reply // by operation id or idempotency key
	signIns  map[string]*ask  // that are open, by interaction id
}

// A chat is the engine's state for one session.
type chat struct {
	*engine
	session    *Session
	agent      Agent
	name       string
	parent     *Turn // with parentCall, set for a child
	parentCall string
	children   []*chat
	started    bool
	lastTurn   string
	turn       *Turn
	queue      []delivery
	stubs      event.JSON
}

type delivery struct {
	id string
	command
}

func newID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:12]) }

func (e *engine) chat(session *Session) *chat {
	if e.chats == nil {
		e.chats = map[*Session]*chat{}
		e.receipts = map[string]reply{}
		e.signIns = map[string]*ask{}
	}
	if e.chats[session] == nil {
		// A recorded session goes on from where its recording ends.
		past := session.view()
		c := &chat{engine: e, session: session, agent: e.server.opts.Agent, name: "evetest", started: past.Position() > 0}
		if turns := past.Conversation(); len(turns) > 0 {
			c.lastTurn = turns[len(turns)-1].TurnID
		}
		e.chats[session] = c
	}
	return e.chats[session]
}

func (e *engine) accept(id string, cmd command) (int, reply) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := id + "/" + cmd.IdempotencyKey
	if cmd.control == "create" {
		key = "create/" + cmd.user + "/" + cmd.OperationID
	}
	receipt, repeated := e.receipts[key]
	session := e.server.Session(cmp.Or(id, receipt.SessionID))
	// An operation id is free again once its session is over.
	if cmd.control == "create" && (session == nil || session.state().ended) {
		repeated = false
		session = e.server.AddSession(newID("session"))
		e.chat(session).stubs = cmd.Stubs
	}
	active := session != nil && !session.state().ended && e.server.ctx.Err() == nil
	switch prewarm := cmd.control == "" && cmd.parts == nil && cmd.Answers == nil; {
	case prewarm && active:
		return http.StatusOK, reply{OK: true, Status: "ready"}
	case prewarm:
		return http.StatusOK, reply{OK: true, Status: "no_active_session"}
	case !active:
		return http.StatusConflict, reply{Code: "session_not_active", Error: "The session is not active."}
	case repeated:
		return http.StatusAccepted, receipt
	}
	c, d := e.chat(session), delivery{newID("delivery"), cmd}
	receipt = reply{OK: true, SessionID: session.id, DeliveryID: d.id}
	if cmd.OperationID+cmd.IdempotencyKey != "" {
		e.receipts[key] = receipt
	}
	c.deliver(d)
	return http.StatusAccepted, receipt
}

func (c *chat) deliver(d delivery) {
	switch {
	case d.control == "create" && d.parts == nil:
	case d.control == "cancel":
		guard, _ := d.TurnID.Text()
		outcome := event.Ignored
		if c.turn != nil && (d.TurnID == "" || guard == c.turn.id) {
			outcome = event.Applied
			c.turn.stop(event.Cancelled, event.ErrorInfo{})
		}
		c.admit(d, event.DeliverySettled{DeliveryID: d.id, Outcome: outcome})
	case d.control == "clear" || d.control == "end":
		if c.turn != nil {
			c.turn.stop(event.Cancelled, event.ErrorInfo{})
		}
		c.control(d)
	case c.turn != nil && c.turn.answer(d):
	default:
		c.queue = append(c.queue, d)
		if c.turn != nil && len(c.turn.asks) > 0 && d.parts != nil && d.TurnPolicy != "queue" {
			c.turn.stop(event.Cancelled, event.ErrorInfo{}) // a new message withdraws the request
		}
	}
	c.next()
}

// next starts on what waits, until a turn runs.
func (c *chat) next() {
	for c.turn == nil && len(c.queue) > 0 && c.server.ctx.Err() == nil {
		d := c.queue[0]
		if c.queue = c.queue[1:]; d.control == "compact" {
			c.control(d)
		} else {
			c.startTurn(d)
		}
	}
}

// admit commits a delivery's admission, together with further facts.
func (c *chat) admit(d delivery, then ...event.Data) {
	admitted := event.DeliveryAdmitted{DeliveryID: d.id, Source: event.Source{Channel: "channel:eve"}}
	if d.control != "" && d.control != "create" {
		admitted.Source = event.Source{Control: strings.Replace(d.control, "end", "reset", 1)}
	}
	if d.user != "" {
		admitted.Principal = event.Principal{ID: d.user, Type: "user"}
	}
	if !c.started {
		started := event.SessionStarted{Runtime: event.Runtime{AgentID: c.name, AgentName: c.name, EveVersion: "evetest"}}
		if c.started = true; c.parent != nil {
			started.Parent = event.Parent{SessionID: c.parent.session.id, CallID: c.parentCall}
		}
		c.session.Commit(started)
	}
	c.session.Commit(append([]event.Data{admitted}, then...)...)
}

// endChildren follows a session's own last line, as in eve.
func (c *chat) endChildren() {
	for _, child := range c.children {
		if !child.session.state().ended {
			child.session.Commit(event.SessionEnded{Outcome: event.Completed})
			child.endChildren()
		}
	}
}

func (c *chat) control(d delivery) {
	cause, applied := event.Ref{Kind: event.RefDelivery, ID: d.id}, event.DeliverySettled{DeliveryID: d.id, Outcome: event.Applied}
	if d.control == "end" {
		c.queue = nil
		c.admit(d, applied, event.SessionEnded{Outcome: event.Completed, Cause: cause})
		c.endChildren()
		return
	}
	settled := event.ContextSettled{ChangeID: newID("change"), Kind: "compaction", Outcome: event.Completed}
	if d.control == "clear" {
		settled.Kind, settled.Selects, c.lastTurn = "clear", event.Some(event.Ref{}), ""
	}
	c.admit(d, event.ContextStarted{ChangeID: settled.ChangeID, Kind: settled.Kind, Cause: cause}, settled, applied)
}
