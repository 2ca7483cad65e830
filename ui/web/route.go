package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// A place is where a chat is shown.
type place struct {
	// base is the handler's path, and ends in a slash.
	base string
	// host is the address of the host's page that shows it, or "" for the handler's own.
	host string
	// chat is its name in addresses, or "" for a new one.
	chat string
}

// A route is what a request asks for. Only the end of the path says that, so the
// handler need not know its prefix:
//
//	BASE                   a new chat
//	BASE chat/NAME         a chat; "-" is a new one
//	BASE chat/NAME/VERB    its events, a text to copy, its trace, or a command
//	BASE static/HASH/FILE  an asset
type route struct {
	place
	verb           string
	asset, version string
	unknown        bool
}

const newChat = "-"

var readingVerbs = []string{"events", "text", "trace"}

func (h *Handler) routeOf(r *http.Request) (at route) {
	segments := strings.Split(strings.Trim(pathOf(r), "/"), "/")
	fromEnd := func(n int) string {
		if n > len(segments) {
			return ""
		}
		return segments[len(segments)-n]
	}
	_, isCommand := commands[fromEnd(1)]
	own := 0
	switch {
	case isMountPoint(r):
	case fromEnd(3) == "static" && fromEnd(2) != "chat":
		at.version = fromEnd(2)
		at.asset = fromEnd(1)
		own = 3
	case fromEnd(3) == "chat" && (isCommand || slices.Contains(readingVerbs, fromEnd(1))):
		at.chat = fromEnd(2)
		at.verb = fromEnd(1)
		own = 3
	case fromEnd(2) == "chat":
		at.chat = fromEnd(1)
		own = 2
	default:
		// Without a pattern, any other path may be the mount point.
		at.unknown = r.Pattern != "" && r.URL.EscapedPath() == pathOf(r)
		if at.unknown {
			own = max(len(segments)-depthOf(r.Pattern), 0)
		}
	}
	at.base = withSlashes(cmp.Or(h.opts.Base, strings.Join(segments[:len(segments)-own], "/")))
	at.chat, _ = url.PathUnescape(at.chat) // it was escaped by net/url
	if at.chat == newChat {
		at.chat = ""
	}
	at.host = localAddress(r.URL.Query().Get("host"))
	return at
}

// pathOf returns the path as the browser wrote it, before any prefix was stripped.
func pathOf(r *http.Request) string {
	written, err := url.ParseRequestURI(r.RequestURI)
	if err != nil {
		written = r.URL
	}
	return written.EscapedPath()
}

func depthOf(pattern string) int {
	_, prefix, _ := strings.Cut(pattern, "/")
	if open := strings.LastIndex(prefix, "{"); open >= 0 && (strings.HasSuffix(prefix, "...}") || strings.HasSuffix(prefix, "{$}")) {
		prefix = prefix[:open]
	}
	return len(strings.FieldsFunc(prefix, func(r rune) bool { return r == '/' }))
}

// isMountPoint lets a prefix such as /chat/support/ be told from a chat.
func isMountPoint(r *http.Request) bool {
	rest := strings.Trim(r.URL.EscapedPath(), "/")
	return rest == "" || r.Pattern != "" && r.URL.EscapedPath() == pathOf(r) && strings.Count(rest, "/")+1 == depthOf(r.Pattern)
}

// withSlashes cleans a path too, so that it cannot be taken for another host's address.
func withSlashes(prefix string) string {
	return strings.TrimSuffix(path.Clean("/"+prefix), "/") + "/"
}

// localAddress returns the path and query of an address on this site, without the
// parameters that are the handler's. It is "" for any other.
func localAddress(address string) string {
	u, err := url.ParseRequestURI(address)
	if err != nil || u.Scheme != "" || strings.HasPrefix(u.Path, "//") || strings.ContainsAny(u.Path, `\`) || !strings.HasPrefix(u.Path, "/") {
		return ""
	}
	query := u.Query()
	for _, name := range []string{"chat", "chat-from", "chats-after"} {
		query.Del(name)
	}
	u.RawQuery = query.Encode()
	return u.RequestURI()
}

func (p place) at(chat string) place {
	p.chat = chat
	return p
}

// pageURL returns the address of the chat's page, with any pairs of parameters.
func (p place) pageURL(pairs ...string) string {
	page := cmp.Or(p.host, p.base)
	switch {
	case p.chat != "" && p.host != "":
		pairs = append([]string{"chat", p.chat}, pairs...)
	case p.chat != "":
		page += "chat/" + url.PathEscape(p.chat)
	}
	return withQuery(page, pairs...)
}

func (p place) verbURL(verb string, pairs ...string) string {
	if p.host != "" {
		pairs = append(pairs, "host", p.host)
	}
	return withQuery(p.base+"chat/"+url.PathEscape(cmp.Or(p.chat, newChat))+"/"+verb, pairs...)
}

func withQuery(address string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		separator := "?"
		if strings.Contains(address, "?") {
			separator = "&"
		}
		address += separator + pairs[i] + "=" + url.QueryEscape(pairs[i+1])
	}
	return address
}
