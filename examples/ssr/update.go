package main

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An update is one server-sent event. static/dom.js applies it.
type update struct {
	Elements   []elementEdit `json:"elements,omitempty"`
	Lists      []listEdit    `json:"lists,omitempty"`
	Bookmark   string        `json:"bookmark,omitempty"`
	Connection string        `json:"connection,omitempty"`
}

// An elementEdit gives an element's HTML: Keep UTF-16 units of what was last sent for it, then HTML.
type elementEdit struct {
	ID   string `json:"id"`
	Keep int    `json:"keep,omitzero"`
	HTML string `json:"html"`
}

// A listEdit gives an element's children: the first Keep that it has, then Children.
type listEdit struct {
	ID       string   `json:"id"`
	Keep     int      `json:"keep,omitzero"`
	Children []string `json:"children,omitempty"`
}

// diff adds what turns old into now. If old is nil, the browser may have anything or nothing.
func (u *update) diff(old, now *node) {
	switch {
	case old == now:
		return
	case old != nil && old.html == now.html:
		now.sent = old.sent
	default:
		var shared string
		if old != nil && old.sent {
			shared = commonPrefix(old.html, now.html)
		}
		u.Elements = append(u.Elements, elementEdit{now.id, utf16Len(shared), now.html[len(shared):]})
		now.sent = true
	}
	if strings.Contains(now.html, slot) {
		u.diffChildren(now.id, 0, childrenOf(old), now.children, old != nil)
	}
}

// diffChildren compares a parent's children from an offset on. Unless old is
// known to be what the browser has, the list is sent even if it looks the same.
func (u *update) diffChildren(parentID string, offset int, old, now []*node, known bool) {
	earlier := indexOf(old)
	for _, n := range now {
		u.diff(earlier[n.id], n)
	}
	same := 0
	for same < min(len(old), len(now)) && old[same].id == now[same].id {
		same++
	}
	if known && same == len(old) && same == len(now) {
		return
	}
	edit := listEdit{ID: parentID, Keep: offset + same}
	for _, n := range now[same:] {
		edit.Children = append(edit.Children, n.id)
	}
	u.Lists = append(u.Lists, edit)
}

// commonPrefix ends between characters.
func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
		n--
	}
	return b[:n]
}

func utf16Len(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}
