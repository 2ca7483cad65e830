package main

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/tui"
)

// A terminal is a standard output that a person watches. It is nil for any other.
type terminal struct{ file *os.File }

func terminalOf(out io.Writer) *terminal {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &terminal{file: file}
}

// hasKeyboard reports whether keys can be read, also when standard input is a pipe.
func hasKeyboard() bool {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return true
	}
	in, out, err := tea.OpenTTY()
	if err == nil {
		in.Close()
		out.Close()
	}
	return err == nil
}

func (t *terminal) style() trace.Style {
	if t == nil {
		return trace.Style{}
	}
	width, _, _ := term.GetSize(int(t.file.Fd())) // without a size, nothing is fitted
	return trace.Style{Width: width - 1, Color: os.Getenv("NO_COLOR") == ""}
}

// runViewer gives the screen to a viewer until the person quits or ctx ends.
func (cfg *config) runViewer(ctx context.Context, viewer *tui.Model) error {
	opts := []tea.ProgramOption{tea.WithOutput(cfg.terminal.file), tea.WithoutSignalHandler()}
	if cfg.display != exploring {
		opts = append(opts, tea.WithInput(nil))
	}
	program := tea.NewProgram(viewer, opts...)
	// Quitting restores the terminal, where a cancelled context would kill the program.
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// heldText keeps warnings off a screen that a viewer has.
type heldText struct {
	mu   sync.Mutex
	text strings.Builder
}

// maxHeld bounds the warnings of a viewer that is left open for days.
const maxHeld = 64 << 10

func (h *heldText) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.text.Len() < maxHeld {
		h.text.Write(p)
	}
	return len(p), nil
}

func (h *heldText) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.text.String()
}
