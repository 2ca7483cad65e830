package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// transferHeaders say how a body travels, which is the client's own affair. They
// come along when a server passes on the headers of its own request.
var transferHeaders = []string{
	"Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Expect", "If-Match", "If-Modified-Since",
	"If-None-Match", "If-Range", "If-Unmodified-Since", "Keep-Alive", "Range", "Te", "Transfer-Encoding", "Upgrade",
}

// headers resolves a request's headers. Later sources win.
func (c *Client) headers(ctx context.Context, extra http.Header) (http.Header, error) {
	authorized := http.Header{}
	override(authorized, c.header)
	if err := c.authorize(ctx, authorized); err != nil {
		return nil, err
	}
	header := make(http.Header, len(authorized))
	override(header, authorized) // an Auth may have used any spelling
	override(header, extra)
	for _, name := range transferHeaders {
		delete(header, name)
	}
	return header, checkHeader(header)
}

func override(h, with http.Header) {
	for name, values := range with {
		h[http.CanonicalHeaderKey(name)] = slices.Clone(values)
	}
}

// checkHeader refuses what net/http would, without quoting the value.
func checkHeader(header http.Header) error {
	for name, values := range header {
		for _, value := range values {
			if strings.ContainsAny(value, "\r\n\x00") {
				return &setupError{text: "the " + name + " header holds a line break"}
			}
		}
	}
	return nil
}

// authorize runs the Auth functions on a goroutine of their own, since they may
// ignore their context. After an error they may still be writing to header.
func (c *Client) authorize(ctx context.Context, header http.Header) error {
	if len(c.auth) == 0 {
		return nil
	}
	limited, cancel := context.WithTimeoutCause(ctx, silence, errAuthSilent)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- runAuth(limited, c.auth, header) }()

	var err error
	select {
	case err = <-done:
	case <-limited.Done():
		err = context.Cause(limited)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return &credentialsError{err}
}

var errAuthSilent = fmt.Errorf("no answer in %v", silence)

func runAuth(ctx context.Context, chain []Auth, header http.Header) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	for _, auth := range chain {
		if err := auth(ctx, header); err != nil {
			return err
		}
	}
	return nil
}
