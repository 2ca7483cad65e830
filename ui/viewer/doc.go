// Package viewer is the model of a trace viewer: which rows there are, which is
// selected, and every word and bar in them. A view draws it in one toolkit, passes on
// what the person does, and decides nothing.
//
// A view gives the [Model] each snapshot and its own height, and draws a frame:
//
//	m := viewer.New(nil)
//	m.SetHeight(rows)
//	m.Update(snap)
//	draw(m.Summary(), m.Axis(), m.Rows(m.Top(), rows), m.Detail())
//
// Then it draws again after each of these:
//
//	a click on a row or its arrow   Select, Toggle
//	keys                            Move, First, Last, Fold, Unfold, FoldAll, UnfoldAll
//	jumps                           NextFailure, NextRequest, NextMatch
//	the search box and the filter   Search, SetFilter
//	the wheel                       ScrollTo
//	time passing, while Moving      Tick
//
// A list that scrolls by itself needs only Len, Rows and SelectedIndex. A page that a
// server renders keeps a Model for each viewer, or only its [State]. A page with no Go
// behind it is written from [Model.Entries].
//
// An update and a frame take time in proportion to the change and the window, also
// under a search. A new search, and selecting by key, visit every span once.
//
// All text that a Model returns is free of control and bidirectional characters, but
// for line breaks in a [Field]. It is not escaped for HTML.
//
// A Model is for one goroutine at a time.
package viewer
