package evefyne

import (
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/data/binding"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// ErrReadOnly is what setting a binding returns.
var ErrReadOnly = errors.New("evefyne: the binding is read-only")

// Bind returns a read-only binding of what pick finds in a feed's snapshot. Its
// listeners are told only when that changes.
func Bind[T comparable](f *Feed, pick func(*store.Snapshot) T) binding.Item[T] {
	return &bound[T]{feed: f, pick: pick, listen: f.listen, stops: map[binding.DataListener]func(){}}
}

// bindControl is not worked out again for a frame of streaming text.
func bindControl[T comparable](f *Feed, pick func(ui.Chat) T) binding.Item[T] {
	ofSnapshot := func(snap *store.Snapshot) T { return pick(ui.Of(snap, f.opts.Words)) }
	return &bound[T]{feed: f, pick: ofSnapshot, listen: f.listenToControls, stops: map[binding.DataListener]func(){}}
}

// Status returns a binding of the [store.Status]: idle, busy or resuming.
func (f *Feed) Status() binding.String {
	return Bind(f, func(snap *store.Snapshot) string { return string(snap.Status()) })
}

// Title returns a binding of the beginning of the first message.
func (f *Feed) Title() binding.String { return bindControl(f, ui.Chat.Title) }

// Activity returns a binding of what the agent is doing, in words.
func (f *Feed) Activity() binding.String {
	return bindControl(f, func(c ui.Chat) string { return c.Activity().Text })
}

// Connection returns a binding of how the connection stands, in words.
func (f *Feed) Connection() binding.String {
	return bindControl(f, func(c ui.Chat) string { return c.Connection().Text })
}

// TakesInput returns a binding that is false once the chat is over.
func (f *Feed) TakesInput() binding.Bool { return bindControl(f, ui.Chat.TakesInput) }

// CanStop returns a binding of whether there is a turn to stop.
func (f *Feed) CanStop() binding.Bool {
	return bindControl(f, func(c ui.Chat) bool { return c.Stoppable() != "" })
}

// OpenRequests returns a binding of how many things a person is being asked.
func (f *Feed) OpenRequests() binding.Int {
	return bindControl(f, func(c ui.Chat) int { return len(c.Requests()) })
}

// Like Fyne's own bindings, a bound value may be used on any goroutine.
type bound[T comparable] struct {
	feed   *Feed
	pick   func(*store.Snapshot) T
	listen func(func()) (stop func())
	stops  map[binding.DataListener]func()
}

func (b *bound[T]) Get() (T, error) { return b.pick(b.feed.snap.Load()), nil }

func (b *bound[T]) Set(T) error { return ErrReadOnly }

func (b *bound[T]) AddListener(listener binding.DataListener) {
	fyne.Do(func() {
		b.remove(listener)
		var told *T
		b.stops[listener] = b.listen(func() {
			if now := b.pick(b.feed.snap.Load()); told == nil || now != *told {
				told = &now
				listener.DataChanged()
			}
		})
	})
}

func (b *bound[T]) RemoveListener(listener binding.DataListener) {
	fyne.Do(func() { b.remove(listener) })
}

func (b *bound[T]) remove(listener binding.DataListener) {
	if stop, listens := b.stops[listener]; listens {
		delete(b.stops, listener)
		stop()
	}
}
