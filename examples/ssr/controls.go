package main

import (
	"cmp"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

type footerData struct {
	Path, Activity string
	Queued         int
	Ending         notice
}

// footerNode holds the only controls for requests. It shows the root's, to
// which eve relays those of nested agents.
func footerNode(path string, root *view.View) *node {
	n := newNode("footer", "footer", footerData{path, activityOf(root), len(root.Queue()), sessionEnding(root)})
	for _, open := range root.OpenInteractions(view.InteractionFilter{}) {
		n.children = append(n.children, newNode(childID(n.id, open.InteractionID), "prompt", prompt{open, path}))
	}
	return n
}

type stopData struct{ Path, TurnID string }

func stopNode(path string, root *view.View) *node {
	turn, _ := root.ActiveTurn()
	return newNode("stop", "stop", stopData{path, turn.TurnID})
}

// A prompt is an open approval, question, sign-in or budget request.
type prompt struct {
	view.Interaction
	Path string
}

// Link returns the page that the request asks the person to open, if it is safe to.
func (p prompt) Link() string { return safeURL(cmp.Or(p.Request.SignIn.URL, p.Request.Link.URL)) }

// IsSignIn reports whether the link, and no form, answers the request.
func (p prompt) IsSignIn() bool { return p.Request.Kind == event.RequestSignIn }

// TakesText reports whether the person may write an answer.
func (p prompt) TakesText() bool {
	return p.Request.AllowFreeform.Value || len(p.Request.Options) == 0
}
