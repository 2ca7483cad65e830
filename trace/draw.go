package trace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
)

// Style says how to draw spans. The zero value is plain text of any size.
type Style struct {
	// Width and Height are the columns and lines to fit in. To fit the height,
	// work that finished well is folded up, oldest first.
	Width, Height int
	// Color uses ANSI colours.
	Color bool
	// Now is when open spans are measured to. Without it they show no duration.
	Now time.Time
}

// A row is one line of a drawing.
type row struct {
	span   *Span
	size   int // the rows of its subtree, itself included
	depth  int
	last   bool // among its siblings
	folded bool
}

// Draw returns the tree as lines of text. Control characters in what people,
// models and tools wrote are made visible and harmless.
func (s *Span) Draw(style Style) string {
	rows := fit(appendRows(nil, s, 0, true), style.Height)
	var out strings.Builder
	var guides []string // one for each level above the current row
	for i, r := range rows {
		guides = guides[:max(r.depth-1, 0)]
		prefix := strings.Join(guides[max(len(guides)-maxIndent, 0):], "")
		if r.depth > 0 && r.last {
			prefix, guides = prefix+"└ ", append(guides, "  ")
		} else if r.depth > 0 {
			prefix, guides = prefix+"├ ", append(guides, "│ ")
		}
		switch cut := len(rows) - style.Height; {
		case style.Height <= 0 || cut <= 0 || i == 0 || i > cut+1:
			out.WriteString(style.line(prefix, r))
		case i == 1 && style.Height > 1:
			out.WriteString(style.paint(dim, style.clip(fmt.Sprintf("… %d more", cut+1), style.Width)) + "\n")
		}
	}
	return out.String()
}

// maxIndent keeps the lines of a very deep tree from growing with its depth.
const maxIndent = 48

func appendRows(rows []row, span *Span, depth int, last bool) []row {
	at := len(rows)
	rows = append(rows, row{span: span, depth: depth, last: last})
	shown := slices.DeleteFunc(slices.Collect(span.Children.spans.All()), func(child *Span) bool { return child.Minor })
	for i, child := range shown {
		rows = appendRows(rows, child, depth+1, i == len(shown)-1)
	}
	rows[at].size = len(rows) - at
	return rows
}

// fit folds subtrees that finished without a failure until the rows fit, or none is left to fold.
func fit(rows []row, height int) []row {
	excess := len(rows) - height
	if height <= 0 || excess <= 0 {
		return rows
	}
	keptBefore := make([]int, len(rows)+1)
	for i, r := range rows {
		keptBefore[i+1] = keptBefore[i]
		if r.span.Open() || r.span.State == Failed {
			keptBefore[i+1]++
		}
	}
	var kept []row
	for i := 0; i < len(rows); i++ {
		r := rows[i]
		// The newest finished work is opened up as far as the room allows.
		newest := i+r.size == len(rows) && r.size-1 > excess
		if excess > 0 && i > 0 && r.size > 1 && keptBefore[i+r.size] == keptBefore[i] && !newest {
			r.folded, excess, i = true, excess-(r.size-1), i+r.size-1
		}
		kept = append(kept, r)
	}
	return kept
}

const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

var marks = map[State]struct{ symbol, color string }{
	Unknown: {"·", dim}, Idle: {"○", dim}, Running: {"●", cyan}, Waiting: {"?", yellow},
	Completed: {"✓", green}, Failed: {"✗", red}, Rejected: {"⊘", red}, Cancelled: {"⊘", dim},
}

// line draws a row. Its text gives way first when there is too little room, then
// its figures, then its name.
func (style Style) line(prefix string, r row) string {
	span, mark := r.span, marks[r.span.State]
	text, textColor := span.Text, dim
	switch {
	case len(span.Prompts) > 0:
		text, textColor = "waits for: "+strings.Join(span.Prompts, " · "), yellow
	case !span.Error.IsZero():
		text, textColor = span.Error.Message, red
	case span.Kind == Run && span.Open() && len(text) > display.MaxLine:
		text = display.Tail(text, display.MaxLine/2)
	}
	nameColor := map[Kind]string{Session: bold, Run: dim}[span.Kind]
	var out strings.Builder
	room := style.Width
	for _, cell := range [...]struct{ text, color string }{
		{prefix, dim}, {mark.symbol, mark.color}, {" " + display.Line(span.Name), nameColor}, {style.figures(r), dim}, {gap(display.Line(text)), textColor},
	} {
		if style.Width > 0 && room <= 0 {
			break
		}
		clipped := style.clip(cell.text, room)
		room -= runewidth.StringWidth(clipped)
		out.WriteString(style.paint(cell.color, clipped))
	}
	return out.String() + "\n"
}

func gap(text string) string {
	if text == "" {
		return ""
	}
	return "  " + text
}

func (style Style) figures(r row) string {
	var figures []string
	if r.span.Outcome == event.Abandoned {
		figures = append(figures, string(event.Abandoned))
	} else if r.span.State != Completed {
		figures = append(figures, string(r.span.State))
	}
	if took := display.Duration(r.span.Duration(style.Now)); took != "" {
		figures = append(figures, took)
	}
	if usage := r.span.Usage; usage.InputTokens+usage.OutputTokens > 0 {
		figures = append(figures, fmt.Sprintf("%d tok", usage.InputTokens+usage.OutputTokens))
	}
	if cost := r.span.Usage.CostUSD; cost.Valid {
		figures = append(figures, display.Cost(cost.Value))
	}
	if r.folded {
		figures = append(figures, fmt.Sprintf("+%d", r.size-1))
	}
	return gap(strings.Join(figures, " · "))
}

func (style Style) clip(text string, room int) string {
	if style.Width <= 0 {
		return text
	}
	return runewidth.Truncate(text, room, "…")
}

func (style Style) paint(color, text string) string {
	if !style.Color || color == "" || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}
