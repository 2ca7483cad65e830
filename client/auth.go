package client

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
)

// Auth sets credentials, or any other headers, on a request. It runs for every
// request, reconnects included, and on several goroutines at once. It has 30 s.
// If it fails, a read tries again as it would after a failure of the network.
type Auth func(ctx context.Context, header http.Header) error

// A Secret is a fixed string, or a function that is asked for every request.
type Secret interface {
	string | func(context.Context) (string, error)
}

func resolve[S Secret](ctx context.Context, secret S) (string, error) {
	if fetch, ok := any(secret).(func(context.Context) (string, error)); ok {
		return fetch(ctx)
	}
	return any(secret).(string), nil
}

// Bearer sends a bearer token. A blank token sends nothing.
func Bearer[S Secret](token S) Auth { return bearer(token, false) }

// VercelOIDC sends a Vercel OIDC token, as the bearer token and in the header
// that deployment protection reads.
func VercelOIDC[S Secret](token S) Auth { return bearer(token, true) }

func bearer[S Secret](secret S, oidc bool) Auth {
	return func(ctx context.Context, header http.Header) error {
		token, err := resolve(ctx, secret)
		if err != nil {
			return err
		}
		token = strings.TrimSpace(token)
		if token == "" {
			return nil
		}
		header.Set("Authorization", "Bearer "+token)
		if oidc {
			header.Set("X-Vercel-Trusted-Oidc-Idp-Token", token)
		}
		return nil
	}
}

// Basic sends HTTP basic credentials.
func Basic[S Secret](username string, password S) Auth {
	return func(ctx context.Context, header http.Header) error {
		resolved, err := resolve(ctx, password)
		if err != nil {
			return err
		}
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(username+":"+resolved)))
		return nil
	}
}

// Headers sends fixed headers, for [Client.With].
func Headers(fixed http.Header) Auth {
	fixed = fixed.Clone()
	return func(_ context.Context, header http.Header) error {
		override(header, fixed)
		return nil
	}
}
