package main

import (
	"crypto/rand"
	"net/http"
	"net/netip"
	"net/url"
)

const visitorCookie = "visitor"

// visitorOf returns who is asking, or "". An app with accounts returns its user's id here.
func visitorOf(r *http.Request) string {
	cookie, err := r.Cookie(visitorCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// admit stands in for a sign-in: it gives each new browser an identity.
func admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A site that points its own name at 127.0.0.1 would count as same-origin.
		name := (&url.URL{Host: r.Host}).Hostname()
		if addr, _ := netip.ParseAddr(name); name != "localhost" && !addr.IsLoopback() {
			http.Error(w, "This server answers only on loopback.", http.StatusMisdirectedRequest)
			return
		}
		if visitorOf(r) == "" && r.Method == http.MethodGet {
			const year = 365 * 24 * 60 * 60
			cookie := &http.Cookie{Name: visitorCookie, Value: rand.Text(), Path: "/", MaxAge: year, HttpOnly: true, SameSite: http.SameSiteLaxMode}
			http.SetCookie(w, cookie)
			r.AddCookie(cookie)
		}
		next.ServeHTTP(w, r)
	})
}
