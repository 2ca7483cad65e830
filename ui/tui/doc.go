// Package tui is a trace viewer for terminals, as a Bubble Tea component: a tree with
// time bars, a detail pane, search and a filter, for keys and mouse. It draws a
// [viewer.Model].
//
// [Run] shows a session on the whole terminal. For a store of your own, a [Model] is a
// program by itself:
//
//	_, err := tea.NewProgram(tui.New(ctx, s, nil)).Run()
//
// To make it part of another, call [Model.SetBounds], return its Init command, give it
// every message but the keys that are meant for something else, and place the text of
// [Model.Render]. Like all Bubble Tea models, it belongs to the program's goroutine.
package tui
