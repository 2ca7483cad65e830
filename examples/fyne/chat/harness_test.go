package chat

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
)

const patience = time.Minute

// loopDriver makes the test's goroutine Fyne's. The plain test driver runs
// fyne.DoAndWait on the caller's, where it would race with the test.
type loopDriver struct {
	fyne.Driver
	calls chan func()
	quit  chan struct{}
	// refreshed, if set, collects every object that asks to be painted again.
	refreshed map[fyne.CanvasObject]bool
}

func (d *loopDriver) DoFromGoroutine(call func(), _ bool) {
	done := make(chan struct{})
	select {
	case d.calls <- func() { defer close(done); call() }:
		<-done
	case <-d.quit:
	}
}

func (d *loopDriver) CanvasForObject(object fyne.CanvasObject) fyne.Canvas {
	if d.refreshed == nil {
		return d.Driver.CanvasForObject(object)
	}
	return recordingCanvas{d.Driver.CanvasForObject(object), d.refreshed}
}

type recordingCanvas struct {
	fyne.Canvas
	refreshed map[fyne.CanvasObject]bool
}

func (c recordingCanvas) Refresh(object fyne.CanvasObject) { c.refreshed[object] = true }

type loopApp struct {
	fyne.App
	driver *loopDriver
}

func (a loopApp) Driver() fyne.Driver { return a.driver }

// A user works a window through what is visible in it.
type user struct {
	*Window
	t      *testing.T
	driver *loopDriver
	quit   func()
}

func launch(t *testing.T, cfg Config) *user {
	t.Helper()
	session, err := Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	base := test.NewApp()
	app := loopApp{base, &loopDriver{Driver: base.Driver(), calls: make(chan func()), quit: make(chan struct{})}}
	fyne.SetCurrentApp(app)
	u := &user{Window: NewWindow(app, session), t: t, driver: app.driver}
	u.quit = sync.OnceFunc(func() {
		close(app.driver.quit)
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(u.quit)
	u.waitFor("the first snapshot", func() bool { return u.header.connection.Text != "" })
	return u
}

func serve(t *testing.T, opts *evetest.Options) (*evetest.Server, Config) {
	t.Helper()
	server := evetest.NewServer(opts)
	t.Cleanup(server.Close)
	return server, Config{URL: server.URL, ArchiveDir: t.TempDir()}
}

func launchWith(t *testing.T, agent evetest.Agent) *user {
	t.Helper()
	_, cfg := serve(t, &evetest.Options{Agent: agent})
	return launch(t, cfg)
}

// waitFor runs Fyne's goroutine until done holds.
func (u *user) waitFor(what string, done func() bool) {
	u.t.Helper()
	deadline := time.After(patience)
	recheck := time.Tick(20 * time.Millisecond) // for conditions outside the window
	for !done() {
		select {
		case call := <-u.driver.calls:
			call()
		case <-recheck:
		case <-deadline:
			u.t.Fatalf("no sign of %s; the window shows:\n%s", what, textOf(u.Content()))
		}
	}
}

func (u *user) sees(where fyne.CanvasObject, texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		u.waitFor(text, func() bool { return strings.Contains(textOf(where), text) })
	}
}

func (u *user) waitUntilIdle() {
	u.t.Helper()
	u.waitFor("the end of the turn", func() bool {
		return u.composer.stop.Disabled() && u.session.store.Snapshot().Status() == store.Idle
	})
}

func (u *user) says(text string) { submit(u.composer.entry, text) }

func (u *user) taps(label string) {
	u.t.Helper()
	u.waitFor("the button "+label, func() bool {
		for _, button := range visible[*widget.Button](u.Content()) {
			if button.Text == label && !button.Disabled() {
				test.Tap(button)
				return true
			}
		}
		return false
	})
}

func submit(entry *widget.Entry, text string) {
	entry.SetText(text)
	entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
}

// visible returns the objects of one type at or below root.
func visible[T fyne.CanvasObject](root fyne.CanvasObject) (found []T) {
	if !root.Visible() {
		return nil
	}
	if match, ok := root.(T); ok {
		found = append(found, match)
	}
	var children []fyne.CanvasObject
	switch root := root.(type) {
	case *fyne.Container:
		children = root.Objects
	case *container.Scroll:
		children = []fyne.CanvasObject{root.Content}
	case fyne.Widget:
		children = test.WidgetRenderer(root).Objects()
	}
	for _, child := range children {
		found = slices.Concat(found, visible[T](child))
	}
	return found
}

func textOf(root fyne.CanvasObject) string {
	var text strings.Builder
	for _, label := range visible[*widget.Label](root) {
		text.WriteString(label.Text + "\n")
	}
	return text.String()
}
