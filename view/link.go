package view

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// A Link is what a session's stream tells whoever reads one of its children.
type Link struct {
	SessionID string
	Name      string
	// Owner is the call or task that opened the child, on Line.
	Owner event.Ref
	Line  int
	// Sent lists the deliveries that were sent to the child since the older view.
	Sent []string
	// Hinted means that a fact since then suggests that the child has new lines.
	Hinted bool
	// Awaited means that the session is waiting for the child's work.
	Awaited bool
}

// LinksSince returns the links that are new or have changed since an older view of
// the session. It takes time in proportion to the change.
func (v *View) LinksSince(old *View) []Link {
	before := old.tables()
	now := v.tables()
	if before.Facts == now.Facts {
		return nil
	}
	var links []Link
	for _, i := range now.Children.Changed(&before.Children) {
		row := now.Children.At(i)
		was := fold.Value(before.Children.Get(row.ID))
		link := Link{
			SessionID: row.ID,
			Name:      row.Name,
			Owner:     row.Owner,
			Line:      row.Line,
			Hinted:    row.Hints != was.Hints,
			Awaited:   awaited(now, row),
		}
		for _, sent := range row.Sent.From(was.Sent.Len()) {
			link.Sent = append(link.Sent, sent.DeliveryID)
		}
		links = append(links, link)
	}
	return links
}

func awaited(t *fold.Tables, child *fold.Child) bool {
	if t.WorkOf(child.TaskID).Calls.Len() > 0 {
		return true
	}
	call := t.Calls.Get(child.Owner.IDOf(event.RefCall))
	return call != nil && call.Outcome == "" && t.ActiveTurn() != nil
}
