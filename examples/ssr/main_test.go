package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
)

// start runs the program until stop, and returns its address.
func start(t *testing.T, database string) (address string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(Context(t))
	out, in := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, 0, "", database, in)
		Check(in.Close())
	}()
	line, _ := bufio.NewReader(out).ReadString('\n')
	return strings.TrimSpace(strings.TrimPrefix(line, "Chat at ")), func() {
		cancel()
		Check(<-ended)
	}
}

func TestChatOutlivesTheProcess(t *testing.T) {
	browser := &http.Client{Jar: Must(cookiejar.New(nil))}
	visit := func(method, address, host string, form url.Values) (status int, page string) {
		r := Must(http.NewRequestWithContext(Context(t), method, address, strings.NewReader(form.Encode())))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Host = host
		res, err := browser.Do(r)
		Check(err)
		defer res.Body.Close()
		return res.StatusCode, string(Must(io.ReadAll(res.Body)))
	}
	database := filepath.Join(t.TempDir(), "chats.db")
	address, stop := start(t, database)
	status, _ := visit(http.MethodGet, address, "localhost.example.com", nil)
	Equal(t, "a foreign host", status, http.StatusMisdirectedRequest)
	visit(http.MethodGet, address, "", nil)
	_, page := visit(http.MethodPost, address+"/chat/-/send", "", url.Values{"text": {"say **kept**"}})
	Equal(t, "the reply", strings.Contains(page, "<strong>kept</strong>"), true)
	stop()

	address, stop = start(t, database)
	defer stop()
	_, page = visit(http.MethodGet, address, "", nil)
	_, link, _ := strings.Cut(page, `<a href="/chat/`)
	link, _, _ = strings.Cut(link, `"`)
	_, page = visit(http.MethodGet, address+"/chat/"+link, "", nil)
	Equal(t, "the reply after a restart", strings.Contains(page, "<strong>kept</strong>"), true)
}
