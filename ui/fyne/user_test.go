package evefyne_test

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

var baseApp fyne.App

func TestMain(m *testing.M) {
	baseApp = test.NewApp()
	baseApp.Settings().SetTheme(theme.DefaultTheme())
	os.Exit(m.Run())
}

// A loopDriver makes the test's goroutine Fyne's. As Fyne's own does, it runs work on
// the caller's goroutine once it has quit.
type loopDriver struct {
	fyne.Driver
	work chan func()
	quit atomic.Bool
}

func (d *loopDriver) DoFromGoroutine(work func(), _ bool) {
	if d.quit.Load() {
		work()
	} else {
		d.work <- work
	}
}

type loopApp struct {
	fyne.App
	driver *loopDriver
	opened []string
}

func (a *loopApp) Driver() fyne.Driver { return a.driver }

func (a *loopApp) OpenURL(address *url.URL) error {
	a.opened = append(a.opened, address.String())
	return nil
}

// A user works a window through what can be seen in it.
type user struct {
	tb     testing.TB
	app    *loopApp
	window fyne.Window
	server *evetest.Server
	client *client.Client
}

func newUser(tb testing.TB, opts evetest.Options) *user {
	tb.Helper()
	u := &user{tb: tb, app: &loopApp{App: baseApp, driver: &loopDriver{Driver: baseApp.Driver(), work: make(chan func(), 1000)}}}
	fyne.SetCurrentApp(u.app)
	u.server, u.client = Serve(tb, opts)
	u.window = baseApp.NewWindow("")
	return u
}

func withUser(t *testing.T, opts evetest.Options, run func(*user)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		u := newUser(t, opts)
		t.Cleanup(func() { // after the stores have closed
			u.window.SetContent(new(canvas.Rectangle))
			u.wait(5 * time.Second)
			u.window.Close()
		})
		run(u)
	})
}

func (u *user) newStore(opts store.Options) *store.Store {
	opts.FollowAgents = observe.All
	s := store.New(u.client, &opts)
	u.tb.Cleanup(func() { _ = s.Close() })
	return s
}

func (u *user) show(content fyne.CanvasObject, width float32) {
	u.window.SetContent(content)
	u.window.Resize(fyne.NewSize(width, 600))
}

func (u *user) opensChat(width float32, opts *evefyne.Options) *evefyne.Chat {
	chat := evefyne.NewChat(u.newStore(store.Options{}), opts)
	u.show(chat, width)
	return chat
}

// wait runs Fyne's loop for a while.
func (u *user) wait(d time.Duration) {
	for over := time.After(d); ; {
		select {
		case work := <-u.app.driver.work:
			work()
		case <-over:
			return
		}
	}
}

// A sight is an object that is at least partly in view.
type sight struct {
	object fyne.CanvasObject
	at     fyne.Position
}

func (u *user) sights() (all []sight) {
	var walk func(object fyne.CanvasObject, at fyne.Position, top, bottom float32)
	walk = func(object fyne.CanvasObject, at fyne.Position, top, bottom float32) {
		at = at.Add(object.Position())
		if !object.Visible() || at.Y > bottom || at.Y+object.Size().Height < top {
			return
		}
		all = append(all, sight{object: object, at: at})
		if _, clips := object.(fyne.Scrollable); clips {
			top = max(top, at.Y+1)
			bottom = min(bottom, at.Y+object.Size().Height-1)
		}
		var children []fyne.CanvasObject
		switch object := object.(type) {
		case *fyne.Container:
			children = object.Objects
		case fyne.Widget:
			children = test.WidgetRenderer(object).Objects()
		}
		for _, child := range children {
			walk(child, at, top, bottom)
		}
	}
	on := u.window.Canvas()
	walk(cmp.Or(on.Overlays().Top(), on.Content()), fyne.Position{}, 0, on.Size().Height)
	return all
}

func textOf(s sight) string {
	if text, ok := s.object.(*canvas.Text); ok {
		return text.Text
	}
	return ""
}

// screen returns the texts in view, with those that touch joined.
func (u *user) screen() string {
	var all strings.Builder
	var end float32
	for _, s := range u.sights() {
		if textOf(s) == "" {
			continue
		}
		if gap := s.at.X - end; gap > 0.5 || gap < -0.5 {
			all.WriteString("\n")
		}
		all.WriteString(textOf(s))
		end = s.at.X + s.object.MinSize().Width
	}
	return all.String() + "\n"
}

func (u *user) waitFor(what string, done func() bool) {
	u.tb.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); u.wait(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.tb.Fatalf("no sign of %s; the window shows:%s", what, u.screen())
		}
	}
}

func (u *user) sees(texts ...string) {
	u.tb.Helper()
	for _, text := range texts {
		u.waitFor(text, func() bool { return strings.Contains(u.screen(), text) })
	}
}

func (u *user) doesNotSee(text string) {
	u.tb.Helper()
	u.waitFor("the end of "+text, func() bool { return !strings.Contains(u.screen(), text) })
}

// finds returns a point near the start of the last text that is, or else holds, a label.
func (u *user) finds(label string) fyne.Position {
	u.tb.Helper()
	u.sees(label)
	sights := u.sights()
	slices.Reverse(sights)
	i := slices.IndexFunc(sights, func(s sight) bool { return textOf(s) == label })
	if i < 0 {
		i = slices.IndexFunc(sights, func(s sight) bool { return strings.Contains(textOf(s), label) })
	}
	return sights[i].at.AddXY(min(sights[i].object.Size().Width, 2), sights[i].object.Size().Height/2)
}

func (u *user) tapsAt(at fyne.Position) { test.TapCanvas(u.window.Canvas(), at) }

// taps takes a moment to read first.
func (u *user) taps(label string) {
	u.tb.Helper()
	u.sees(label)
	u.wait(time.Second)
	u.tapsAt(u.finds(label))
}

func (u *user) buttonsWith(icon fyne.Resource) (buttons []*widget.Button) {
	for _, s := range u.sights() {
		if button, ok := s.object.(*widget.Button); ok && button.Icon != nil && button.Icon.Name() == icon.Name() {
			buttons = append(buttons, button)
		}
	}
	return buttons
}

type field interface {
	fyne.Focusable
	SetText(string)
	SelectedText() string
}

func (u *user) fields() (fields []field) {
	for _, s := range u.sights() {
		if f, ok := s.object.(field); ok {
			if _, isEntry := f.(fyne.Disableable); isEntry {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

func (u *user) types(text string) {
	fields := u.fields()
	fields[len(fields)-1].SetText(text)
}

func (u *user) says(text string) {
	u.types(text)
	fields := u.fields()
	fields[len(fields)-1].TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
}

var inMessages = fyne.NewPos(100, 100)

func (u *user) scrolls(down float32) { test.Scroll(u.window.Canvas(), inMessages, 0, -down) }

func (u *user) copies() string {
	u.window.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(new(fyne.ShortcutCopy))
	return u.app.Clipboard().Content()
}

func (u *user) copiesAll() string {
	test.Drag(u.window.Canvas(), inMessages, 1, 0)
	u.window.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(new(fyne.ShortcutSelectAll))
	return u.copies()
}

// checkFits fails if a text overlaps another or leaves the window.
func (u *user) checkFits() {
	u.tb.Helper()
	var line []sight
	for _, s := range u.sights() {
		if strings.TrimSpace(textOf(s)) == "" {
			continue
		}
		if s.at.X < 0 || s.at.X+s.object.MinSize().Width > u.window.Canvas().Size().Width {
			u.tb.Errorf("%q leaves the window", textOf(s))
		}
		line = slices.DeleteFunc(line, func(other sight) bool { return max(other.at.Y-s.at.Y, s.at.Y-other.at.Y) > 4 })
		for _, other := range line {
			if other.at.X < s.at.X && other.at.X+other.object.MinSize().Width > s.at.X+0.5 {
				u.tb.Errorf("%q overprints %q", textOf(other), textOf(s))
			}
		}
		line = append(line, s)
	}
}
