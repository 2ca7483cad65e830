package viewer

import (
	"maps"

	"github.com/evestore/evestore/trace"
)

// State is what a person has done to a view. It names spans by their keys and marshals
// to JSON, so it can be kept between requests or runs. The zero State is a new view.
type State struct {
	// Pilot must be Manual for Selected and Top to stay as they are.
	Pilot    Pilot  `json:"pilot,omitzero"`
	Selected string `json:"selected,omitzero"`
	Top      string `json:"top,omitzero"`
	Zoom     string `json:"zoom,omitzero"`
	// Folds is true for a span that is folded, and false for one that is unfolded. It
	// leaves out what was folded under the search or filter.
	Folds     map[string]bool `json:"folds,omitempty"`
	Unfolding Unfolding       `json:"unfolding,omitzero"`
	Search    string          `json:"search,omitzero"`
	Filter    trace.State     `json:"filter,omitzero"`
}

// State returns a copy of the view's state.
func (m *Model) State() State {
	return State{
		Pilot: m.pilot, Selected: m.keyOf(&m.selected), Top: m.keyOf(&m.top), Zoom: m.keyOf(&m.zoom),
		Folds: maps.Clone(m.folds), Unfolding: m.unfolding, Search: m.query.text, Filter: m.filter,
	}
}

// Restore replaces the view's state. Give the model its trace first: a key that the
// trace does not have selects the root.
func (m *Model) Restore(state State) {
	m.pilot = state.Pilot
	m.selected = cursor{key: state.Selected}
	m.top = cursor{key: state.Top}
	m.zoom = cursor{key: state.Zoom}
	m.folds = map[string]bool{}
	maps.Copy(m.folds, state.Folds)
	m.unfolding = state.Unfolding
	m.query = queryOf(state.Search)
	m.filter = state.Filter
	m.regrow()
	m.steer()
}
