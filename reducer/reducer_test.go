package reducer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/view"
)

func TestRecordingsMatchEve(t *testing.T) {
	for _, rec := range fixture.Recordings() {
		fixture.SameJSON(t, rec.Name, fixture.Describe(fixture.Fold(rec.Root)), rec.Expected("expected.json"))
	}
}

// checkFold checks all that must hold of any stream, however broken.
func checkFold(t *testing.T, seed uint64, lines []string) {
	t.Helper()
	r, decoded := rand.New(rand.NewPCG(seed, 0)), fixture.Decode(lines)
	var single, batched reducer.Reducer
	var kept []*reducer.Conversation
	var keptJSON [][]byte
	for i, line := range decoded {
		single.Apply(line)
		c := single.Conversation()
		for _, replayed := range decoded[max(i-r.IntN(4), 0) : i+1] {
			batched.Apply(replayed)
		}
		if r.IntN(12) == 0 {
			fixture.SameJSON(t, fmt.Sprintf("seed %d: batches, at line %d", seed, i), batched.Conversation(), c)
			kept, keptJSON = append(kept, c), append(keptJSON, fixture.Must(json.Marshal(fixture.Describe(c))))
		}
	}
	whole := fixture.Fold(lines)
	want := fixture.Everything(whole)
	fixture.SameJSON(t, fmt.Sprintf("seed %d: line by line", seed), fixture.Everything(single.Conversation()), want)
	for i, c := range kept {
		fixture.SameJSON(t, fmt.Sprintf("seed %d: a kept snapshot", seed), fixture.Describe(c), json.RawMessage(keptJSON[i]))
		checkChanges(t, c, kept[r.IntN(len(kept))])
	}
	if drawn := trace.Of(whole).Draw(trace.Style{Height: 5}); strings.Count(drawn, "\n") > 5 {
		t.Fatalf("seed %d: the trace does not fit:\n%s", seed, drawn)
	}
}

func TestFoldProperties(t *testing.T) {
	for seed := range uint64(40) {
		checkFold(t, seed, fixture.Random(seed, 90))
	}
}

func TestBrokenStreams(t *testing.T) {
	for seed := range uint64(60) {
		checkFold(t, seed, fixture.Broken(seed, 90))
	}
}

func FuzzFold(f *testing.F) {
	for seed := range uint64(6) {
		f.Add(seed, "")
		f.Add(seed, fixture.Text(fixture.Broken(seed, 12)))
	}
	f.Add(uint64(0), `{"at":"","facts":[{"type":"turn.started","data":{"turnId":"t_0","follows":"t_0"}},`+
		`{"type":"call.requested","data":{"callId":"c_0","owner":{"callId":"c_0"}}},`+
		`{"type":"call.settled","data":{"callId":"c_0","outcome":"completed","outputOf":{"callId":"c_0"}}}]}`)
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		lines := fixture.Broken(seed, 3+int(seed%24))
		checkFold(t, seed, slices.Insert(lines, int(seed>>8%3), strings.Split(text, "\n")...))
	})
}

func TestWrittenHistoryFoldsToTheSameState(t *testing.T) {
	for seed := range uint64(30) {
		lines := fixture.Random(seed, 90)
		c := fixture.Fold(lines)
		var stream bytes.Buffer
		fixture.Must(c.WriteTo(&stream))
		fixture.SameJSON(t, "written", fixture.Everything(fixture.Fold(strings.Split(stream.String(), "\n"))), fixture.Everything(c))

		var saved []event.Event
		fixture.Check(json.Unmarshal(fixture.Must(json.Marshal(fixture.Events(lines))), &saved))
		fixture.SameJSON(t, "saved events", fixture.Describe(fixture.Must(reducer.Of(saved...))), fixture.Describe(c))
	}
}

func TestProgressIsKeptUntilItIsComplete(t *testing.T) {
	count := func(c *reducer.Conversation) (progress int) {
		for e := range c.Events(0) {
			if e.IsProgress() {
				progress++
			}
		}
		return progress
	}
	for _, name := range []string{"slow-reasoning", "streamed-input", "tool-progress", "steer-reasoning"} {
		var r reducer.Reducer
		most := 0
		for _, line := range fixture.Decode(fixture.Load(name).Root) {
			r.Apply(line)
			most = max(most, count(r.Conversation()))
		}
		if left := count(r.Conversation()); most == 0 || left != 0 {
			t.Errorf("%s: at most %d progress events, and %d at the end", name, most, left)
		}
	}
}

func TestUnchangedMessagesKeepTheirIdentity(t *testing.T) {
	for _, rec := range fixture.Recordings() {
		var r reducer.Reducer
		seen := map[string]*reducer.Message{}
		for _, line := range fixture.Decode(rec.Root) {
			r.Apply(line)
			for _, m := range r.Conversation().Messages().All() {
				if old := seen[m.ID()]; old != nil && old != m && bytes.Equal(fixture.Must(old.MarshalJSON()), fixture.Must(m.MarshalJSON())) {
					t.Errorf("%s: %s was replaced by its equal at %s", rec.Name, m.ID(), line.Text())
				}
				seen[m.ID()] = m
			}
		}
	}
}

func TestMessageHasTimeAndSender(t *testing.T) {
	rec := fixture.Load("plain")
	messages, events := fixture.Fold(rec.Root).Messages(), fixture.Events(rec.Root)
	sent, reply := messages.At(0), messages.Last()
	if sent.Sender().ID != "alice" || !sent.Time().Equal(events[1].Meta.At.Time()) || reply.Time().Before(sent.Time()) || reply.Text() != "You said: hello" {
		t.Errorf("sent by %v at %v; reply %q at %v", sent.Sender(), sent.Time(), reply.Text(), reply.Time())
	}
}

func TestPartsShareNothingThatCanChange(t *testing.T) {
	c := fixture.Fold(fixture.Load("approval-open").Root)
	before := fixture.JSON(c)
	ask := c.Messages().Last().Parts().At(0).(reducer.ToolPart).Interaction()
	ask.Status, ask.Request.Options[0].ID = view.StatusSettled, "changed"
	fixture.SameJSON(t, "the conversation", c, before)
}

func TestReadersRunBesideTheWriter(t *testing.T) {
	var r reducer.Reducer
	var readers sync.WaitGroup
	lines := fixture.Random(1, 120)
	for i, line := range fixture.Decode(lines) {
		if r.Apply(line); i%10 == 0 {
			c := r.Conversation()
			readers.Go(func() {
				got, want := json.RawMessage(fixture.Must(json.Marshal(fixture.Everything(c)))), fixture.Everything(fixture.Fold(lines[:i+1]))
				if !bytes.Equal(got, fixture.Must(json.Marshal(want))) {
					t.Errorf("the snapshot of line %d differs", i)
				}
			})
		}
	}
	readers.Wait()
}
