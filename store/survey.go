package store

import (
	"maps"
	"slices"
	"time"

	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A survey knows which sessions of a tree are at work. Only those that have changed
// are looked at again.
type survey struct {
	conversation *reducer.Conversation
	// working and open have the children that can be read, by pathKey.
	working, open map[string]reducer.Reason
	// closingBy is how long the children of a root that is over are waited for.
	closingBy time.Time
}

// A business is why a chat must be read though nobody looks.
type business int

const (
	quiet business = iota
	working
	// closing has ended, and its children are writing their last lines.
	closing
)

const closingTime = 5 * time.Second

func (s *survey) update(now *capture) {
	if s.open == nil {
		s.working = map[string]reducer.Reason{}
		s.open = map[string]reducer.Reason{}
	}
	walkChanged(s.conversation, now.conversation, nil, s.look)
	if now.selected {
		// What is still detached is not selected, and its state will never change.
		isDetached := func(_ string, reason reducer.Reason) bool { return reason == reducer.ReasonDetached }
		maps.DeleteFunc(s.working, isDetached)
		maps.DeleteFunc(s.open, isDetached)
	}
	switch {
	case !now.over:
		s.closingBy = time.Time{}
	case s.closingBy.IsZero() && s.conversation == nil: // it was over when it was opened
		s.closingBy = time.Now()
	case s.closingBy.IsZero():
		s.closingBy = time.Now().Add(closingTime)
	}
	s.conversation = now.conversation
}

func (s *survey) look(path []string, o reducer.Observation) {
	key := pathKey(path)
	delete(s.working, key)
	delete(s.open, key)
	v := o.Conversation.View()
	if o.Status == reducer.NotFollowed || o.Status == reducer.Unavailable || v.Session().Status == view.StatusEnded {
		return
	}
	s.open[key] = o.Reason
	if isWorking(v) {
		s.working[key] = o.Reason
	}
}

func (s *survey) business(now *capture) business {
	switch {
	case now.over && len(s.open) > 0 && time.Now().Before(s.closingBy):
		return closing
	case now.over:
		return quiet
	case now.outbox.travelling || len(s.working) > 0 || isWorking(now.conversation.View()):
		return working
	}
	return quiet
}

// isWorking reports whether a session can get on without a person. Unlike the view's
// Idle, it does not count a task that is only waiting for one.
func isWorking(v *view.View) bool {
	if v.Idle() {
		return false
	}
	asking := map[string]bool{}
	for _, ask := range v.OpenInteractions(view.InteractionFilter{}) {
		if !ask.Answered() {
			asking[ask.TaskID] = true
		}
	}
	if len(asking) == 0 {
		return true
	}
	activity := v.Activity("").Kind
	if activity != view.ActivityIdle && activity != view.ActivityWaitingOnInteraction {
		return true
	}
	return slices.ContainsFunc(v.Tasks(view.TaskFilter{State: view.TaskWorking}), func(task view.Task) bool { return !asking[task.TaskID] })
}

func needsAnswer(v *view.View) bool {
	return slices.ContainsFunc(v.OpenInteractions(view.InteractionFilter{}), func(ask view.Interaction) bool { return !ask.Answered() })
}

// activeAt comes from the chat's own times, so that opening an old one does not move it up.
func activeAt(now *capture) time.Time {
	v := now.conversation.View()
	turn, _ := v.LatestTurn()
	times := []time.Time{v.Session().StartedAt.Time(), turn.StartedAt.Time(), turn.EndedAt.Time()}
	for _, m := range now.outbox.changed {
		times = append(times, m.Time)
	}
	return toMillisecond(slices.MaxFunc(times, time.Time.Compare))
}

func toMillisecond(t time.Time) time.Time { return t.Truncate(time.Millisecond).UTC() }

func titleOf(c *reducer.Conversation, o outbox) string {
	for _, m := range o.changed { // NoOptimistic hides them
		if len(m.Parts) > 0 && c.Messages().Len() == 0 {
			return title.Short(m.Parts[0].Text)
		}
	}
	return c.Title()
}
