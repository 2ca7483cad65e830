package observe_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// oldTree is a tree whose children last wrote a day before a bubble's clock starts.
func oldTree(width int) evetest.Recording {
	rec := Tree(width, 1)
	for _, lines := range rec.Children {
		for i, line := range lines {
			lines[i] = strings.ReplaceAll(line, "2026-01-01", "1999-12-31")
		}
	}
	return rec
}

func onlyPolls() store.Options { return store.Options{Budget: observe.NewQuietBudget(0)} }

func (s scene) requestsIn(d time.Duration) int {
	before := s.Stats().Requests
	time.Sleep(d)
	return s.Stats().Requests - before
}

func (s scene) between(what string, got, least, most int) {
	s.Helper()
	if got < least || got > most {
		s.Errorf("%s: got %d, want %d to %d", what, got, least, most)
	}
}

// The root's stream is left out of the counts.
var endlessLease = evetest.Options{Lease: 24 * time.Hour}

func TestChildrenArePolledLessTheLongerTheyAreQuiet(t *testing.T) {
	watch(t, endlessLease, Tree(20, 1), onlyPolls(), func(s scene) {
		s.between("polls in the first 20 s", s.requestsIn(20*time.Second), 2*20, 2*20)
		s.between("in the next 10 minutes", s.requestsIn(10*time.Minute), 4*20, 7*20)
		s.between("in the next hour", s.requestsIn(time.Hour), 12*20, 16*20)
	})
}

func TestOldChildrenArePolledSeldomAndEvenlyFromTheStart(t *testing.T) {
	watch(t, endlessLease, oldTree(500), onlyPolls(), func(s scene) {
		for minute := range 3 {
			s.between(fmt.Sprint("polls in minute ", minute), s.requestsIn(time.Minute), 40, 160)
		}
	})
}

func TestLineWithoutAHintIsAtMostFiveMinutesLate(t *testing.T) {
	watch(t, endlessLease, oldTree(10), onlyPolls(), func(s scene) {
		for i := range 10 {
			time.Sleep(time.Hour)
			id := fmt.Sprint("root.", i)
			if lag := s.lag(id, noise); lag > 5*time.Minute {
				s.Errorf("after an hour of quiet, the lag is %v", lag)
			}
			// The server's clock has no say in how long it has been quiet since.
			s.Session(id).Append(`{"at":"1999-12-31T00:00:00.000Z","facts":[]}`)
			time.Sleep(10 * time.Second)
			if lag := s.lag(id, noise); lag > 10*time.Second {
				s.Errorf("after a line, the lag is %v", lag)
			}
		}
	})
}

func TestHintWakesALongQuietChild(t *testing.T) {
	watch(t, endlessLease, oldTree(1), onlyPolls(), func(s scene) {
		time.Sleep(time.Hour)
		child := s.Session("root.0")
		child.Commit(noise)
		s.Session("root").Commit(event.CallSettled{CallID: "call_4", Outcome: event.Completed})
		Equal(s, "position", s.child("root.0").Position(), len(child.Lines()))

		time.Sleep(time.Hour)
		s.Session("root").Commit(event.SessionEnded{Outcome: event.Completed})
		time.Sleep(6 * time.Second)
		if lag := s.lag("root.0", noise); lag > 10*time.Second {
			s.Errorf("after a hint that brought nothing, the lag is %v", lag)
		}
	})
}

func TestLongQuietChildrenAreReadWhenTheirParentIsLost(t *testing.T) {
	watch(t, evetest.Options{}, oldTree(20), onlyPolls(), func(s scene) {
		s.Session("root").Expire()
		time.Sleep(70 * time.Second)
		Equal(s, "children", s.tally(), map[string]int{"unavailable expired": 20})
	})
}
