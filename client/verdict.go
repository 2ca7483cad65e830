package client

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
)

// A verdict is what one failed attempt says about the next. Every read, of a root
// or a child, is judged here and nowhere else.
type verdict int

const (
	// passing is the verdict on all that is not listed below.
	passing verdict = iota
	// definite is an answer from eve that another attempt would only repeat.
	definite
	// unknownSession is definite if it lasts. A new session may be 404 for a moment.
	unknownSession

	// The rest pass too once eve has answered this client. Until then, they are
	// what a wrong URL looks like.

	unreachable
	notEve
	// misdirected is a redirect or a certificate that cannot be trusted.
	misdirected
)

func judge(err error) verdict {
	if _, ok := errors.AsType[*credentialsError](err); ok {
		return passing
	}
	if _, ok := errors.AsType[*setupError](err); ok {
		return notEve
	}
	if _, ok := errors.AsType[*connectionError](err); ok {
		return judgeConnection(err)
	}
	if refused, ok := errors.AsType[*ResponseError](err); ok {
		return judgeRefusal(refused)
	}
	return definite // another version, or a line over the limit
}

func judgeConnection(err error) verdict {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return misdirected
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return notEve
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return unreachable
	}
	return passing
}

func judgeRefusal(e *ResponseError) verdict {
	if e.Is(ErrUnauthorized) || e.Is(ErrExpired) || e.Is(ErrStranded) || e.Is(ErrNotActive) {
		return definite
	}
	if e.fromEve {
		return judgeEve(e)
	}
	switch status := e.StatusCode; {
	case status/100 == 3:
		return misdirected
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooEarly:
		return passing
	case status/100 == 4 && status != http.StatusTooManyRequests:
		return notEve
	}
	return passing
}

func judgeEve(e *ResponseError) verdict {
	switch {
	case e.StatusCode == http.StatusUnprocessableEntity: // a cycle, or a child of another version
		return definite
	case e.StatusCode == http.StatusNotFound && e.Code != "descendant_unavailable":
		return unknownSession
	}
	return passing
}
