package service

import (
	"errors"
	"net/http"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// Why a handler refuses a request.
var (
	ErrSignedOut  = errors.New("the caller is not signed in")
	ErrCrossSite  = errors.New("the request comes from another site")
	ErrMethod     = errors.New("the method is not allowed")
	ErrNoSuchPage = errors.New("there is no such page")
	ErrTooLong    = errors.New("the text is too long")
	ErrTooLarge   = errors.New("the attachments are too large")

	errEnded   = errors.New("the chat has ended")
	errStorage = errors.New("storage failed")
)

// A Failure is what a page is told of an error. The error's own text may hold the
// agent's address, and stays in the log.
type Failure struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
	Text   string `json:"message"`
}

// IsOurs reports a failure that is not the person's doing, and may pass.
func (f Failure) IsOurs() bool { return f.Status >= http.StatusInternalServerError }

// Explain words an error, for a handler that takes attachments of maxUpload bytes.
func Explain(err error, words *ui.Words, maxUpload int64) Failure {
	failure := func(status int, code, text string) Failure { return Failure{Status: status, Code: code, Text: text} }
	switch text := words.Explain(err); {
	case errors.Is(err, ErrSignedOut):
		return failure(http.StatusUnauthorized, "signed-out", words.SignInFirst)
	case errors.Is(err, ErrCrossSite):
		return failure(http.StatusForbidden, "cross-site", words.Invalid)
	case errors.Is(err, ErrMethod):
		return failure(http.StatusMethodNotAllowed, "invalid", words.Invalid)
	case errors.Is(err, ErrNoSuchPage), errors.Is(err, storage.ErrNotFound), errors.Is(err, store.ErrNoStorage):
		return failure(http.StatusNotFound, "not-found", words.NoSuchChat)
	case errors.Is(err, errEnded):
		return failure(http.StatusGone, "ended", words.ChatEnded)
	case errors.Is(err, ErrTooLong):
		return failure(http.StatusRequestEntityTooLarge, "too-long", words.TooLong)
	case errors.Is(err, ErrTooLarge):
		return failure(http.StatusRequestEntityTooLarge, "too-large", WithUploadLimit(words.TooLarge, words, maxUpload))
	case errors.Is(err, store.ErrAnsweredElsewhere):
		return failure(http.StatusConflict, "answered-elsewhere", text)
	case errors.Is(err, store.ErrNotOpen):
		return failure(http.StatusConflict, "not-open", text)
	case errors.Is(err, client.ErrInvalidMessage), errors.Is(err, store.ErrNotRetryable), errors.Is(err, storage.ErrInvalid):
		return failure(http.StatusBadRequest, "invalid", text)
	case errors.Is(err, errStorage), errors.Is(err, storage.ErrDamaged):
		return failure(http.StatusServiceUnavailable, "storage", words.StorageDown)
	case errors.Is(err, client.ErrUnauthorized):
		return failure(http.StatusForbidden, "unauthorized", text)
	case errors.Is(err, client.ErrNotActive), errors.Is(err, client.ErrExpired), errors.Is(err, client.ErrStranded):
		return failure(http.StatusGone, "ended", text)
	default:
		return failure(http.StatusBadGateway, "agent", text)
	}
}

// WithUploadLimit puts the limit of attachments into a text.
func WithUploadLimit(text string, words *ui.Words, maxUpload int64) string {
	return ui.Fill(text, "size", words.Size(max(maxUpload, 0)))
}
