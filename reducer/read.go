package reducer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/saved"
)

// A File is what someone saved of one session.
type File struct {
	Conversation *Conversation
	// SessionID is empty unless the file names it, as the object of snapshot() does.
	SessionID string
	// Warnings say what was left out or mended, and where. After 20, one counts the rest.
	Warnings []error
}

const (
	maxWarnings = 20
	// maxDamaged bounds the work, since each damaged stretch may be read to its end.
	maxDamaged = 1000
)

// Read folds a file that holds a session's stream, or the events that eve's snapshot()
// gives: as its object, as an array, or one after another. The JSON may be indented, and
// the file may be UTF-16 with a byte order mark.
//
// A record that cannot be read gets a warning. A file without any that can, or one that
// is not one session from its beginning, gets an error.
func Read(r io.Reader) (*File, error) {
	f := fileReader{once: map[string]int{}}
	for value, err := range saved.Values(saved.Text(r)) {
		if err == nil {
			err = f.add(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return f.finish()
}

// A fileReader decodes records in batches, as the stream's own lines, and takes a second
// look at those that turn out to be something else.
type fileReader struct {
	file    File
	reducer Reducer
	// batch has the records that wait, one to a line, and lines says where each began.
	batch bytes.Buffer
	lines []int
	at    event.Checkpoint

	order  order
	once   map[string]int // the line of each commit that cannot happen twice
	events []event.Event  // those that were saved with their positions

	understood, flawed, damaged int
	// heartbeat shows that a file without events is a stream.
	heartbeat bool
}

func (f *fileReader) add(value saved.Value) error {
	if value.Damage != nil {
		return f.addDamage(value)
	}
	const batchSize = 32 << 10
	f.batch.Write(value.Text)
	f.batch.WriteByte('\n')
	f.lines = append(f.lines, value.Line)
	if f.batch.Len() < batchSize {
		return nil
	}
	return f.flush()
}

func (f *fileReader) addDamage(value saved.Value) error {
	if err := f.flush(); err != nil {
		return err
	}
	// Scraps of JSON in a program or a database are not to be taken for its content.
	if f.understood == 0 && (errors.Is(value.Damage, saved.ErrNotText) || errors.Is(value.Damage, saved.ErrDatabase)) {
		return value.Damage
	}
	f.damaged++
	if f.damaged > maxDamaged {
		return fmt.Errorf("over the limit of %d damaged records; the first was %w", maxDamaged, f.file.Warnings[0])
	}
	// It stands for a line, unless it is the last and has to be read again.
	if !errors.Is(value.Damage, saved.ErrCutShort) {
		f.at.Position++
		f.apply(event.Line{Next: f.at})
	}
	return f.warn(value.Line, value.Damage)
}

func (f *fileReader) flush() error {
	text, numbers := f.batch.Bytes(), f.lines
	f.batch = bytes.Buffer{}
	f.lines = nil
	for lines, err := range (event.Reader{From: f.at, MaxLine: len(text)}).Batches(bytes.NewReader(text)) {
		for i := 0; i < len(lines) && err == nil; i++ {
			err = f.take(&lines[i], numbers[0])
			numbers = numbers[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fileReader) take(line *event.Line, number int) error {
	switch line.Kind {
	case event.LineInvalid:
		return f.takeOther(line, number)
	case event.LineCommit, event.LineProgress:
		if err := f.checkOrder(line, number); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		f.understood++
	default:
		if isArchive(line.Text()) {
			return errors.New("it is an archive, which store.Restore and evetrace -archive open")
		}
		f.heartbeat = true
	}
	f.apply(*line)
	return f.warn(number, line.Err)
}

func (f *fileReader) apply(line event.Line) {
	f.at = line.Next
	if len(f.events) == 0 {
		f.reducer.Apply(line)
	}
}

func isArchive(record string) bool {
	const kind = `"$eve":"archive"`
	return strings.Contains(record, kind)
}

var errMixed = errors.New("the file holds both a stream's lines and saved events")

// checkOrder stands in for the positions that a stream's lines do not have.
func (f *fileReader) checkOrder(line *event.Line, number int) error {
	if len(f.events) > 0 {
		return errMixed
	}
	if err := f.order.check(line.Events); err != nil {
		return err
	}
	if !slices.ContainsFunc(line.Events, happensOnce) {
		return nil
	}
	if first, ok := f.once[line.Text()]; ok {
		return fmt.Errorf("%w: line %d is the same", ErrRepeated, first)
	}
	f.once[line.Text()] = number
	return nil
}

func happensOnce(e event.Event) bool {
	switch e.Data.(type) {
	case event.DeliveryAdmitted, event.TurnStarted, event.TurnSettled, event.ModelRequested, event.ModelSettled,
		event.ContentCompleted, event.CallRequested, event.CallSettled:
		return true
	}
	return false
}

// takeOther takes a record that is no line of a stream.
func (f *fileReader) takeOther(line *event.Line, number int) error {
	text := jsontext.Value(line.Text())
	var snapshot struct {
		Events  []jsontext.Value `json:"events"`
		Session struct {
			SessionID string `json:"sessionId"`
		} `json:"session"`
	}
	var err error
	switch {
	case errors.Is(line.Err, event.ErrSavedEvent):
		snapshot.Events = []jsontext.Value{text}
	case errors.Is(line.Err, event.ErrOldFormat):
		return fmt.Errorf("line %d: %w", number, saved.Reject(text, line.Err))
	case text.Kind() == '[':
		err = json.Unmarshal(text, &snapshot.Events, saved.Lenient)
	default:
		err = json.Unmarshal(text, &snapshot, saved.Lenient)
	}
	if err != nil || snapshot.Events == nil {
		f.apply(*line)
		return f.warn(number, saved.Reject(text, errNoRecord))
	}
	if errors.Is(line.Err, event.ErrNotUTF8) {
		f.note(number, event.ErrNotUTF8)
	}
	id := snapshot.Session.SessionID
	if id != "" && f.file.SessionID != "" && id != f.file.SessionID {
		return fmt.Errorf("line %d: %w: %q and %q", number, ErrRepeated, f.file.SessionID, id)
	}
	f.file.SessionID = cmp.Or(f.file.SessionID, id)
	return f.takeEvents(snapshot.Events, number)
}

var errNoRecord = errors.New("it is neither a stream's line nor an event with its position")

func (f *fileReader) takeEvents(records []jsontext.Value, number int) error {
	if f.understood > len(f.events) {
		return fmt.Errorf("line %d: %w", number, errMixed)
	}
	for _, record := range records {
		e, err := event.ParseSaved(record)
		switch {
		case e.Data != nil:
			f.events = append(f.events, e)
			f.understood++
		case errors.Is(err, event.ErrOldFormat):
			return fmt.Errorf("line %d: %w", number, saved.Reject(record, err))
		default:
			err = saved.Reject(record, err)
		}
		if err := f.warn(number, err); err != nil {
			return err
		}
	}
	return nil
}

// warn notes a flaw, if there is one. It gives up on a file that has nothing else.
func (f *fileReader) warn(number int, flaw error) error {
	if flaw == nil {
		return nil
	}
	f.note(number, flaw)
	if f.understood == 0 && f.flawed > maxWarnings {
		return f.noStream()
	}
	return nil
}

func (f *fileReader) note(number int, flaw error) {
	f.flawed++
	if f.flawed <= maxWarnings {
		f.file.Warnings = append(f.file.Warnings, fmt.Errorf("line %d: %w", number, flaw))
	}
}

func (f *fileReader) noStream() error {
	cause := errors.New("it is empty")
	if f.flawed > 0 {
		cause = f.file.Warnings[0]
	}
	return fmt.Errorf("not an eve stream: %w", cause)
}

func (f *fileReader) finish() (*File, error) {
	if err := f.flush(); err != nil {
		return nil, err
	}
	isNewSession := f.flawed == 0 && (f.heartbeat || f.file.SessionID != "")
	if f.understood == 0 && !isNewSession {
		return nil, f.noStream()
	}
	if f.flawed > maxWarnings {
		f.file.Warnings = append(f.file.Warnings, fmt.Errorf("%d more records have flaws", f.flawed-maxWarnings))
	}
	if len(f.events) > 0 {
		if err := f.replayEvents(); err != nil {
			return nil, err
		}
	}
	f.file.Conversation = f.reducer.Conversation()
	if f.understood > 0 && !f.file.Conversation.tables().Session.Started {
		f.file.Warnings = append(f.file.Warnings, fmt.Errorf("%w: it has no session.started", ErrNoBeginning))
	}
	return &f.file, nil
}

func (f *fileReader) replayEvents() error {
	f.reducer = Reducer{} // without the positions that damage took
	if _, rest := fold.Group(f.events); len(rest) > 0 {
		f.file.Warnings = append(f.file.Warnings, fmt.Errorf(
			"the stream's line %d lacks its last event, so %d events from there on are left out", rest[0].Meta.Position.Line, len(rest)))
	}
	return f.reducer.Replay(f.events)
}
