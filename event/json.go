package event

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/saved"
)

// record is an event as it stands in a line, or with Meta as readers save it.
type record struct {
	Type  string `json:"type"`
	Scope Scope  `json:"scope,omitzero"`
	Data  JSON   `json:"data,omitzero"`
	Meta  *Meta  `json:"meta,omitzero"`
}

func (e Event) record() (record, error) {
	if e.Data == nil {
		return record{}, errors.New("event: an event without Data has no JSON")
	}
	r := record{Type: e.Type(), Scope: e.Scope, Data: e.Raw}
	if _, unknown := e.Data.(Unknown); unknown || e.agreesWithRaw() {
		return r, nil
	}
	data, err := jsonout.Marshal(e.Data)
	r.Data = JSON(data)
	return r, err
}

func (e Event) agreesWithRaw() bool {
	p := catalog[e.Type()]
	if e.Raw == "" || p == nil {
		return false
	}
	b := batches.Get().(*batch)
	defer b.recycle()
	b.aside.Reset(string(e.Raw), []byte(e.Raw))
	data := p.read(&b.aside)
	return b.aside.Err == nil && reflect.DeepEqual(data, e.Data)
}

// MarshalJSON writes the event in the shape of eve's SessionStreamEvent.
func (e Event) MarshalJSON() ([]byte, error) {
	r, err := e.record()
	if err != nil {
		return nil, err
	}
	r.Meta = &e.Meta
	return jsonout.Marshal(r)
}

// UnmarshalJSON reads an event that this package or eve's client saved.
func (e *Event) UnmarshalJSON(data []byte) error {
	b := batches.Get().(*batch)
	defer b.recycle()
	read, err := b.readSaved(data)
	if read.Data == nil {
		return fmt.Errorf("event: %w", err)
	}
	*e = read
	return nil
}

// ParseSaved is stricter than [Event.UnmarshalJSON]. It requires the event's position,
// which version 26 did not have. And like a [Line] it reports what it could not
// understand, beside an event that holds everything else.
func ParseSaved(data []byte) (Event, error) {
	b := batches.Get().(*batch)
	defer b.recycle()
	e, err := b.readSaved(data)
	switch {
	case e.Data == nil || b.metaErr == nil:
		return e, err
	case errors.Is(b.metaErr, errNoPosition) && isEventType(e.Type()):
		return Event{}, ErrOldFormat
	}
	return Event{}, b.metaErr
}

func (d *decoder) readSaved(data []byte) (Event, error) {
	data, mended := saved.Mend(data)
	d.start(string(data), data)
	d.metaErr = errNoPosition
	e := d.readEvent(anywhere)
	d.in.End()
	switch {
	case d.in.Err != nil || e.Data == nil:
		return Event{}, cmp.Or(d.in.Err, d.in.Mismatch, errors.New("null is no event"))
	case mended:
		return e, withNotUTF8(d.in.Mismatch)
	}
	return e, d.in.Mismatch
}

// MarshalLine returns the stream line, without a newline, that holds the given
// events: one progress record, or the facts of a commit at the first one's time.
func MarshalLine(events ...Event) ([]byte, error) {
	if len(events) == 0 {
		return nil, errors.New("event: a line needs an event")
	}
	records := make([]record, len(events))
	for i, e := range events {
		var err error
		if records[i], err = e.record(); err != nil {
			return nil, err
		}
	}
	if len(events) == 1 && events[0].IsProgress() {
		return jsonout.Marshal(struct {
			Progress record `json:"progress"`
		}{records[0]})
	}
	return jsonout.Marshal(struct {
		At    Timestamp `json:"at"`
		Facts []record  `json:"facts"`
	}{events[0].Meta.At, records})
}
