package main

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
)

// replyTimeout is how long a plain form waits, so that the next page has the reply.
const replyTimeout = 4 * time.Second

// An action carries out a posted form.
type action func(context.Context, *store.Store, url.Values) (*client.Delivery, error)

func send(ctx context.Context, chat *store.Store, form url.Values) (*client.Delivery, error) {
	message, err := messageIn(form)
	if err != nil {
		return nil, err
	}
	return chat.Send(ctx, message)
}

func answer(ctx context.Context, chat *store.Store, form url.Values) (*client.Delivery, error) {
	given := event.Answer{InteractionID: form.Get("interaction"), OptionID: form.Get("option"), Text: textIn(form)}
	if given.OptionID == "" && given.Text == "" {
		return nil, errBadForm
	}
	return chat.Respond(ctx, given)
}

// stopTurn names the turn, so that a page that is out of date cannot stop a later one.
func stopTurn(ctx context.Context, chat *store.Store, form url.Values) (*client.Delivery, error) {
	return chat.CancelTurn(ctx, form.Get("turn"))
}

func (s *server) command(act action) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			return errors.Join(errBadForm, err)
		}
		chat, release, err := s.acquire(r)
		if err != nil {
			return err
		}
		defer release()
		ctx, cancel := context.WithTimeout(r.Context(), agentTimeout)
		defer cancel()
		delivery, err := act(ctx, chat, r.PostForm)
		if err != nil {
			return err
		}
		acknowledge(w, r, r.PathValue("chat"), delivery)
		return nil
	}
}

func (s *server) startChat(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return errors.Join(errBadForm, err)
	}
	message, err := messageIn(r.PostForm)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), agentTimeout)
	defer cancel()
	_, delivery, err := s.agent.With(s.auth).Start(ctx, message)
	if err != nil {
		return err
	}
	acknowledge(w, r, s.chatName(admit(w, r), delivery.SessionID), delivery)
	return nil
}

// acknowledge sends the browser to the chat once the agent has accepted a command.
func acknowledge(w http.ResponseWriter, r *http.Request, chatName string, delivery *client.Delivery) {
	w.Header().Set("Location", chatPath(chatName))
	if fromScript(r) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), replyTimeout)
	defer cancel()
	_, _ = delivery.Result(ctx) // the page shows how it went, or that it goes on
	w.WriteHeader(http.StatusSeeOther)
}

func fromScript(r *http.Request) bool { return r.Header.Get("X-Requested-With") == "fetch" }

func messageIn(form url.Values) (client.Message, error) {
	text := textIn(form)
	if text == "" {
		return client.Message{}, errBadForm
	}
	return client.Text(text), nil
}

// textIn undoes the CRLF that forms put at the ends of lines.
func textIn(form url.Values) string {
	return strings.TrimSpace(strings.ReplaceAll(form.Get("text"), "\r\n", "\n"))
}
