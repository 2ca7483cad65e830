package web

import (
	"cmp"
	"crypto/rand"
	"html/template"
	"log/slog"
	"net/http"
	"sync"

	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/viewer"
)

// Limits of a message.
const (
	// MaxText is the most bytes of its text.
	MaxText = service.MaxText
	// DefaultMaxUpload is the most bytes of its attachments together.
	DefaultMaxUpload = service.DefaultMaxUpload
)

// Options configures a [Handler]. The zero value is ready to use.
type Options struct {
	// Words replaces the English ones.
	Words *ui.Words
	// Templates replaces the markup. Begin with [Templates].
	Templates *template.Template
	// CSS follows the built-in style sheet. The colours are variables of ".eve".
	CSS string
	// Suggestions are first messages that an empty chat offers.
	Suggestions []Suggestion
	// MaxUpload replaces [DefaultMaxUpload]. With -1 there are no attachments.
	MaxUpload int64
	// Trace gives each chat a trace, and a link to it. That shows the chat's owner what
	// the chat does not, such as models and costs.
	Trace bool
	// TraceWords replaces the English ones of a trace.
	TraceWords *viewer.Words

	// Secret signs the addresses of chats if the pool has no storage to say who owns
	// them. Give every instance the same long random value. By default addresses last
	// until the process ends.
	Secret string
	// Base is the path at which browsers reach the handler. It is needed only behind a
	// proxy that takes a prefix off.
	Base string
	// Logger is told why requests failed. The default is [slog.Default].
	Logger *slog.Logger
}

// A Suggestion is a first message, and what to call it.
type Suggestion struct{ Title, Message string }

// A Handler serves chats under whatever prefix it is mounted at.
type Handler struct {
	pool   *store.Pool
	caller func(*http.Request) (store.Caller, bool)
	opts   Options
	assets assets
	guard  http.CrossOriginProtection
	traces traceViews

	mu    sync.Mutex
	rooms map[roomKey]*room
}

// New returns a handler for a pool's chats. caller says who a request is from, or
// that they are not signed in. They get their own chats alone.
//
// The pool should follow agents, as it does by default if it has storage. With
// storage the page also has the list of chats.
func New(pool *store.Pool, caller func(*http.Request) (store.Caller, bool), opts *Options) *Handler {
	h := &Handler{pool: pool, caller: caller, opts: *cmp.Or(opts, &Options{}), rooms: map[roomKey]*room{}}
	h.opts.Words = cmp.Or(h.opts.Words, ui.English())
	h.opts.TraceWords = cmp.Or(h.opts.TraceWords, viewer.English())
	h.opts.MaxUpload = cmp.Or(h.opts.MaxUpload, DefaultMaxUpload)
	h.opts.Secret = cmp.Or(h.opts.Secret, rand.Text())
	h.opts.Logger = cmp.Or(h.opts.Logger, slog.Default())
	if h.opts.Templates == nil {
		h.opts.Templates = Templates()
	}
	h.assets = newAssets(h.opts.CSS)
	h.traces.model = viewer.Options{Words: h.opts.TraceWords}
	return h
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	at := h.routeOf(r)
	if at.asset != "" {
		h.assets.serve(w, r, at)
		return
	}
	protect(w.Header())
	v := &visit{Handler: h, w: w, r: r, route: at}
	if err := v.serve(); err != nil && r.Context().Err() == nil {
		v.fail(err)
	}
}

// protect sets the headers of a response that is one person's.
func protect(header http.Header) {
	header.Set("X-Content-Type-Options", "nosniff")
	if header.Get("Content-Security-Policy") == "" { // a host that replaces the page may need its own
		header.Set("Content-Security-Policy", contentSecurityPolicy)
	}
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// A visit is one request.
type visit struct {
	*Handler
	route
	w   http.ResponseWriter
	r   *http.Request
	who store.Caller
	// draft is what a person wrote, for the page that says why it was not sent.
	draft draft
}

// serve returns an error only if it has written nothing.
func (v *visit) serve() error {
	if err := v.guard.Check(v.r); err != nil {
		return errCrossSite
	}
	if err := v.identify(); err != nil {
		return err
	}
	reads := v.r.Method == http.MethodGet || v.r.Method == http.MethodHead
	switch command, isCommand := commands[v.verb]; {
	case v.unknown:
		return errNoSuchPage
	case isCommand && v.r.Method == http.MethodPost:
		return v.command(command)
	case v.verb == "trace" && v.r.Method == http.MethodPost:
		return v.sendTraceFrame()
	case !reads:
		return errMethod
	case isCommand: // as after Back or a reload
		http.Redirect(v.w, v.r, v.pageURL(), http.StatusSeeOther)
		return nil
	case v.verb == "events":
		return v.stream()
	case v.verb == "text":
		return v.showText()
	case v.verb == "trace":
		return v.showTrace()
	}
	return v.showPage()
}

func (v *visit) identify() error {
	who, ok := v.caller(v.r)
	if !ok || who.ID == "" {
		return errSignedOut
	}
	v.who = who
	return nil
}
