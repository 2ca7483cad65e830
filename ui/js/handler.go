package js

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// Options configures a [Handler]. The zero value is ready to use.
type Options struct {
	// Words replaces the English ones.
	Words *ui.Words
	// MaxUpload is the most bytes of a message's attachments together, and 10 MiB by
	// default. With -1 there are no attachments.
	MaxUpload int64
	// Secret signs the ids of chats if the pool has no storage to say who owns them. Give
	// every instance the same long random value. By default ids last until the process ends.
	Secret string
	// Logger is told why requests failed. The default is [slog.Default].
	Logger *slog.Logger
}

// A Handler serves the npm package's client. It has one address, wherever it is mounted.
type Handler struct {
	pool   *store.Pool
	caller func(*http.Request) (store.Caller, bool)
	opts   Options
	words  wordTable
	guard  http.CrossOriginProtection
	copies copies
}

// New returns a handler for a pool's chats. caller says who a request is from, or that
// they are not signed in. They get their own chats alone.
//
// The pool should follow agents, as it does by default if it has storage. The list of
// chats needs storage.
func New(pool *store.Pool, caller func(*http.Request) (store.Caller, bool), opts *Options) *Handler {
	h := &Handler{pool: pool, caller: caller, opts: *cmp.Or(opts, &Options{})}
	h.opts.Words = cmp.Or(h.opts.Words, ui.English())
	h.opts.MaxUpload = max(cmp.Or(h.opts.MaxUpload, service.DefaultMaxUpload), 0)
	h.opts.Secret = cmp.Or(h.opts.Secret, rand.Text())
	h.opts.Logger = cmp.Or(h.opts.Logger, slog.Default())
	h.words = tableOf(h.opts.Words)
	return h
}

// Local is the caller of a program for one person, whose requests come by a [Bridge] or
// a web view's asset server. One that came over a socket could be anyone's, and is refused.
func Local(r *http.Request) (store.Caller, bool) {
	if r.Context().Value(http.LocalAddrContextKey) != nil {
		return store.Caller{}, false
	}
	return store.Caller{ID: store.LocalOwner}, true
}

// A request is the body of a post. Do says which of the other fields count.
type request struct {
	Do      string  `json:"do"`
	Watches []watch `json:"watches"`
	Chat    string  `json:"chat"`
	// Target is the id of a request, a turn or a message.
	Target string `json:"target"`
	Option string `json:"option"`
	Text   string `json:"text"`
	// Key makes a message that is sent twice count once.
	Key   string       `json:"key"`
	Files []attachment `json:"files"`
}

type attachment struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// A reply answers a command.
type reply struct {
	Chat  string          `json:"chat,omitzero"`
	Error service.Failure `json:"error,omitzero"`
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if err := h.serve(w, r); err != nil && r.Context().Err() == nil {
		failure := h.report(err)
		writeReply(w, failure.Status, reply{Error: failure})
	}
}

// serve returns an error only if it has written nothing.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return service.ErrMethod
	}
	// No form can post JSON, which also guards browsers that do not say where they are.
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if h.guard.Check(r) != nil || mediaType != "application/json" {
		return service.ErrCrossSite
	}
	who, ok := h.caller(r)
	if !ok || who.ID == "" {
		return service.ErrSignedOut
	}
	asked, err := h.read(w, r)
	if err != nil {
		return err
	}
	visit := service.Visit{Pool: h.pool, Secret: h.opts.Secret, Who: who, Chat: asked.Chat}
	if asked.Do == "watch" {
		return h.stream(r.Context(), w, visit, asked.Watches)
	}
	ctx, cancel := service.ForCommand(r.Context())
	defer cancel()
	chat, err := run(ctx, visit, asked)
	if err == nil {
		writeReply(w, http.StatusOK, reply{Chat: chat})
	}
	return err
}

// read stops at the first byte past what a message within the limits could take.
func (h *Handler) read(w http.ResponseWriter, r *http.Request) (asked request, err error) {
	const longestEscape, slack = len(`\u0000`), 64 << 10
	limit := int64(longestEscape*service.MaxText+slack) + h.opts.MaxUpload/3*4
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, overflows := errors.AsType[*http.MaxBytesError](err); overflows {
		return asked, service.ErrTooLarge
	}
	if err == nil {
		// A text that was cut in JavaScript may end in half a surrogate pair.
		err = json.Unmarshal(body, &asked, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return asked, errors.Join(client.ErrInvalidMessage, err)
	}
	asked.Text = service.Clean(asked.Text)
	var upload int64
	for _, file := range asked.Files {
		upload += int64(len(file.Data))
	}
	switch {
	case len(asked.Text) > service.MaxText:
		return asked, service.ErrTooLong
	case upload > h.opts.MaxUpload, len(asked.Files) > 0 && h.opts.MaxUpload == 0:
		return asked, service.ErrTooLarge
	}
	return asked, nil
}

// report explains an error, and logs it if it is not the person's doing.
func (h *Handler) report(err error) service.Failure {
	failure := service.Explain(err, h.opts.Words, h.opts.MaxUpload)
	if failure.IsOurs() {
		h.opts.Logger.Error("js: a request failed", "error", err)
	}
	return failure
}

func writeReply(w http.ResponseWriter, status int, r reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, r) // it fails only if the page has gone
}
