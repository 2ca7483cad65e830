package tui

import (
	"cmp"
	"context"
	"image"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/viewer"
)

// Options configures a [Model]. The zero value is ready.
type Options struct {
	Viewer viewer.Options
	// Keys defaults to [DefaultKeys].
	Keys *Keys
	// Passive is for a program that reads no input: there is no help line, no mouse
	// and no question to the terminal.
	Passive bool
	// Notice is shown below the tree until the first key.
	Notice string
}

// A Model is the component.
type Model struct {
	ctx    context.Context
	store  *store.Store
	viewer *viewer.Model
	keys   Keys
	colors palette

	bounds   image.Rectangle
	embedded bool
	passive  bool
	ticking  bool

	mode    mode
	details paneState
	pane    pane
	input   textinput.Model
	notice  string
}

// A mode says what the keys are for.
type mode int

const (
	browsing mode = iota
	typing
	reading // the details fill the view
	helping
)

type paneState int

const (
	openIfWide paneState = iota
	open
	closed
)

// New returns a component that, from its Init until ctx ends, observes and shows a
// store. With a nil store it shows what its [Model.Viewer] is given. opts may be nil.
func New(ctx context.Context, s *store.Store, opts *Options) *Model {
	opts = cmp.Or(opts, new(Options))
	m := &Model{
		ctx:     ctx,
		store:   s,
		viewer:  viewer.New(&opts.Viewer),
		colors:  anyBackground,
		bounds:  image.Rect(0, 0, 80, 24),
		passive: opts.Passive,
		input:   newInput(),
		notice:  opts.Notice,
	}
	m.keys = *cmp.Or(opts.Keys, DefaultKeys(m.viewer.Words()))
	m.fit()
	if s != nil {
		m.viewer.Update(s.Snapshot())
	}
	return m
}

func newInput() textinput.Model {
	input := textinput.New()
	input.Prompt = "/"
	input.CharLimit = 256
	input.SetStyles(textinput.Styles{})
	return input
}

// Viewer returns the model that the component draws, to ask what is selected or to
// steer it.
func (m *Model) Viewer() *viewer.Model { return m.viewer }

// SetBounds places the component on its host's screen. From then on it ignores the
// window's size and the mouse outside its bounds, and leaves quitting to the host.
func (m *Model) SetBounds(x, y, width, height int) {
	m.embedded = true
	m.bounds = image.Rect(x, y, x+max(width, 0), y+max(height, 0))
	m.fit()
}

// Typing reports whether the person is typing a search, and so needs every key.
func (m *Model) Typing() bool { return m.mode == typing }

// Messages name their component, since a host may have several.
type (
	snapshotMsg struct {
		to   *Model
		snap *store.Snapshot
	}
	tickMsg struct{ to *Model }
)

const (
	frameInterval = time.Second / 30
	tickInterval  = 100 * time.Millisecond
)

// Init starts to follow the store.
func (m *Model) Init() tea.Cmd {
	var cmds []tea.Cmd
	if !m.passive {
		cmds = append(cmds, tea.RequestBackgroundColor)
	}
	if m.store != nil {
		context.AfterFunc(m.ctx, m.store.Observe())
		cmds = append(cmds, m.awaitSnapshot(nil))
	}
	return tea.Batch(cmds...)
}

func (m *Model) awaitSnapshot(last *store.Snapshot) tea.Cmd {
	return func() tea.Msg {
		if pace.Sleep(m.ctx, frameInterval) != nil {
			return nil
		}
		for snap := range m.store.Watch(m.ctx) {
			if snap != last {
				return snapshotMsg{to: m, snap: snap}
			}
		}
		return nil
	}
}

// Update takes a message, and returns the same Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case snapshotMsg:
		if msg.to == m {
			m.viewer.Update(msg.snap)
			cmd = m.awaitSnapshot(msg.snap)
		}
	case tickMsg:
		if msg.to == m {
			m.ticking = false
			m.viewer.Tick()
		}
	case tea.WindowSizeMsg:
		if !m.embedded && msg.Width > 0 && msg.Height > 0 {
			m.bounds = image.Rect(0, 0, msg.Width, msg.Height)
		}
	case tea.BackgroundColorMsg:
		m.colors = paletteFor(msg.IsDark())
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	default:
		if m.mode == typing {
			cmd = m.edit(msg)
		}
	}
	m.fit()
	return m, tea.Batch(cmd, m.keepTicking())
}

func (m *Model) keepTicking() tea.Cmd {
	if m.ticking || !m.viewer.Moving() || m.ctx.Err() != nil {
		return nil
	}
	m.ticking = true
	return tea.Tick(tickInterval, func(time.Time) tea.Msg { return tickMsg{to: m} })
}

// View returns the component as a whole screen, with the mouse on.
func (m *Model) View() tea.View {
	view := tea.NewView(m.Render())
	view.AltScreen = true
	if !m.passive {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}
