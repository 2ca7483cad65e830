package fold

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// Size estimates the bytes of the tables, without the lines that their strings are
// slices of. Its time depends only on the number of children and open previews.
func (t *Tables) Size() int {
	size := persist.SizeOf[Facts]()
	for _, table := range []interface{ Size() int }{
		&t.Deliveries, &t.Turns, &t.Runs, &t.Parts, &t.Calls, &t.Tasks, &t.Interactions,
		&t.Responses, &t.Children, &t.Changes, &t.Work, &t.Waits, &t.UsageByKind,
	} {
		size += table.Size()
	}
	size += t.Deliveries.Len() * (persist.SizeOf[Intake]() + persist.SizeOf[event.Source]() + persist.SizeOf[event.UserPart]())
	size += t.rareCalls * persist.SizeOf[RareCall]()
	for _, child := range t.Children.All() {
		size += child.Sent.Size() + child.senders.Size()
	}
	for _, p := range t.Previews.All() {
		size += persist.SizeOf[Preview]() + persist.SizeOf[Announcement]() + len(p.Text)*9/8
	}
	return size
}
