package evefyne

import (
	"cmp"

	"fyne.io/fyne/v2"

	"github.com/evestore/evestore/ui"
)

// DefaultMaxUpload is the most bytes of a message's attachments together.
const DefaultMaxUpload = 10 << 20

// Options configures a chat. The zero value is ready.
type Options struct {
	// Words replaces the English ones.
	Words *ui.Words
	// Tools has views of calls, by the tool's name. One is called whenever its call has
	// changed, and may return nil for the usual view.
	Tools map[string]func(ui.Call) fyne.CanvasObject
	// Suggestions are first messages that an empty chat offers.
	Suggestions []string
	// MaxUpload replaces [DefaultMaxUpload]. With -1 there are no attachments.
	MaxUpload int64
}

func (opts *Options) withDefaults() Options {
	o := *cmp.Or(opts, &Options{})
	o.Words = cmp.Or(o.Words, ui.English())
	o.MaxUpload = cmp.Or(o.MaxUpload, DefaultMaxUpload)
	return o
}
