package main

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/evestore/evestore/reducer"
)

// slot, followed by its end tag, marks where a node's children go. Content cannot
// forge it, because all content is escaped.
const slot = "<div data-slot>"

// A node is an element that is updated by itself: a message, a part, a nested agent, a prompt.
type node struct {
	id string
	// html leaves the children out, so that a change in one does not resend the others.
	html     string
	children []*node

	// What html was made from, to tell that it need not be made again.
	part  reducer.Part
	agent reducer.Agent
	// sent means that the browser has html as text, so it can be sent just a new ending.
	sent bool
}

// childID is the same on every instance, and is safe in an attribute whatever key is.
func childID(parentID, key string) string {
	sum := sha256.Sum256([]byte(parentID + "/" + key))
	return abbreviate(sum[:])
}

func abbreviate(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:9]) }

// A nodeIndex finds the earlier version of a node, or nil.
type nodeIndex map[string]*node

func indexOf(nodes []*node) nodeIndex {
	if len(nodes) == 0 {
		return nil
	}
	index := make(nodeIndex, len(nodes))
	for _, n := range nodes {
		index[n.id] = n
	}
	return index
}

func childrenOf(n *node) []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// write writes the node with its children, to a writer that does not fail.
func (n *node) write(w io.Writer) {
	at := len(n.html)
	if i := strings.Index(n.html, slot); i >= 0 {
		at = i + len(slot)
	}
	_, _ = io.WriteString(w, n.html[:at])
	for _, child := range n.children {
		child.write(w)
	}
	_, _ = io.WriteString(w, n.html[at:])
}

func markup(nodes ...*node) template.HTML {
	var b strings.Builder
	for _, n := range nodes {
		n.write(&b)
	}
	return template.HTML(b.String())
}
