package evetest

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evestore/evestore/event"
)

// A Session is one stream on a [Server].
type Session struct {
	id, key string

	writing  sync.Mutex
	fragment string

	mu      sync.Mutex
	lines   []string
	grown   chan struct{} // closed by the next line, if anyone waits
	opened  map[hop]bool
	remotes map[string]*Session
	ended   bool
	expired bool
	// restarts counts the times that its open streams were cut.
	restarts int
}

type hop struct {
	SessionID string `json:"sessionId"`
	Position  int    `json:"position"`
}

func newSession(id string, key ...string) *Session {
	text, _ := json.Marshal(key) // strings always marshal
	return &Session{id: id, key: string(text), opened: map[hop]bool{}, remotes: map[string]*Session{}}
}

// AddSession makes an empty session, in place of any with that id. Another session
// makes it a child by a child.opened fact.
func (s *Server) AddSession(id string) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[id] = newSession(id, "local", id)
	return s.sessions[id]
}

// Session returns the session with the id, or nil.
func (s *Server) Session(id string) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[id]
}

// AddRemote makes an empty session that stands for a child on another server. It
// can be reached only through s, so its id need not be unique.
func (s *Session) AddRemote(id string) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	child := newSession(id, "remote", s.id, id, newSession(id, "local", id).key)
	s.remotes[id] = child
	return child
}

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// Append adds lines, each without its newline. They are served as they are, valid
// or not. A position marker stands for the lines that it skips.
func (s *Session) Append(lines ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range lines {
		if strings.HasPrefix(line, `{"$eve":"position"`) {
			for next := decode(line).Next.Position; len(s.lines) < next; {
				s.lines = append(s.lines, line)
			}
			continue
		}
		if strings.Contains(line, `"child.opened"`) || strings.Contains(line, `"session.ended"`) {
			s.index(line)
		}
		s.lines = append(s.lines, line)
	}
	s.wakeStreams()
}

func (s *Session) wakeStreams() {
	if s.grown != nil {
		close(s.grown)
		s.grown = nil
	}
}

func (s *Session) index(line string) {
	for _, e := range decode(line).Events {
		switch data := e.Data.(type) {
		case event.ChildOpened:
			s.opened[hop{data.SessionID, len(s.lines)}] = true
		case event.SessionEnded:
			s.ended = true
		}
	}
}

func decode(text string) (line event.Line) {
	for lines, err := range (event.Reader{MaxLine: len(text)}).Batches(strings.NewReader(text + "\n")) {
		if err == nil {
			line = lines[0]
			line.Events = slices.Clone(line.Events)
		}
	}
	return line
}

// Write appends the whole lines of a stream's text, such as a conversation's WriteTo
// gives. It keeps the rest for the next call.
func (s *Session) Write(text []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	lines := strings.Split(s.fragment+string(text), "\n")
	s.fragment = lines[len(lines)-1]
	s.Append(lines[:len(lines)-1]...)
	return len(text), nil
}

// Commit adds one line: the facts, or a single progress record. It panics if they
// have no JSON.
func (s *Session) Commit(facts ...event.Data) { s.CommitIn(event.Scope{}, facts...) }

// CommitIn is Commit with a scope. A part's or call's first delta needs one that
// names its run.
func (s *Session) CommitIn(scope event.Scope, facts ...event.Data) {
	events := make([]event.Event, len(facts))
	for i, fact := range facts {
		events[i] = event.Event{Data: fact, Scope: scope, Meta: event.Meta{At: event.TimestampOf(time.Now())}}
	}
	line, err := event.MarshalLine(events...)
	if err != nil {
		panic("evetest: " + err.Error())
	}
	s.Append(string(line))
}

// Lines returns the lines so far.
func (s *Session) Lines() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lines)
}

// Expire deletes the history, as production servers do once a session has ended:
// open streams go on, and new reads get status 410.
func (s *Session) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expired = true
}

// Truncate keeps only the first n lines and cuts the open streams, as when a server
// comes back from an older backup.
func (s *Session) Truncate(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n < len(s.lines) {
		s.lines = slices.Clone(s.lines[:n])
		s.ended = false
		maps.DeleteFunc(s.opened, func(step hop, _ bool) bool { return step.Position >= n })
	}
	s.restarts++
	s.wakeStreams()
}

// Forget cuts a session's open streams and makes it unknown, as when a server
// restarts without its data.
func (s *Server) Forget(id string) {
	s.mu.Lock()
	session := s.sessions[id]
	delete(s.sessions, id)
	s.mu.Unlock()
	if session != nil {
		session.Truncate(math.MaxInt)
	}
}

type sessionState struct {
	lines          []string
	grown          <-chan struct{}
	ended, expired bool
	restarts       int
}

func (s *Session) state() sessionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.grown == nil {
		s.grown = make(chan struct{})
	}
	return sessionState{lines: s.lines, grown: s.grown, ended: s.ended, expired: s.expired, restarts: s.restarts}
}

// child returns the session that a line of s opened, or nil.
func (s *Session) child(server *Server, step hop) *Session {
	s.mu.Lock()
	opened, remote := s.opened[step], s.remotes[step.SessionID]
	s.mu.Unlock()
	switch {
	case !opened:
		return nil
	case remote != nil:
		return remote
	}
	return server.Session(step.SessionID)
}
