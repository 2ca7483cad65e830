package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/evestore/evestore/event"
)

// A ResponseError is a response whose status is no success. Redirects are among
// them unless they are followed. Where it quotes the request's credentials, they
// are taken out.
type ResponseError struct {
	StatusCode int
	// Header is the response's, without cookies.
	Header http.Header
	// Code is eve's name for the cause, such as "session_expired", if it gave one.
	Code    string
	Message string
	// EveVersion is the version that a stranded session belongs to, if known.
	EveVersion string
	// Body holds the first 64 KiB.
	Body string
	// RetryAfter is the wait that the server asked for, or 0.
	RetryAfter time.Duration

	// fromEve means that the body has eve's shape, which a proxy's does not.
	fromEve bool
}

func (e *ResponseError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %.60s", e.StatusCode, cmp.Or(e.Code, http.StatusText(e.StatusCode))))
	text := "eve: the server answered " + status
	if e.Message != "" {
		text += fmt.Sprintf(": %.300q", e.Message)
	}
	if e.RetryAfter > 0 {
		text += fmt.Sprintf("; it asks to wait %v", e.RetryAfter)
	}
	return text
}

// Is matches the errors that say what the server refused.
func (e *ResponseError) Is(target error) bool {
	switch target {
	case ErrUnauthorized:
		return e.StatusCode == http.StatusUnauthorized || e.StatusCode == http.StatusForbidden
	case ErrExpired:
		return e.StatusCode == http.StatusGone
	case ErrNotActive:
		return e.Code == "session_not_active"
	case ErrNotReady:
		return e.Code == "session_not_ready"
	case ErrStranded:
		return e.Code == "session_stranded"
	case ErrRejected:
		return e.fromEve && e.rejectsContent() || e.Message == "onMessage handler failed."
	}
	return false
}

func (e *ResponseError) rejectsContent() bool {
	switch e.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

const (
	maxErrorBody = 64 << 10
	// errorPatience bounds the wait for an error's body. Its status says enough.
	errorPatience = 2 * time.Second
)

// refusal reads a response that is no success.
func (c *Client) refusal(res response, sent http.Header) *ResponseError {
	redact := c.redactor(sent)
	e := &ResponseError{
		StatusCode: res.status,
		Header:     res.header.Clone(),
		Body:       redact.Replace(string(res.body.readWithin(errorPatience, maxErrorBody))),
		RetryAfter: retryAfter(res.header),
	}
	delete(e.Header, "Set-Cookie")
	for _, values := range e.Header {
		for i, value := range values {
			values[i] = redact.Replace(value)
		}
	}

	var body struct {
		OK                        event.JSON
		Error                     event.JSON // a string, or true from the router
		Code, Message, EveVersion string
	}
	if json.Unmarshal([]byte(e.Body), &body) == nil {
		text, _ := body.Error.Text()
		e.Code = body.Code
		e.Message = cmp.Or(text, body.Message)
		e.EveVersion = body.EveVersion
		e.fromEve = body.OK == "false"
	}
	if e.fromEve {
		c.peer.met.Store(true)
	}
	if res.status/100 == 3 {
		e.Message = "redirects are refused; use the agent's final URL"
	}
	return e
}

// redactor takes credentials out of what a server says. A proxy's error page may
// quote the request, and eve's router quotes the URL.
func (c *Client) redactor(sent http.Header) *strings.Replacer {
	const shortestSecret = 8
	var pairs []string
	hide := func(secret string) {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, "[redacted]", url.QueryEscape(secret), "[redacted]")
		}
	}
	for name, values := range sent {
		if name == "Content-Type" || strings.HasPrefix(name, "Accept") {
			continue
		}
		for _, value := range values {
			if name == "Authorization" {
				value = value[strings.IndexByte(value, ' ')+1:]
			}
			hide(value)
		}
	}
	for name, values := range c.base.Query() {
		for _, value := range values {
			hide(value)
			pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value), "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// retryAfter reads seconds or a date. A date is on the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
