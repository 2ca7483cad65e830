package event

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/evestore/evestore/internal/bind"
)

const epoch Timestamp = "1970-01-01T00:00:00.000Z"

// A decoder turns lines into events in one pass. It holds no state of a stream,
// only buffers and hints, so streams can share decoders through a pool.
type decoder struct {
	in, aside bind.Reader
	events    []Event // of every line since the last reset
	pattern   deltaPattern

	text    string
	data    []byte
	guess   *payload // the type named at guessAt
	guessAt int
	rawEnd  int // where the last payload ended in text
}

// envelope is what the members of a line say, before its shape is chosen.
type envelope struct {
	transport, at   string
	hasTransport    bool
	hasAt, hasFacts bool
	hasType         bool
	next            float64
	progress        Event
	hasProgress     bool
}

func (d *decoder) decode(data []byte, from Checkpoint) Line {
	line := Line{Text: string(data), Next: from}
	first := len(d.events)
	if e, ok := d.pattern.match(line.Text); ok {
		line.Kind, d.events = LineProgress, append(d.events, e)
	} else {
		d.decodeGeneral(&line, data)
	}
	if line.Kind > LineProgress {
		return line
	}
	line.Next.Position++
	line.Events = d.events[first:len(d.events):len(d.events)]
	for i := range line.Events {
		meta := &line.Events[i].Meta
		meta.Position.Line, meta.At, meta.EndOfLine = from.Position, cmp.Or(line.Next.at, epoch), i == len(line.Events)-1
	}
	if line.Kind == LineProgress && len(line.Events) == 1 {
		line.Next.halves = d.pattern.joinHalves(&line.Events[0], from.halves)
	}
	return line
}

func (d *decoder) decodeGeneral(line *Line, data []byte) {
	if strings.TrimSpace(line.Text) == "" {
		line.Kind = LineSkipped
		return
	}
	first := len(d.events)
	env := d.readEnvelope(line.Text, data)
	facts := d.events
	d.events = d.events[:first]
	switch {
	case d.in.Err != nil:
		line.Err = fmt.Errorf("not JSON: %w", d.in.Err)
	case strings.Trim(line.Text[d.in.Offset():], " \t\r") != "":
		line.Err = errors.New("not JSON: more text follows the first value")
	case env.hasTransport:
		env.applyTransport(line)
	case env.hasFacts && env.hasAt:
		line.Kind, line.Err, line.Next.at, d.events = LineCommit, d.in.Mismatch, Timestamp(env.at), facts
	case env.hasProgress:
		line.Kind, line.Err = LineProgress, d.in.Mismatch
		if env.progress.Data != nil {
			d.events = append(d.events, env.progress)
			d.pattern.learn(*line, env.progress, d.rawEnd)
		}
	case env.hasType:
		line.Err = ErrOldFormat
	default:
		line.Err = errors.New("neither a commit nor a progress record")
	}
}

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
	for in.More() {
		switch name := in.Text(); {
		case name == "at":
			env.at, env.hasAt = JSON(in.Raw()).Text()
		case name == "facts" && in.Peek() == '[':
			env.hasFacts, d.events = in.Enter('['), d.events[:first]
			for index := 0; in.More(); index++ {
				if e := d.readEvent(factsOnly); e.Data != nil {
					e.Meta.Position.Index = index
					d.events = append(d.events, e)
				}
			}
		case name == "progress" && in.Peek() == '{':
			env.progress, env.hasProgress = d.readEvent(progressOnly), true
		case name == "$eve":
			env.transport, env.hasTransport = JSON(in.Raw()).Text()
		case name == "next" && in.Peek() == '0':
			env.next = in.Number()
		case name == "type":
			_, env.hasType = JSON(in.Raw()).Text()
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
	e.Meta.EndOfLine = true
	var name string
	var named, used *payload
	var mismatch error
	for in.More() {
		switch in.Text() {
		case "type":
			name = in.Text()
			named = where.payload(name)
		case "scope":
			e.Scope = readScope(in)
		case "data":
			if used = named; name == "" {
				used = d.guessType()
			}
			e.Data, e.Raw, mismatch = d.readData(used)
		case "meta":
			if where != anywhere {
				in.Raw()
				break
			}
			e.Meta = readMeta(in)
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
		d.aside.Reset(string(e.Raw), d.data[d.rawEnd-len(e.Raw):d.rawEnd])
		e.Data = named.read(&d.aside)
		mismatch = d.aside.Mismatch
	}
	in.Mismatch = cmp.Or(in.Mismatch, mismatch)
	return e
}

func (d *decoder) readData(p *payload) (data Data, raw JSON, mismatch error) {
	in := &d.in
	start, earlier := in.Offset(), in.Mismatch
	if in.Mismatch = nil; p != nil {
		data = p.read(in)
	} else {
		in.Raw()
	}
	mismatch, in.Mismatch, d.rawEnd = in.Mismatch, earlier, in.Offset()
	return data, JSON(strings.TrimLeft(d.text[start:d.rawEnd], ": \t\r\n")), mismatch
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
