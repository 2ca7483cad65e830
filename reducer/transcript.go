package reducer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Transcript is a conversation as plain text.
type Transcript struct {
	Messages []TranscriptMessage `json:"messages"`
}

// TranscriptMessage is a person's message or a finished reply.
type TranscriptMessage struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// Transcript returns what people sent and the agent replied, with imported
// history: the last limit messages, or all if limit is 0. It has no reasoning,
// narration, calls or files, and starts over at a clear or an end.
func (c *Conversation) Transcript(limit int) Transcript {
	t := c.tables()
	current := make([]bool, t.Turns.Len())
	t.Chain(func(turn int) bool {
		current[turn] = true
		return false
	})
	counts := func(seq int, turnID string) bool {
		i, turn := t.Turns.Find(turnID)
		return seq > t.TranscriptFrom && (turn == nil || current[i])
	}

	intakes := make([]*fold.Intake, 0, t.Deliveries.Len())
	for _, d := range t.Deliveries.All() {
		if d.Intake != nil && counts(d.Intake.Seq, d.Intake.TurnID) {
			intakes = append(intakes, d.Intake)
		}
	}
	slices.SortFunc(intakes, func(a, b *fold.Intake) int { return cmp.Compare(a.Seq, b.Seq) })

	out := Transcript{make([]TranscriptMessage, 0, 2*len(intakes))}
	for _, part := range t.Parts.All() {
		isReply := part.Kind == event.ContentText && part.Phase == event.PhaseReply && !part.Interrupted
		if isReply && counts(int(part.Seq), part.TurnID) && !t.Abandoned(part.RunID) {
			intakes = out.addIntakes(intakes, int(part.Seq))
			text, _ := part.Value.Text()
			out.add(Assistant, text)
		}
	}
	out.addIntakes(intakes, math.MaxInt)
	if limit > 0 {
		out.Messages = out.Messages[max(len(out.Messages)-limit, 0):]
	}
	return out
}

// addIntakes adds those before seq and returns the rest. Of deliveries that are
// consumed together, the model reads all history before any message.
func (t *Transcript) addIntakes(intakes []*fold.Intake, seq int) []*fold.Intake {
	for len(intakes) > 0 && intakes[0].Seq < seq {
		n := 1
		for n < len(intakes) && intakes[n].Line == intakes[0].Line && intakes[n].Seq == intakes[0].Seq+n {
			n++
		}
		for _, intake := range intakes[:n] {
			for _, m := range intake.History {
				t.add(Role(m.Role), m.Text)
			}
		}
		for _, intake := range intakes[:n] {
			var texts []string
			for _, part := range intake.Parts {
				if part.Kind == event.ContentText {
					texts = append(texts, part.Text)
				}
			}
			t.add(User, strings.Join(texts, "\n"))
		}
		intakes = intakes[n:]
	}
	return intakes
}

func (t *Transcript) add(role Role, text string) {
	if strings.TrimSpace(text) != "" {
		t.Messages = append(t.Messages, TranscriptMessage{role, text})
	}
}
