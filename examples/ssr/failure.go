package main

import (
	"errors"
	"net/http"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

var (
	errNoSuchChat = errors.New("the visitor has no such chat")
	errBadForm    = errors.New("the form is not valid")
)

// A handler returns an error only if it has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

// reporting tells the visitor of a handler's error.
func (s *server) reporting(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := h(w, r)
		if err == nil || r.Context().Err() != nil {
			return
		}
		status, text := explain(err)
		if status >= http.StatusInternalServerError {
			s.log.Error("request failed", "route", r.Pattern, "error", err)
		}
		if fromScript(r) {
			http.Error(w, text, status)
			return
		}
		writePage(w, status, page{Title: http.StatusText(status), Failure: text})
	}
}

// explain words an error. The agent's own words may hold its address, so they stay in the log.
func explain(err error) (status int, text string) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, "That message is too long."
	case errors.Is(err, errNoSuchChat):
		return http.StatusNotFound, "There is no such chat in this browser."
	case errors.Is(err, store.ErrNotOpen):
		return http.StatusConflict, "That request no longer needs an answer."
	case errors.Is(err, errBadForm), errors.Is(err, client.ErrInvalidMessage):
		return http.StatusBadRequest, "That is empty or cannot be sent."
	case errors.Is(err, client.ErrUnauthorized):
		return http.StatusForbidden, "The agent refused the credentials."
	case errors.Is(err, client.ErrNotActive), errors.Is(err, client.ErrExpired), errors.Is(err, client.ErrStranded):
		return http.StatusGone, "This chat has ended."
	case errors.Is(err, client.ErrOutcomeUnknown):
		return http.StatusBadGateway, "The agent did not confirm that. Check the chat before you try again."
	default:
		return http.StatusBadGateway, "The agent cannot be reached."
	}
}
