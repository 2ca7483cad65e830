package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
)

// launchStreaming opens a chat with a history. After it comes a reply that stream
// adds to, with one delta for each word.
func launchStreaming(t *testing.T, turns int) (u *user, stream func(text string)) {
	t.Helper()
	texts := make(chan string, 1)
	_, cfg := serve(t, &evetest.Options{Agent: func(turn *evetest.Turn) {
		for turn.Message == "stream" {
			select {
			case text := <-texts:
				turn.Say(text)
			case <-turn.Context().Done():
				return
			}
		}
		turn.Say("Answer")
	}})
	saveHistory(t, cfg, turns)

	u = launch(t, cfg)
	u.says("stream")
	var reply string
	stream = func(text string) {
		t.Helper()
		reply += text
		texts <- text
		u.waitFor(text, func() bool { return u.messages.items[len(u.messages.items)-1].message.Text() == reply })
	}
	stream("Growing")
	return u, stream
}

func saveHistory(t *testing.T, cfg Config, turns int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	c, err := client.New(cfg.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	history := store.New(c, nil)
	defer history.Close()
	history.Observe()
	var last *client.Delivery
	for i := range turns {
		if last, err = history.Send(ctx, client.Text(fmt.Sprint("Question ", i))); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := last.Result(ctx); err != nil {
		t.Fatal(err)
	}
	if err := newArchive(cfg.ArchiveDir, cfg.URL).save(history); err != nil {
		t.Fatal(err)
	}
}

func (u *user) scrollBy(distance float32) {
	u.messages.scroll.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -distance)})
}

func (u *user) rows() []*messageRow { return visible[*messageRow](u.messages) }

func (u *user) topOf(object fyne.CanvasObject) float32 {
	return u.driver.AbsolutePositionForObject(object).Y - u.driver.AbsolutePositionForObject(u.messages).Y
}

func (u *user) bottomOf(object fyne.CanvasObject) float32 {
	return u.topOf(object) + object.Size().Height
}

// recordRefreshes returns whether an object, or anything in it, was refreshed by act.
func (u *user) recordRefreshes(act func()) func(fyne.CanvasObject) bool {
	refreshed := map[fyne.CanvasObject]bool{}
	u.driver.refreshed = refreshed
	act()
	u.driver.refreshed = nil
	return func(root fyne.CanvasObject) bool {
		return slices.ContainsFunc(visible[fyne.CanvasObject](root), func(o fyne.CanvasObject) bool { return refreshed[o] })
	}
}

func near(a, b float32) bool { return max(a-b, b-a) < 1 }

// checkLayout wants rows that cover the view, touch each other and hold their text.
func (u *user) checkLayout(wantEnd bool) {
	u.t.Helper()
	rows := u.rows()
	last, height := rows[len(rows)-1], u.messages.Size().Height
	if u.topOf(rows[0]) > 0 || u.bottomOf(last) < height-1 {
		u.t.Errorf("rows span %v to %v in a view of %v", u.topOf(rows[0]), u.bottomOf(last), height)
	}
	if atEnd := last == u.messages.items[len(u.messages.items)-1].row && near(u.bottomOf(last), height); atEnd != wantEnd {
		u.t.Errorf("at the end = %v, want %v", atEnd, wantEnd)
	}
	for i, row := range rows {
		if i > 0 && !near(u.topOf(row), u.bottomOf(rows[i-1])) {
			u.t.Errorf("row %d does not start where the one before it ends", i)
		}
		texts := visible[*canvas.Text](row)
		if spare := u.bottomOf(row) - u.bottomOf(texts[len(texts)-1]); spare < 0 || spare > 24 {
			u.t.Errorf("row %d ends %v below its text", i, spare)
		}
	}
}

func TestOneDeltaRefreshesOneRow(t *testing.T) {
	u, stream := launchStreaming(t, 1000)
	if items, rows := len(u.messages.items), len(u.rows()); items != 2002 || rows < 5 || rows > 20 {
		t.Fatalf("%d messages have %d rows, want 2002 and a screenful", items, rows)
	}
	for _, delta := range []string{"wider", "\ntaller"} {
		refreshed := u.recordRefreshes(func() { stream(delta) })
		var texts []string
		for _, row := range u.rows() {
			if refreshed(row) {
				texts = append(texts, row.message.Text())
			}
		}
		if len(texts) != 1 || !strings.HasSuffix(texts[0], delta) {
			t.Errorf("%q refreshed the rows %q, want only its own", delta, texts)
		}
	}
}

func TestListFollowsTheEndUnlessScrolledUp(t *testing.T) {
	u, stream := launchStreaming(t, 50)
	more := strings.Repeat(" and more", 40)
	stream(more)
	u.checkLayout(true)

	watched := u.rows()[0]
	want := u.topOf(watched) + 300
	u.scrollBy(-300) // brings in rows whose heights were only estimated
	stream(more)
	if got := u.topOf(watched); !near(got, want) {
		t.Errorf("the row being read is at %v, want %v", got, want)
	}
	u.checkLayout(false)

	u.scrollBy(-1e6)
	u.sees(u.messages, "Question 0")
	u.checkLayout(false)

	u.scrollBy(1e6)
	stream(more)
	u.checkLayout(true)

	for _, size := range []fyne.Size{{Width: 760, Height: 500}, {Width: 1300, Height: 900}} {
		u.Resize(size)
		u.checkLayout(true)
	}
}

func TestLongReplyRewrapsOnlyItsEnd(t *testing.T) {
	u, stream := launchStreaming(t, 1)
	stream(strings.Repeat(" "+strings.Repeat("long ", 60)+"paragraph\n", 8) + strings.Repeat("endless ", 400))
	refreshed := u.recordRefreshes(func() { stream("end") })
	u.checkLayout(true)

	row := u.messages.items[len(u.messages.items)-1].row
	if !slices.Equal(strings.Fields(textOf(row)), strings.Fields(row.message.Text())) {
		t.Errorf("the row lost or split words:\n%s", textOf(row))
	}
	labels := visible[*widget.Label](row)
	if first := slices.IndexFunc(labels, func(l *widget.Label) bool { return refreshed(l) }); first < 2 || first != len(labels)-1 {
		t.Errorf("label %d of %d was refreshed, want only the last of several", first, len(labels))
	}
}
