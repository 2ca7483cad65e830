package main

import (
	"cmp"
	"html/template"
	"io"
	"net/http"

	"github.com/evestore/evestore/store"
)

// A page is the welcome, a chat if it has a Path, or a Failure.
type page struct {
	Title       string
	Failure     string
	Suggestions []suggestion

	Path, Bookmark         string
	Conversation, Controls template.HTML
}

func (s *server) showWelcome(w http.ResponseWriter, r *http.Request) error {
	admit(w, r)
	writePage(w, http.StatusOK, page{Title: "New chat", Suggestions: s.suggestions})
	return nil
}

func (s *server) showChat(w http.ResponseWriter, r *http.Request) error {
	chat, release, err := s.acquire(r)
	if err != nil {
		return err
	}
	defer release()
	writePage(w, http.StatusOK, chatPage(chatPath(r.PathValue("chat")), withChildren(r.Context(), chat)))
	return nil
}

func chatPage(path string, snap *store.Snapshot) page {
	screen := newScreen(path, snap)
	var opening string
	if snap.Messages().Len() > 0 {
		opening = snap.Messages().At(0).Text()
	}
	return page{
		Title: cmp.Or(shorten(opening), "Chat"), Path: path, Bookmark: screen.digests.bookmark(),
		Conversation: markup(screen.messages, screen.footer), Controls: markup(screen.stop),
	}
}

func writePage(w http.ResponseWriter, status int, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, execute("page", p)) // it fails only if the visitor has left
}
