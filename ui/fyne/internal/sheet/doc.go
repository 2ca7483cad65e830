// Package sheet scrolls through a tree of styled, selectable text, of any size.
//
// Fyne's own rich text cannot be selected, and lays all of itself out again at any
// change. A sheet asks only for the nodes that are on screen, and keeps their lines
// until their content or its width changes:
//
//	tree of nodes ─▶ leaves in view ─▶ lines of each ─▶ canvas objects
//	 never stored     places            sections         reused
//
// Its position is a line of a leaf, not a distance from the top. So nothing above the
// screen is measured, and nothing that changes there moves the text.
//
// Use a sheet on Fyne's goroutine only.
package sheet
