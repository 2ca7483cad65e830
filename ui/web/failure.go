package web

import (
	"errors"
	"net/http"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

var (
	errSignedOut  = errors.New("web: the caller is not signed in")
	errCrossSite  = errors.New("web: the request comes from another site")
	errMethod     = errors.New("web: the method is not allowed")
	errNoSuchPage = errors.New("web: there is no such page")
	errEnded      = errors.New("web: the chat has ended")
	errTooLong    = errors.New("web: the text is too long")
	errTooLarge   = errors.New("web: the attachments are too large")
	errStorage    = errors.New("web: storage failed")
)

// explain words an error. Its own text may hold the agent's address, and stays in the log.
func (h *Handler) explain(err error) (status int, text string) {
	words := h.opts.Words
	switch {
	case errors.Is(err, errSignedOut):
		return http.StatusUnauthorized, words.SignInFirst
	case errors.Is(err, errCrossSite):
		return http.StatusForbidden, words.Invalid
	case errors.Is(err, errMethod):
		return http.StatusMethodNotAllowed, words.Invalid
	case errors.Is(err, errNoSuchPage), errors.Is(err, storage.ErrNotFound), errors.Is(err, store.ErrNoStorage):
		return http.StatusNotFound, words.NoSuchChat
	case errors.Is(err, errEnded):
		return http.StatusGone, words.ChatEnded
	case errors.Is(err, errTooLong):
		return http.StatusRequestEntityTooLarge, words.TooLong
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, h.withUploadLimit(words.TooLarge)
	case errors.Is(err, store.ErrNotOpen), errors.Is(err, store.ErrAnsweredElsewhere):
		status = http.StatusConflict
	case errors.Is(err, client.ErrInvalidMessage), errors.Is(err, store.ErrNotRetryable), errors.Is(err, storage.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, errStorage), errors.Is(err, storage.ErrDamaged):
		return http.StatusServiceUnavailable, words.StorageDown
	case errors.Is(err, client.ErrUnauthorized):
		status = http.StatusForbidden
	case errors.Is(err, client.ErrNotActive), errors.Is(err, client.ErrExpired), errors.Is(err, client.ErrStranded):
		status = http.StatusGone
	default:
		status = http.StatusBadGateway
	}
	return status, words.Explain(err)
}

func (h *Handler) withUploadLimit(words string) string {
	return ui.Fill(words, "size", h.opts.Words.Size(max(h.opts.MaxUpload, 0)))
}

func (v *visit) fromScript() bool { return v.r.Header.Get("X-Requested-With") == "fetch" }

// report explains an error, and logs it if it is not the person's doing.
func (v *visit) report(err error) (status int, text string) {
	status, text = v.explain(err)
	if status >= http.StatusInternalServerError {
		v.opts.Logger.Error("web: a request failed", "verb", v.verb, "error", err)
	}
	return status, text
}

func (v *visit) fail(err error) {
	status, text := v.report(err)
	if v.fromScript() {
		http.Error(v.w, text, status)
		return
	}
	v.writePage(v.failurePage(status, text))
}
