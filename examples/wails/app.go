package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// commandTimeout is longer than the 20 s for which the client retries a send.
const commandTimeout = 30 * time.Second

// An App is one chat. The page calls its exported methods, and sees what they did
// through a [Feed].
type App struct {
	store   *store.Store
	window  window
	welcome Welcome
	// hasAnswered tells refusals that are news from those met while catching up.
	hasAnswered atomic.Bool

	// archiveMu keeps a save from bringing back a chat that NewChat has dropped.
	archiveMu sync.Mutex
	archive   archiveFile
	savedLast bool
}

// Welcome is what the page needs once, beside the store's state.
type Welcome struct {
	Agent       string       `json:"agent"`
	Suggestions []Suggestion `json:"suggestions,omitempty"`
	Warning     string       `json:"warning,omitempty"`
}

// A Suggestion is a message to offer in an empty chat.
type Suggestion struct {
	Message     string `json:"message"`
	Description string `json:"description"`
}

// openApp continues the last chat with the agent, or else begins a new one.
func openApp(agent *agent, archiveDir string, window window) *App {
	a := &App{
		window:  window,
		welcome: Welcome{Agent: agent.name, Suggestions: agent.suggestions},
		archive: archiveFor(archiveDir, agent.address),
	}
	opts := &store.Options{
		FollowAgents: observe.All,
		OnEvent:      a.reportRefusal,
		OnFinish: func(*store.Snapshot) {
			if err := a.save(false); err != nil {
				window.warn(err.Error())
			}
		},
	}
	var err error
	if a.store, err = a.archive.restore(agent.client, opts); err == nil {
		err = agent.remind(a.store.Snapshot())
	}
	if err != nil {
		a.store = store.New(agent.client, opts)
		if !errors.Is(err, fs.ErrNotExist) {
			a.welcome.Warning = "The last chat could not be restored: " + err.Error()
		}
	}
	a.store.Observe() // until close
	return a
}

// Welcome returns what does not change while the app runs.
func (a *App) Welcome() Welcome { return a.welcome }

// Send returns once the agent has accepted the message.
func (a *App) Send(text string) error {
	return command(func(ctx context.Context) error {
		_, err := a.store.Send(ctx, client.Text(text))
		return err
	})
}

// Answer decides an approval, question or budget prompt.
func (a *App) Answer(answer event.Answer) error {
	a.hasAnswered.Store(true)
	return command(func(ctx context.Context) error {
		_, err := a.store.Respond(ctx, answer)
		return err
	})
}

// Stop cancels the turn that is running or waiting.
func (a *App) Stop() error {
	return command(func(ctx context.Context) error {
		_, err := a.store.Cancel(ctx)
		return err
	})
}

// Reconnect reads again after the store has given up.
func (a *App) Reconnect() error { return command(a.store.Resume) }

// NewChat empties the window and forgets the saved chat.
func (a *App) NewChat() error {
	a.archiveMu.Lock()
	defer a.archiveMu.Unlock()
	a.store.NewSession()
	return a.archive.remove()
}

// OpenLink shows a web page in the system's browser. Links come from the agent, and
// other schemes could start any program.
func (a *App) OpenLink(link string) error {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("only http and https links can be opened")
	}
	a.window.openBrowser(parsed.String())
	return nil
}

// reportRefusal says why a request is open again, which the snapshot does not.
func (a *App) reportRefusal(e event.Event) {
	if settled, ok := e.Data.(event.ResponseSettled); ok && settled.Outcome == event.Refused && a.hasAnswered.Load() {
		a.window.warn("The answer was refused. " + settled.Reason)
	}
}

// save takes the store's own snapshot, since a callback's may be of an earlier chat.
// Callbacks can also outlive the store, and must not write while the process exits.
func (a *App) save(last bool) error {
	a.archiveMu.Lock()
	defer a.archiveMu.Unlock()
	if a.savedLast {
		return nil
	}
	a.savedLast = last
	if err := a.archive.save(a.store.Snapshot()); err != nil {
		return fmt.Errorf("the chat could not be saved: %w", err)
	}
	return nil
}

func (a *App) close() error {
	a.store.Close()
	return a.save(true)
}

func command(do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	// Being interrupted by a new chat is what the person asked for.
	if err := do(ctx); !errors.Is(err, store.ErrReplaced) {
		return err
	}
	return nil
}
