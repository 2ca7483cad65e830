package main

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const (
	visitorCookie = "visitor"
	visitorMaxAge = 365 * 24 * 60 * 60
)

// visitorOf returns who is asking, or "". An app with accounts returns its user's id here.
func visitorOf(r *http.Request) string {
	cookie, err := r.Cookie(visitorCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// admit is visitorOf, and gives a newcomer an identity.
func admit(w http.ResponseWriter, r *http.Request) string {
	visitor := visitorOf(r)
	if visitor == "" {
		visitor = rand.Text()
		http.SetCookie(w, &http.Cookie{
			Name: visitorCookie, Value: visitor, Path: "/", MaxAge: visitorMaxAge,
			HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
	}
	return visitor
}

// chatName names a session for its owner. eve does not know who owns a session,
// so the name carries the proof, and no instance has to remember it.
func (s *server) chatName(visitor, sessionID string) string {
	mac := hmac.New(sha256.New, []byte(s.secret))
	fmt.Fprintf(mac, "%q%q", visitor, sessionID)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16]) + "." + sessionID
}

func (s *server) ownedSession(visitor, chatName string) (sessionID string, ok bool) {
	_, sessionID, _ = strings.Cut(chatName, ".")
	return sessionID, hmac.Equal([]byte(chatName), []byte(s.chatName(visitor, sessionID)))
}

func chatPath(chatName string) string { return "/chat/" + url.PathEscape(chatName) }
