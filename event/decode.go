package event

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/evestore/evestore/internal/bind"
	"github.com/evestore/evestore/internal/saved"
)

const epoch Timestamp = "1970-01-01T00:00:00.000Z"

// A decoder turns lines into events in one pass. It holds no state of a stream,
// only buffers and hints, so streams can share decoders through a pool.
type decoder struct {
	in, aside bind.Reader
	events    []Event // of every line since the last reset
	pattern   deltaPattern
	scope     Scope // the last one, which the next event is likely to repeat
	scopeText string

	text    string
	data    []byte
	guess   *payload // the type named at guessAt
	guessAt int
	last    payloadPlace
	metaErr error // of the last saved event
}

// envelope is what the members of a line say, before its shape is chosen.
type envelope struct {
	transport, at   string
	hasTransport    bool
	hasAt, hasFacts bool
	eventType       string
	hasPosition     bool
	next            float64
	progress        Event
	hasProgress     bool
	place           payloadPlace // of progress
}

// decode fills in a zero line.
func (d *decoder) decode(line *Line, data []byte, from *Checkpoint) {
	line.Next = *from
	first := len(d.events)
	if p := &d.pattern; p.match(data) {
		line.Kind, line.text, line.frame, d.events = LineProgress, p.quoted, p.frame, append(d.events, p.event)
		d.events[first].Data = withDelta(p.event.Data, p.delta)
	} else {
		data, mended := saved.Mend(data)
		line.text = string(data)
		d.decodeGeneral(line, data)
		if mended {
			line.Err = withNotUTF8(line.Err)
		}
	}
	if line.Kind > LineProgress {
		return
	}
	line.Next.Position++
	line.Events = d.events[first:len(d.events):len(d.events)]
	for i := range line.Events {
		meta := &line.Events[i].Meta
		meta.Position.Line, meta.At, meta.EndOfLine = from.Position, line.Next.at, i == len(line.Events)-1
		if meta.At == "" {
			meta.At = epoch
		}
	}
	if line.Kind == LineProgress && len(line.Events) == 1 {
		line.Next.halves = d.pattern.joinHalves(&line.Events[0], from.halves)
	}
}

func withNotUTF8(err error) error {
	if err == nil {
		return ErrNotUTF8
	}
	return fmt.Errorf("%w, and %w", err, ErrNotUTF8)
}

func (d *decoder) decodeGeneral(line *Line, data []byte) {
	if strings.TrimSpace(line.text) == "" {
		line.Kind = LineSkipped
		return
	}
	first := len(d.events)
	env := d.readEnvelope(line.text, data)
	d.in.End()
	facts := d.events
	d.events = d.events[:first]
	switch {
	case d.in.Err != nil:
		line.Err = fmt.Errorf("not JSON: %w", d.in.Err)
	case env.hasTransport:
		env.applyTransport(line)
	case env.hasFacts && env.hasAt:
		line.Kind, line.Err, line.Next.at, d.events = LineCommit, d.in.Mismatch, Timestamp(env.at), facts
	case env.hasProgress:
		line.Kind, line.Err = LineProgress, d.in.Mismatch
		if env.progress.Data != nil {
			d.pattern.learn(line, &env.progress, env.place)
			d.events = append(d.events, env.progress)
		}
	case env.hasPosition && env.eventType != "":
		line.Err = ErrSavedEvent
	case isEventType(env.eventType):
		line.Err = ErrOldFormat
	default:
		line.Err = errors.New("neither a commit nor a progress record")
	}
}

// isEventType tells eve's names from the "type" that much other JSON has.
func isEventType(name string) bool { return strings.Contains(name, ".") }

func (env *envelope) applyTransport(line *Line) {
	line.Kind = LineSkipped
	switch env.transport {
	case "stream.lease-ended":
		line.Kind = LineLeaseEnded
	case "stream.ended":
		line.Kind = LineStreamEnded
	case "position":
		if env.next == math.Trunc(env.next) && env.next > float64(line.Next.Position) && env.next < min(1<<53, math.MaxInt) {
			line.Next.Position = int(env.next)
		}
	}
}

func (d *decoder) start(text string, data []byte) {
	d.text, d.data, d.guess, d.guessAt = text, data, nil, -1
	d.in.Reset(text, data)
}

func (d *decoder) readEnvelope(text string, data []byte) (env envelope) {
	d.start(text, data)
	in, first := &d.in, len(d.events)
	if !in.Enter('{') {
		return env
	}
	for in.More('}') {
		switch name := in.Name(); {
		case name == "at":
			env.at, env.hasAt = JSON(in.Raw()).Text()
		case name == "facts" && in.Peek() == '[':
			env.hasFacts, d.events = in.Enter('['), d.events[:first]
			for index := 0; in.More(']'); index++ {
				if e := d.readEvent(factsOnly); e.Data != nil {
					e.Meta.Position.Index = index
					d.events = append(d.events, e)
				}
			}
		case name == "progress" && in.Peek() == '{':
			env.progress, env.hasProgress = d.readEvent(progressOnly), true
			env.place = d.last
		case name == "$eve":
			env.transport, env.hasTransport = JSON(in.Raw()).Text()
		case name == "next":
			env.next, _ = strconv.ParseFloat(in.Raw(), 64) // anything else raises nothing
		case name == "type":
			env.eventType, _ = JSON(in.Raw()).Text()
		case name == "meta":
			_, err := readMeta(in)
			env.hasPosition = !errors.Is(err, errNoPosition)
		default:
			in.Raw()
		}
	}
	return env
}

// A place says which known types may stand somewhere. Others are Unknown there.
type place int

const (
	anywhere place = iota
	factsOnly
	progressOnly
)

func (where place) payload(name string) *payload {
	if p := catalog[name]; p != nil && (where == anywhere || p.progress == (where == progressOnly)) {
		return p
	}
	return nil
}

// readEvent reads one {type, data, scope}. It leaves Data nil if there is no type.
func (d *decoder) readEvent(where place) (e Event) {
	in := &d.in
	if !in.Enter('{') {
		return e
	}
	e.Meta.EndOfLine, d.last = true, payloadPlace{}
	var name string
	var named, used *payload
	var mismatch error
	for in.More('}') {
		switch in.Name() {
		case "type":
			name = in.Text()
			named = where.payload(name)
		case "scope":
			e.Scope = d.readScope()
		case "data":
			if used = named; name == "" {
				used = d.guessType()
			}
			e.Data, e.Raw, mismatch = d.readData(in, used)
		case "meta":
			if where != anywhere {
				in.Raw()
				break
			}
			e.Meta, d.metaErr = readMeta(in)
		default:
			in.Raw()
		}
	}
	switch {
	case in.Err != nil:
	case name == "":
		e.Data, mismatch = nil, errors.New("an event has no type")
	case named == nil:
		e.Data, mismatch = Unknown{name}, nil
	case !strings.HasPrefix(string(e.Raw), "{"):
		e.Data, mismatch = Unknown{name}, fmt.Errorf("a %s event has no data", name)
	case named != used:
		d.aside.Reset(d.text[:d.last.end], d.data[:d.last.end])
		d.aside.SkipTo(d.last.end - len(e.Raw))
		e.Data, _, mismatch = d.readData(&d.aside, named)
	}
	if in.Mismatch == nil {
		in.Mismatch = mismatch
	}
	return e
}

func (d *decoder) readScope() Scope {
	if in := &d.in; !in.Again(d.scopeText) {
		isObject, start := in.Peek() == '{', in.Offset()
		d.scope, d.scopeText = Scope{}, ""
		if scopePlan(in, reflect.ValueOf(&d.scope).Elem()); isObject && in.Err == nil && in.Mismatch == nil {
			d.scopeText = d.text[start:in.Offset()]
		}
	}
	return d.scope
}

// A payloadPlace says where the last payload stood in the line.
type payloadPlace struct {
	end                  int
	deltaStart, deltaEnd int // of its quoted text, if it is a delta
	unknownFields        bool
}

func (d *decoder) readData(in *bind.Reader, p *payload) (data Data, raw JSON, mismatch error) {
	in.Peek()
	start, earlier := in.Offset(), in.Mismatch
	if in.Mismatch, in.Skipped, in.Marked.Start, in.Marked.End = nil, false, 0, 0; p != nil {
		data = p.read(in)
	} else {
		in.Raw()
	}
	d.last = payloadPlace{in.Offset(), in.Marked.Start, in.Marked.End, in.Skipped}
	mismatch, in.Mismatch = in.Mismatch, earlier
	return data, JSON(d.text[start:d.last.end]), mismatch
}

// guessType looks ahead for the type of an event whose data comes first, as in
// half of a real stream. A wrong guess only costs a second pass over the data.
func (d *decoder) guessType() *payload {
	const marker = `"type":"`
	for at := d.in.Offset(); d.guessAt < at || d.guess == nil && d.guessAt < len(d.text); {
		from := max(at, d.guessAt)
		i := strings.Index(d.text[from:], marker)
		if i < 0 {
			d.guess, d.guessAt = nil, len(d.text)
			break
		}
		d.guessAt = from + i + len(marker)
		name, _, _ := strings.Cut(d.text[d.guessAt:], `"`)
		d.guess = catalog[name]
	}
	return d.guess
}
