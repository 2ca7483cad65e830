package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
)

// A screen redraws the tree in place on a terminal. Elsewhere it prints a line for
// each change of state, and the tree at the end.
type screen struct {
	out      io.Writer
	terminal bool
	fd       int
	recorded bool // so that the clock says nothing about open spans
	footer   string

	frame  string // what the terminal shows
	logged map[string]trace.State
}

func newScreen(out io.Writer) *screen {
	s := &screen{out: out}
	if file, ok := out.(*os.File); ok {
		s.fd = int(file.Fd())
		s.terminal = term.IsTerminal(s.fd) && os.Getenv("TERM") != "dumb"
	}
	return s
}

func (s *screen) style() (style trace.Style) {
	if s.terminal {
		width, height, _ := term.GetSize(s.fd) // without a size, nothing is fitted
		style = trace.Style{Width: width - 1, Height: height - 2, Color: os.Getenv("NO_COLOR") == ""}
	}
	return style
}

func (s *screen) follow(ctx context.Context, from *store.Store) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	var shown *reducer.Conversation
	var tree *trace.Span
	for ctx.Err() == nil {
		snap := from.Snapshot()
		changed := snap.Conversation() != shown
		if shown = snap.Conversation(); changed {
			tree = trace.Of(shown)
		}
		if s.terminal {
			s.redraw(tree, snap.Connection())
		} else if changed && store.CaughtUp(snap) {
			s.log(tree)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (s *screen) redraw(tree *trace.Span, connection store.Connection) {
	style := s.style()
	if !s.recorded {
		style.Now = time.Now()
	}
	status := connection.State.String()
	if connection.Err != nil {
		status += ": " + oneLine(connection.Err.Error())
	}
	if style.Width > 0 {
		status = runewidth.Truncate(status, style.Width, "…")
	}
	_ = s.replace(tree.Draw(style) + status + "\n") // finish reports a broken terminal
}

// replace overwrites the last frame, without clearing first, which would flicker.
func (s *screen) replace(frame string) error {
	if frame == s.frame {
		return nil
	}
	up := strings.Repeat("\x1b[A", strings.Count(s.frame, "\n"))
	s.frame = frame
	_, err := io.WriteString(s.out, up+"\r"+strings.ReplaceAll(frame, "\n", "\x1b[K\n")+"\x1b[J")
	return err
}

func (s *screen) log(tree *trace.Span) {
	if s.logged == nil {
		s.logged = map[string]trace.State{}
	}
	var sessions []*trace.Span // for each depth, the session that a span there is in
	for depth, span := range tree.Walk() {
		in := span
		if span.Kind != trace.Session {
			in = sessions[depth-1]
		}
		sessions = append(sessions[:depth], in)
		key := in.ID + "/" + string(span.Kind) + "/" + span.ID
		if span.Kind != trace.Session && !span.Minor && s.logged[key] != span.State {
			line := *span
			line.Children, s.logged[key] = trace.Children{}, span.State
			fmt.Fprintf(s.out, "[%s] %s", oneLine(in.Name), line.Draw(trace.Style{}))
		}
	}
}

func (s *screen) finish(final *reducer.Conversation) error {
	style := s.style()
	style.Height = 0
	text := trace.Of(final).Draw(style)
	if s.footer != "" {
		text += oneLine(s.footer) + "\n"
	}
	if s.terminal {
		return s.replace(text)
	}
	if len(s.logged) > 0 {
		text = "\n" + text
	}
	_, err := io.WriteString(s.out, text)
	return err
}
