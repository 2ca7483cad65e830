package viewer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

func selected(m *viewer.Model) viewer.Row { return m.Rows(m.SelectedIndex(), 1)[0] }

func inSight(m *viewer.Model, height int, name string) bool {
	return slices.ContainsFunc(m.Rows(m.Top(), height), func(row viewer.Row) bool { return row.Name == name })
}

func field(m *viewer.Model, label string) string {
	for _, f := range m.Detail().Fields {
		if f.Label == label {
			return f.Text
		}
	}
	return ""
}

var live = store.Connection{State: store.Live}

func TestTheFirstScreenShowsWhatNeedsAttention(t *testing.T) {
	m := modelOf(LoadTrace("fanout-failure"))
	m.SetHeight(5)
	Equal(t, "in sight", inSight(m, 5, "Explode"), true)
	Equal(t, "selected", selected(m).Name, "Explode")
	Equal(t, "first field", m.Detail().Fields[0].Label, "Error")
	Equal(t, "the other agents are folded", m.Len() < 45, true)
	Equal(t, "summary", m.Summary().Facts[1], viewer.Phrase{Text: "1 failure", Tone: viewer.Bad})

	m = modelOf(Load("subagent-approval-open").Recording)
	Equal(t, "the asker, not its relay", selected(m).Name, "Deploy")
	Equal(t, "requests", m.Summary().Requests, 1)
	Equal(t, "prompt", field(m, "Approval"), "Approve Deploy?")
}

func TestALaterFailureUnfoldsUnlessThePersonFolded(t *testing.T) {
	for _, folds := range []bool{false, true} {
		var follower trace.Follower
		m := viewer.New(nil)
		m.First()
		for c := range Prefixes(LoadTrace("fanout-failure"), 1) {
			root := follower.Follow("", c)
			m.Show(root, live)
			if _, chosen := m.State().Folds["turn0"]; folds && !chosen && root.Counts.Spans > 2 {
				m.Toggle("turn0")
			}
		}
		Equal(t, "shown", inSight(m, m.Len(), "Explode"), !folds)
		if folds {
			Equal(t, "the folded row tells", selected(m).Tags, []viewer.Phrase{{Text: "1 failure", Tone: viewer.Bad}})
			Equal(t, "next failure", m.NextFailure(1), true)
			Equal(t, "leads there", selected(m).Name, "Explode")
		}
	}
}

func TestAnUntouchedViewFollowsTheWork(t *testing.T) {
	var follower trace.Follower
	m := viewer.New(&viewer.Options{Recorded: true})
	for c := range Prefixes(Load("subagent-nested").Recording, 0) {
		root := follower.Follow("", c)
		m.Show(root, live)
		if root.Counts.Open > 0 && !m.Selected().Open() {
			t.Fatalf("at %d it shows %+v", c.View().Position(), selected(m))
		}
	}
	Equal(t, "at the end", m.SelectedIndex(), m.Len()-1)
}

func TestRowsAboveDoNotMoveTheView(t *testing.T) {
	var follower trace.Follower
	m := viewer.New(nil)
	m.SetHeight(4)
	m.UnfoldAll()
	var top string
	for c := range Prefixes(LoadTrace("fanout-failure"), 2) {
		m.Show(follower.Follow("", c), live)
		if top == "" && m.Len() > 40 {
			m.ScrollTo(30)
			top = m.Rows(30, 1)[0].Key
		}
	}
	Equal(t, "the top row", m.Rows(m.Top(), 1)[0].Key, top)
	Equal(t, "has moved down", m.Top() > 30, true)
}

func TestSearchAndFilter(t *testing.T) {
	m := modelOf(LoadTrace("fanout-failure"))
	m.Search(`"CITY":"oslo"}`)
	m.SetFilter(trace.Failed)
	Equal(t, "both", m.Summary().Matches, "no match")
	Equal(t, "only the root", m.Len(), 1)
	m.Search("")
	Equal(t, "the filter alone", m.Summary().Matches, "1 of 1")
	Equal(t, "with the way to it", m.Len(), 8)
	m.SetFilter("")

	m.Search("look at the SKY")
	Equal(t, "first", m.Summary().Matches, "1 of 31")
	m.NextMatch(-1)
	Equal(t, "backwards", m.Summary().Matches, "31 of 31")
	key := selected(m).Key
	m.Search("")
	Equal(t, "the match stays selected", selected(m).Key, key)
	Equal(t, "and in sight", m.Top() <= m.SelectedIndex() && m.SelectedIndex() < m.Top()+16, true)

	for range m.Filters() {
		m.NextFilter(-1)
	}
	Equal(t, "round the filters", m.Filter().State, "")
}

func TestSearchFindsTextAsItStreams(t *testing.T) {
	var follower trace.Follower
	m := viewer.New(nil)
	m.Search("words some")
	var found []string
	for c := range Prefixes(evetest.Recording{Root: new(Script).Begin().Stream(3).Lines}, 0) {
		m.Show(follower.Follow("", c), live)
		found = append(found, m.Summary().Matches)
	}
	Equal(t, "across two deltas", found[len(found)-3:], []string{"no match", "1 of 1", "1 of 1"})
}

func TestFolding(t *testing.T) {
	m := modelOf(Load("tool-call").Recording)
	step := func(do func(), index, rows int) {
		t.Helper()
		do()
		Equal(t, "selected and rows", [2]int{m.SelectedIndex(), m.Len()}, [2]int{index, rows})
	}
	step(m.Unfold, 1, 5)
	step(m.Fold, 1, 2)
	step(m.Fold, 0, 2)
	step(m.UnfoldAll, 0, 5)
	step(m.Last, 4, 5)
	step(m.FoldAll, 1, 2)
	step(func() { m.Select("call0") }, 3, 5)
	step(func() { Equal(t, "an unknown key", m.Select("none"), false) }, 3, 5)
	step(func() { m.Move(-100) }, 0, 5)
}

func TestBarsShareOneAxis(t *testing.T) {
	m := modelOf(Load("multi-turn").Recording)
	longest := 0.0
	for _, row := range allRows(m)[1:] {
		if row.Depth == 1 && row.Bar.From != 0 || !row.Bar.Shown || row.Bar.To < row.Bar.From {
			t.Errorf("%s: %+v", row.Key, row.Bar)
		}
		longest = max(longest, row.Bar.To)
	}
	Equal(t, "the longest turn fills it", longest, 1)

	m.Select("run1")
	m.Zoom()
	Equal(t, "zoomed", selected(m).Bar, viewer.Bar{To: 1, Shown: true})
	Equal(t, "another turn", m.Rows(1, 1)[0].Bar.Shown, false)
	m.Zoom()
	Equal(t, "and back", m.Axis().Zoomed, false)
}

func TestOpenSpansGrowWithTheClockWhileLive(t *testing.T) {
	root := trace.Of(Fold(Load("approval-open").Root))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(root.Latest) + 90*time.Second)
		m := viewer.New(nil)
		m.Show(root, live)
		Equal(t, "waited", field(m, "Waited"), "1m30s")
		time.Sleep(time.Minute)
		m.Tick()
		Equal(t, "later", field(m, "Waited"), "2m30s")
		var labels []string
		for _, tick := range m.Axis().Ticks {
			labels = append(labels, tick.Label)
		}
		Equal(t, "ticks", labels, []string{"0", "30s", "1m", "1m30s", "2m", "2m30s"})
		m.Show(root, store.Connection{})
		Equal(t, "offline", m.Moving() || field(m, "Waited") != "", false)
	})
}

func TestAnotherSessionStartsAfresh(t *testing.T) {
	m := viewer.New(nil)
	var follower trace.Follower
	m.Show(follower.Follow("a", Fold(Load("tool-call").Root)), live)
	m.Toggle("turn0")
	m.Show(follower.Follow("b", Fold(Load("tool-failure").Root)), live)
	Equal(t, "selected", selected(m).State, trace.Failed)
}

// everything returns all the text that a model can give.
func everything(m *viewer.Model) string {
	return fmt.Sprintf("%+v %+v %+v %+v", allRows(m), m.Summary(), m.Detail(), slices.Collect(m.Entries()))
}

func TestASharedViewHasNoSignIns(t *testing.T) {
	const link, code = "https://x.example/callback/SECRETPATH?a=1&state=SECRETSTATE", "WXYZ-1234"
	escaped := strings.NewReplacer("/", `\/`, "&", `\u0026`, "S", `\u0053`).Replace(link)
	commit := func(kind, data string) string {
		return `{"at":"2026-01-01T00:00:00.000Z","facts":[{"type":"` + kind + `","data":{` + data + `}}]}`
	}
	lines := new(Script).Begin().Lines
	lines = append(lines,
		commit("interaction.opened", `"interactionId":"i","subject":{"turnId":"turn_1"},"request":{"kind":"sign-in",`+
			`"prompt":"Open https://x.example/SECRETOTHER with `+code+`","signIn":{"name":"n","url":"`+link+`","userCode":"`+code+`"}}`),
		commit("call.requested", `"callId":"c","owner":{"runId":"run_3"},"capability":{"kind":"tool","name":"t","label":"`+link+`"},`+
			`"input":{"pad":"`+strings.Repeat("x", 110)+`","url":"`+escaped+`"}`),
		commit("call.settled", `"callId":"c","outcome":"failed","output":"`+escaped+`","error":{"code":"`+code+`","message":"see `+link+`"}`),
	)
	for _, r := range strings.Repeat("and ", 30) + link + " " + code {
		lines = append(lines, `{"progress":{"type":"content.delta","scope":{"runId":"run_3"},"data":{"partId":"p","kind":"text","delta":"`+string(r)+`"}}}`)
	}
	var follower trace.Follower
	shared := viewer.New(&viewer.Options{Shared: true})
	searching := viewer.New(&viewer.Options{Shared: true})
	searching.Search("secret")
	for c := range Prefixes(evetest.Recording{Root: lines}, 0) {
		root := follower.Follow("", c)
		searching.Show(root, live)
		Equal(t, "a live search tells nothing", searching.Summary().Matches, "no match")
		shared.Show(root, live)
		shared.Select("run0")
		if text := strings.ToUpper(everything(shared)); strings.Contains(text, "SECR") || strings.Contains(text, "X.EXAMPLE") || strings.Contains(text, "WXYZ") {
			t.Fatalf("at %d: %s", c.View().Position(), text)
		}
	}
	shared.Search("secretpath")
	Equal(t, "a search tells nothing", shared.Summary().Matches, "no match")

	own := modelOf(evetest.Recording{Root: lines})
	Equal(t, "the owner's link", field(own, "Link"), link)
	Equal(t, "the owner's code", field(own, "Code"), code)
}

func TestHugeValuesAreShortened(t *testing.T) {
	m := modelOf(evetest.Recording{Root: new(Script).Begin().Calls(1, 2<<20).Lines})
	m.Select("call0")
	if output := field(m, "Output"); len(output) > 300<<10 || !strings.Contains(output, "shortened from") {
		t.Errorf("%d bytes", len(output))
	}
}
