package web

import (
	"hash/fnv"
	"io"
	"strconv"
	"strings"
)

// An edit is one change to the page, as static/dom.js applies it. One for an element
// that the page does not have is ignored.
type edit struct {
	Op   editOp `json:"op"`
	ID   string `json:"id"`
	HTML string `json:"html,omitzero"`
	// After is the element that an insert follows, if it is not to come first.
	After string `json:"after,omitzero"`
	// Keep is how many children a tail leaves as they are.
	Keep int `json:"keep,omitzero"`
}

type editOp string

const (
	// opShell changes an element, but not what its slot holds.
	opShell editOp = "shell"
	// opWhole changes an element with all that it holds.
	opWhole editOp = "whole"
	// opInsert adds to what an element's slot holds.
	opInsert editOp = "insert"
	// opTail changes an element's last children.
	opTail   editOp = "tail"
	opRemove editOp = "remove"
)

// slot is where a template's element holds others. No text can look like it, since
// text is escaped.
const slot = slotStart + "</div>"

const slotStart = `<div data-slot>`

// A shell is an element as its template makes it, with an empty slot.
type shell struct{ id, html string }

// write writes the element, with what inside writes in its slot.
func (s shell) write(out *strings.Builder, inside func()) {
	before, after, hasSlot := strings.Cut(s.html, slot)
	out.WriteString(before)
	if hasSlot {
		out.WriteString(slotStart)
		inside()
		out.WriteString("</div>")
	}
	out.WriteString(after)
}

// childID returns an element's id, which is the same on every instance.
func childID(parentID, key string) string {
	sum := fnv.New64a()
	_, _ = io.WriteString(sum, parentID+"/"+key) // a hash takes anything
	return "eve-" + strconv.FormatUint(sum.Sum64(), 36)
}

func htmlOf(write func(*strings.Builder)) string {
	var out strings.Builder
	write(&out)
	return out.String()
}
