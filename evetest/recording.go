package evetest

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
)

// A Recording is the stored lines of a session and its descendants.
type Recording struct {
	Root []string
	// Children holds every descendant, at any depth, by session id.
	Children map[string][]string
}

// ReadRecording reads root.ndjson and any children/<session id>.ndjson. The files
// may be saved as the server sent them: heartbeats and blank lines are dropped.
func ReadRecording(dir fs.FS) (Recording, error) {
	root, err := readLines(dir, "root.ndjson")
	if err != nil {
		return Recording{}, err
	}
	rec := Recording{Root: root, Children: map[string][]string{}}
	files, err := fs.ReadDir(dir, "children")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Recording{}, err
	}
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".ndjson"); ok {
			if rec.Children[id], err = readLines(dir, "children/"+file.Name()); err != nil {
				return Recording{}, err
			}
		}
	}
	return rec, nil
}

func readLines(dir fs.FS, name string) (lines []string, err error) {
	data, err := fs.ReadFile(dir, name)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		transport := strings.HasPrefix(line, `{"$eve":`) && !strings.Contains(line, `"position"`)
		if line = strings.TrimSpace(line); line != "" && !transport {
			lines = append(lines, line)
		}
	}
	return lines, err
}

// Play serves a recording as the session with the id, and returns that session.
// With an interval of 0 every line is there at once. Otherwise the lines of all
// its sessions come one at a time, in the order in which they were recorded.
func (s *Server) Play(id string, rec Recording, interval time.Duration) *Session {
	root := s.AddSession(id)
	tracks := []track{{root, rec.Root}}
	waiting := maps.Clone(rec.Children)
	for i := 0; i < len(tracks); i++ {
		for _, opened := range tracks[i].children() {
			lines, ok := waiting[opened.SessionID]
			delete(waiting, opened.SessionID)
			switch {
			case !ok:
			case opened.Stream == "" || opened.Stream == streamPath(opened.SessionID):
				tracks = append(tracks, track{s.AddSession(opened.SessionID), lines})
			default:
				tracks = append(tracks, track{tracks[i].session.AddRemote(opened.SessionID), lines})
			}
		}
	}
	if interval <= 0 {
		for _, t := range tracks {
			t.session.Append(t.lines...)
		}
		return root
	}
	s.running.Go(func() {
		for _, cue := range timeline(tracks) {
			if cue.session.Append(cue.line); pace.Sleep(s.ctx, interval) != nil {
				return
			}
		}
	})
	return root
}

func streamPath(sessionID string) string { return "/eve/v1/session/" + sessionID + "/stream" }

type track struct {
	session *Session
	lines   []string
}

func (t track) children() (opened []event.ChildOpened) {
	for _, line := range t.lines {
		if strings.Contains(line, `"child.opened"`) {
			for _, e := range decode(line).Events {
				if data, ok := e.Data.(event.ChildOpened); ok {
					opened = append(opened, data)
				}
			}
		}
	}
	return opened
}

type cue struct {
	session *Session
	line    string
	at      event.Timestamp
}

// timeline merges tracks by time. Within a millisecond children come first, since
// a parent reports what they have done.
func timeline(tracks []track) (cues []cue) {
	for _, t := range slices.Backward(tracks) {
		var at event.Timestamp
		for _, line := range t.lines {
			if events := decode(line).Events; len(events) > 0 {
				at = max(at, events[0].Meta.At)
			}
			cues = append(cues, cue{t.session, line, at})
		}
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.at, b.at) })
	return cues
}
