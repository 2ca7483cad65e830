package tui_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/tui"
)

type screen struct {
	*tui.Model
	t *testing.T
}

func show(t *testing.T, rec evetest.Recording, width, height int) screen {
	m := tui.New(t.Context(), nil, nil)
	m.Viewer().Show(trace.Of(Whole(rec)), store.Connection{})
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return screen{Model: m, t: t}
}

var named = map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "down": tea.KeyDown, "left": tea.KeyLeft}

// press presses named keys, and types anything else. It returns the last command.
func (s screen) press(keys ...string) (cmd tea.Cmd) {
	for _, name := range keys {
		s.View() // as a program does between messages
		if code, ok := named[name]; ok {
			_, cmd = s.Update(tea.KeyPressMsg{Code: code})
			continue
		}
		for _, r := range name {
			_, cmd = s.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return cmd
}

func (s screen) text() string { return ansi.Strip(s.Render()) }

func (s screen) has(text string, want bool) {
	s.t.Helper()
	if strings.Contains(s.text(), text) != want {
		s.t.Fatalf("%q should be there: %v\n%s", text, want, s.text())
	}
}

// find returns the cell at which a text begins.
func (s screen) find(text string) (x, y int) {
	s.t.Helper()
	s.has(text, true)
	before, _, _ := strings.Cut(s.text(), text)
	return ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:]), strings.Count(before, "\n")
}

func TestAFailureAmongManyAt80By24(t *testing.T) {
	s := show(t, LoadTrace("fanout-failure"), 80, 24)
	s.has("✗ Explode", true)
	s.has("1 failure", true)
	s.has("━", true)
	s.has("? help", true)
	s.press("enter")
	s.has("The tool broke on purpose.", true)
	s.has("ACTION_RESULT_FAILED", true)
	s.has("└── ✗ Explode", true)
}

func TestKeys(t *testing.T) {
	s := show(t, LoadTrace("fanout-failure"), 80, 24)
	s.press("g")
	s.has("Explode", false)
	s.press("f")
	s.has("Explode", true)

	s.press("/", "q sky")
	Equal(t, "typing", s.Typing(), true)
	s.has("no match", true)
	s.press("esc", "/", "the sky", "down", "enter", "n")
	s.has("/the sky  3 of 31", true)
	s.press("esc", "s")
	s.has("Filter: failed  1 of 1", true)
	s.press("esc", "-")
	s.has("▸ ✓ turn_0  1 failure", true)

	s.press("tab", "G")
	s.has("Span ID", true)
	s.press("esc", "?")
	s.has("fold/unfold all", true)
	Equal(t, "quit", s.press("q")(), tea.Msg(tea.QuitMsg{}))
}

func TestEmbedded(t *testing.T) {
	s := show(t, Load("tool-call").Recording, 80, 24)
	const left, top = 10, 5
	s.SetBounds(left, top, 70, 20)
	s.Update(tea.WindowSizeMsg{Width: 200, Height: 60})
	Equal(t, "lines", strings.Count(s.text(), "\n")+1, 20)
	Equal(t, "q is the host's", s.press("q") == nil, true)
	s.has("quit", false)

	click := func(text string) {
		x, y := s.find(text)
		s.Update(tea.MouseClickMsg{X: left + x, Y: top + y, Button: tea.MouseLeft})
	}
	click("Look at")
	Equal(t, "selected", s.Viewer().Selected().Tool, "weather")
	click("Look at")
	s.has(`"city"`, true)
	s.Update(tea.MouseWheelMsg{X: left, Y: top + 15, Button: tea.MouseWheelDown})
	s.has(" 4–", true)
	s.Update(tea.MouseClickMsg{X: 2, Y: top + 2, Button: tea.MouseLeft})
	Equal(t, "after a click outside", s.Viewer().Selected().Tool, "weather")
	click("▾ ✓ turn_0")
	s.has("Look at", false)
}

var (
	styles    = regexp.MustCompile("\x1b\\[[0-9;]*m")
	freeTexts = regexp.MustCompile(`"(text|value|label|name|agentName|message|prompt|modelId|finishReason|city|target|url|userCode)":"[^"\\]*"`)
)

// hostile puts the worst in every text of a recording.
func hostile(name string) evetest.Recording {
	worst := Must(json.Marshal("\x1b[2J\x1b[5m\x1b]0;x\a\r\u009b\u202e\u2066東京👩‍👩‍👧e\u0301\t\n" + strings.Repeat("長w", 300)))
	var rec evetest.Recording
	for _, line := range Load(name).Root {
		rec.Root = append(rec.Root, freeTexts.ReplaceAllString(line, `"$1":`+string(worst)))
	}
	return rec
}

func TestEverySizeIsFilledWithPlainText(t *testing.T) {
	recs := []evetest.Recording{{Root: Load("plain").Root[:1]}, Load("subagent-nested").Recording, hostile("approval-open"), hostile("tool-failure"), hostile("sign-in")}
	for _, rec := range recs {
		for _, size := range [][2]int{{1, 1}, {2, 30}, {9, 3}, {23, 7}, {41, 14}, {80, 24}, {121, 2}, {210, 50}} {
			s := show(t, rec, size[0], size[1])
			for _, key := range []string{"enter", "down", "down", "down", "z", "tab", "G", "esc", "?", "esc", "/", "東\x1b", "esc", "s"} {
				s.press(key)
				s.checkFilled(size[0], size[1])
			}
		}
	}
}

func (s screen) checkFilled(width, height int) {
	s.t.Helper()
	drawn := s.Render()
	lines := strings.Split(styles.ReplaceAllString(drawn, ""), "\n")
	steers := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	for _, line := range lines {
		if len(lines) != height || ansi.StringWidth(line) != width || strings.ContainsFunc(line, steers) || strings.Contains(drawn, "\x1b[5m") {
			s.t.Fatalf("at %dx%d, %d lines with %q", width, height, len(lines), line)
		}
	}
}

func TestColoursSuitTheBackground(t *testing.T) {
	s := show(t, Load("tool-failure").Recording, 80, 24)
	s.Update(tea.BackgroundColorMsg{Color: ansi.RGBColor{R: 255, G: 255, B: 255}})
	light := s.Render()
	s.Update(tea.BackgroundColorMsg{Color: ansi.RGBColor{}})
	Equal(t, "they differ", s.Render() != light, true)
	Equal(t, "only in style", s.text(), ansi.Strip(light))
	Equal(t, "the selection needs none", strings.Count(s.text(), "›"), 1)
}

func TestNoticesAndErrorsAreShownWhole(t *testing.T) {
	s := screen{Model: tui.New(t.Context(), nil, &tui.Options{Notice: "line 3 was not understood"}), t: t}
	s.has("line 3", true)
	s.press("down")
	s.has("line 3", false)
	failure := errors.New(strings.Repeat("and then ", 10) + "the server said no")
	s.Viewer().Show(trace.Of(Fold(Load("plain").Root)), store.Connection{Err: failure})
	s.has("the server said no", true)
	s.checkFilled(80, 24)
}

func TestAProgramFollowsAStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, evetest.Options{})
		id := server.Play("root", Load("subagent-nested").Recording, 10*time.Millisecond).ID()
		s := store.New(c, &store.Options{SessionID: id, FollowAgents: observe.All})
		defer s.Close()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := tui.New(ctx, s, nil)
		program := tea.NewProgram(m, tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithoutSignalHandler(), tea.WithWindowSize(100, 30))
		time.AfterFunc(10*time.Second, program.Quit)
		Must(program.Run())
		screen{Model: m, t: t}.has("✓ intern", true)
		screen{Model: m, t: t}.has("live", true)
	})
}
