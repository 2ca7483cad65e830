package evetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
)

// A command is the body of a POST.
type command struct {
	Message            event.JSON
	Answers            []event.Answer
	ClientContext      event.JSON
	OutputSchema       event.JSON
	IdempotencyKey     string
	OperationID        string
	TurnID             event.JSON
	TurnPolicy         string
	Stubs              event.JSON
	ForwardedPrincipal struct{ Current struct{ PrincipalID string } }

	control string
	user    string
	parts   []event.UserPart
}

// fields lists what each route accepts. Like eve, the server refuses any other.
var fields = map[string][]string{
	"create":  {"message", "clientContext", "outputSchema", "operationId", "stubs", "forwardedPrincipal"},
	"":        {"message", "answers", "turnPolicy", "clientContext", "outputSchema", "idempotencyKey", "inbox", "forwardedPrincipal"},
	"cancel":  {"turnId"},
	"compact": {},
	"clear":   {},
	"end":     {"reason"},
}

func (x *exchange) command() {
	id := x.r.PathValue("id")
	cmd := command{control: x.r.PathValue("control"), user: x.user}
	if _, known := fields[cmd.control]; !known || cmd.control == "create" {
		x.refuse(http.StatusNotFound, "", "There is no such route.")
		return
	}
	if id == "" {
		cmd.control = "create"
	}
	if err := cmd.read(x.r.Body); err != nil {
		x.refuse(http.StatusBadRequest, "", err.Error())
		return
	}
	fault, refused := x.drawFault(id)
	if refused {
		return
	}
	status, body := x.server.engine.accept(id, cmd)
	if fault.breaksBody() {
		x.strike(fault)
		return
	}
	answer(x.w, status, body)
}

func (c *command) read(body io.Reader) error {
	data, err := io.ReadAll(body)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	var given map[string]event.JSON
	if err := errors.Join(json.Unmarshal(data, &given), json.Unmarshal(data, c)); err != nil {
		return err
	}
	for name, value := range given {
		if !slices.Contains(fields[c.control], name) || value == "null" && name != "turnId" || value == `""` {
			return errors.New("the field " + name + " is unknown, null or empty")
		}
	}
	c.user = cmp.Or(c.ForwardedPrincipal.Current.PrincipalID, c.user)
	switch {
	case c.OperationID != "" && c.user == "":
		return errors.New("an operationId needs an authenticated caller")
	case c.Answers != nil && (len(c.Answers) == 0 || c.Message != ""):
		return errors.New("answers cannot be empty or come with a message")
	case c.Message == "":
		return nil
	}
	return c.readMessage()
}

func (c *command) readMessage() error {
	if text, ok := c.Message.Text(); ok {
		c.parts = []event.UserPart{{Kind: event.ContentText, Text: text}}
		return nil
	}
	var parts []struct{ Type, Text, MediaType, Filename, Data string }
	if err := c.Message.Decode(&parts); err != nil || len(parts) == 0 || len(parts) > 64 {
		return errors.New("a message is a text or 1 to 64 parts")
	}
	for _, p := range parts {
		part := event.UserPart{Kind: event.ContentKind(p.Type), Text: p.Text, MediaType: p.MediaType, Filename: p.Filename}
		if _, encoded, inline := strings.Cut(p.Data, ";base64,"); inline {
			part.Size = event.Some(int64(len(strings.TrimRight(encoded, "=")) * 3 / 4))
		} else {
			part.URL = p.Data
		}
		c.parts = append(c.parts, part)
	}
	return nil
}
