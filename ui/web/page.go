package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"html/template"
	"io"
	"net/http"
	"time"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// Fragments are the pieces of a chat, for a page that the host renders.
type Fragments struct {
	// Title is the chat's, as text.
	Title string
	// Head goes in the page's head. It loads the style sheet and the script.
	Head template.HTML
	// Chat fills the height of its container. A page can have one.
	Chat template.HTML
	// List is empty unless the pool has storage.
	List template.HTML
	// Status is the one that the page should have. Unless it is 200, Chat says why.
	Status int
}

// Fragments renders the chat for a request to one of the host's own pages. base is
// the path at which the handler is mounted. The page's parameters "chat", "chat-from"
// and "chats-after" are the handler's, and its forms come back to the page.
//
// The page is one person's, so it should not be cached.
func (h *Handler) Fragments(r *http.Request, base string) Fragments {
	v := h.visitOfHost(r, base)
	err := v.identify()
	var f Fragments
	if err == nil {
		f, err = v.fragments()
	}
	if err != nil {
		return v.failurePage(v.report(err))
	}
	return f
}

func (h *Handler) visitOfHost(r *http.Request, base string) *visit {
	v := &visit{Handler: h, r: r}
	v.place = place{base: withSlashes(base), host: localAddress(cmp.Or(r.RequestURI, r.URL.RequestURI())), chat: r.URL.Query().Get("chat")}
	return v
}

type pageData struct {
	scope
	Fragments
}

type chatData struct {
	scope
	// The pieces, which the stream keeps up to date.
	Heading, Connection, Earlier, Messages, Footer, Dock, Stop template.HTML
	// Events is the address of the stream, and Cursor is where it goes on.
	Events, Cursor string
	// Failure says why there is no chat to show.
	Failure     string
	Suggestions []Suggestion
	HasList     bool
	IsHandlers  bool
	TakesInput  bool
	// Key makes a form that is sent twice count once.
	Key, Draft string
	// MaxUpload is -1 if there are no attachments. AttachLimit and TooLarge state it.
	MaxUpload             int64
	AttachLimit, TooLarge string
}

func (v *visit) chatData() chatData {
	s := v.scopeAt(v.place)
	empty := func(id string) template.HTML { return template.HTML(`<div id="` + id + `"></div>`) }
	return chatData{
		scope:       s,
		Heading:     template.HTML(v.renderHeading(v.opts.Words.NewChat).html),
		Connection:  empty("eve-connection"),
		Earlier:     empty("eve-earlier"),
		Messages:    template.HTML(emptyMessages.html),
		Footer:      empty("eve-footer"),
		Dock:        empty("eve-dock"),
		Stop:        empty("eve-stop"),
		Suggestions: v.opts.Suggestions,
		HasList:     v.pool.HasStorage(),
		IsHandlers:  v.host == "",
		TakesInput:  true,
		Key:         rand.Text(),
		MaxUpload:   v.opts.MaxUpload,
		AttachLimit: v.withUploadLimit(v.opts.Words.AttachLimit),
		TooLarge:    v.withUploadLimit(v.opts.Words.TooLarge),
	}
}

func (v *visit) assemble(status int, title string, data chatData) Fragments {
	head, _ := data.render("head", data.scope)
	return Fragments{Status: status, Title: title, Head: template.HTML(head), Chat: template.HTML(data.element("chat", data))}
}

func (v *visit) fragments() (Fragments, error) {
	ctx := v.r.Context()
	data := v.chatData()
	title := v.opts.Words.NewChat
	if v.chat != "" {
		chat, release, err := v.acquire(ctx)
		if err != nil {
			return Fragments{}, err
		}
		defer release()
		awaitAgents(ctx, chat)
		room, leave := v.enter(roomKey{store: chat, place: v.place})
		defer leave()
		room.fill(&data, v.r.URL.Query().Get("chat-from"))
		title = v.titleOf(ctx, chat.Snapshot())
		data.Heading = template.HTML(v.renderHeading(title).html)
	}
	after := v.r.URL.Query().Get("chats-after")
	if v.chat != "" || v.pool.HasStorage() {
		data.Events = v.verbURL("events")
	}
	if after != "" {
		data.Events = v.verbURL("events", "chats-after", after)
	}
	f := v.assemble(http.StatusOK, title, data)
	f.List = v.listAfter(ctx, after)
	return f, nil
}

// awaitAgents gives them a moment, since a page without a script gets no more.
func awaitAgents(ctx context.Context, chat *store.Store) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = chat.Wait(ctx, func(snap *store.Snapshot) bool { // what has been read is worth showing
		return store.TreeCaughtUp(snap) || snap.Connection().Err != nil
	})
}

func (r *room) fill(data *chatData, askedFrom string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	from := r.firstShown(askedFrom)
	data.Earlier = template.HTML(r.earlier(from))
	data.Messages = template.HTML(r.messages(from))
	data.Connection = template.HTML(r.controls.connection.html)
	data.Footer = template.HTML(r.controls.footer.html)
	data.Dock = template.HTML(r.controls.wholeDock().html)
	data.Stop = template.HTML(r.controls.stop.html)
	data.Cursor = r.cursorAt(r.next)
	data.TakesInput = r.chat.TakesInput()
}

// failurePage keeps a message that was not sent, in a form that sends it again.
func (v *visit) failurePage(status int, text string) Fragments {
	data := v.chatData()
	data.Failure = text
	data.Draft = v.draft.text
	data.Key = cmp.Or(v.draft.key, data.Key)
	data.TakesInput = v.draft.text != ""
	data.Heading = template.HTML(v.renderHeading("").html)
	if status == http.StatusGone || status == http.StatusNotFound {
		data.place = v.at("") // the text can begin a new chat
	}
	f := v.assemble(status, text, data)
	if v.who.ID != "" {
		f.List = v.listAfter(v.r.Context(), "")
	}
	return f
}

func (v *visit) showPage() error {
	f, err := v.fragments()
	if err == nil {
		v.writePage(f)
	}
	return err
}

func (v *visit) writePage(f Fragments) {
	data := pageData{scope: v.scopeAt(v.place), Fragments: f}
	html, ok := data.render("page", data)
	if !ok {
		http.Error(v.w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
		return
	}
	writeHTML(v.w, f.Status, html)
}

func writeHTML(w http.ResponseWriter, status int, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, html) // it fails only if the person has left
}

// showText gives a reply as it was written, for copying.
func (v *visit) showText() error {
	chat, release, err := v.acquire(v.r.Context())
	if err != nil {
		return err
	}
	defer release()
	thread := ui.Of(chat.Snapshot(), v.opts.Words).Thread()
	id := v.r.URL.Query().Get("message")
	for i := thread.Len() - 1; i >= 0; i-- {
		if m := thread.Message(i); m.ID == id {
			v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(v.w, m.Text()) // as above
			return nil
		}
	}
	return storage.ErrNotFound
}
