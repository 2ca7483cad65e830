package main

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// A document stands in for the browser's: it applies updates as static/dom.js does.
type document map[string]*node

func newDocument() document { return document{"messages": {html: execute("messages", nil)}} }

// apply returns how many bytes of HTML the update carried.
func (d document) apply(u update) (size int) {
	for _, edit := range u.Elements {
		if d[edit.ID] == nil {
			d[edit.ID] = new(node)
		}
		n := d[edit.ID]
		n.html = string(utf16.Decode(utf16.Encode([]rune(n.html))[:edit.Keep])) + edit.HTML
		size += len(edit.HTML)
	}
	for _, edit := range u.Lists {
		n := d[edit.ID]
		n.children = n.children[:edit.Keep]
		for _, id := range edit.Children {
			n.children = append(n.children, d[id])
		}
	}
	return size
}

func (d document) String() string { return string(markup(d["messages"], d["footer"], d["stop"])) }

func TestUpdatesAddUpToTheFullPage(t *testing.T) {
	for _, entry := range must(os.ReadDir(realeve.Testdata("recordings"))) {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			agent, rec := startAgent(t, nil), recording(entry.Name())
			agent.Play("root", rec, 2*time.Millisecond)
			chat := store.New(must(client.New(agent.URL, nil)), &store.Options{SessionID: "root", FollowAgents: observe.All})
			defer chat.Close()
			live, watching, reconnecting := newScreen("/chat", chat.Snapshot()), newDocument(), newDocument()
			watching.apply(live.resume(""))
			bookmark := ""

			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			defer chat.Observe()()
			for snap := range chat.Watch(ctx) {
				u, _ := live.advance(snap)
				watching.apply(u)
				fresh := newScreen("/chat", snap)
				resumed := fresh.resume(bookmark)
				reconnecting.apply(resumed)
				bookmark = resumed.Bookmark

				want := string(markup(fresh.messages, fresh.footer, fresh.stop))
				if watching.String() != want || reconnecting.String() != want || u.Bookmark != bookmark {
					t.Fatalf("at line %d\nwatching     %s\nreconnecting %s\nwant         %s", snap.View().Position(), watching, reconnecting, want)
				}
				if snap.View().Position() >= len(rec.Root) && store.TreeCaughtUp(snap) {
					return
				}
			}
			t.Fatal("the recording did not end")
		})
	}
}

func TestStreamSendsOnlyWhatChanged(t *testing.T) {
	long := strings.Repeat("lông🙂", 2000)
	agent := startAgent(t, &evetest.Options{Pace: 20 * time.Millisecond, Agent: func(turn *evetest.Turn) {
		if turn.Message != "go on" {
			evetest.Demo(turn)
			return
		}
		turn.Think(long)
		turn.Say(long + strings.Repeat(" word", 20) + " end")
	}})
	v := newVisitor(t, startInstance(t, agent.URL, patience))
	chat := v.start("say " + long).path
	stream := v.listen(chat, "")
	_, first := stream.next()
	page := documentOf(first)

	v.postByScript(chat+"/send", "go on")
	size := 0
	for !strings.Contains(page.String(), " end") {
		_, u := stream.next()
		size += page.apply(u)
	}
	if limit := 2*len(long) + 4000; size > limit {
		t.Errorf("the reply took %d bytes, want at most %d: its reasoning and its text once each", size, limit)
	}
	if want := "<p>" + long + strings.Repeat(" word", 20) + " end</p>"; !strings.Contains(page.String(), want) {
		t.Error("the text is not whole")
	}
}

func TestAnotherInstanceResumesFromTheBookmark(t *testing.T) {
	agent := startAgent(t, nil)
	v := newVisitor(t, startInstance(t, agent.URL, patience))
	chat := v.start("delegate say old").path
	bookmark := v.post(chat+"/send", url.Values{"text": {"say old"}}).find(t, `data-bookmark="([^"]+)"`)
	_, history := v.listen(chat, "").next()
	page := documentOf(history)
	v.post(chat+"/send", url.Values{"text": {"say missed"}})

	v.site = startInstance(t, agent.URL, patience)
	_, u := v.listen(chat, bookmark).next()
	for _, edit := range u.Elements {
		if strings.Contains(edit.HTML, "old</p>") {
			t.Errorf("sent again: %s", edit.HTML)
		}
	}
	page.apply(u)
	if got := string(markup(page["messages"])); !strings.Contains(v.get(chat).body, got) || !strings.Contains(got, "<p>missed</p>") {
		t.Errorf("the resumed page differs from a new one:\n%s", got)
	}

	for _, bad := range []string{"-1.x", "999.x", "~.~", "2.wrong"} {
		if _, u := v.listen(chat, bad).next(); !strings.Contains(documentOf(u).String(), "<p>old</p>") {
			t.Errorf("bookmark %q did not get the whole chat", bad)
		}
	}
}

func documentOf(u update) document {
	d := newDocument()
	d.apply(u)
	return d
}
