package js_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/js"
)

const idle = `"status":"idle"`

func TestSeveralChatsAndTheListShareAStream(t *testing.T) {
	bubble(t, evetest.Options{Pace: time.Millisecond}, func(p page, _ *evetest.Server) {
		nested := p.send("", "nest approval")
		stalled := p.do(Object{"do": "create", "text": "Named"})
		s := p.watch(newest(nested), newest(stalled), Object{"list": true, "count": 40}, newest(""))
		s.until(3, `"title":"New chat"`, `"takesInput":true`, `"send":"Send"`)

		p.send(stalled, "stall")
		p.do(Object{"do": "stop", "chat": stalled, "target": s.until(1, `"stoppable"`)["stoppable"]})
		s.until(1, `"text":"Stopped"`, idle)

		request := first(s.until(0, `"asker"`, `"text":"Needs approval"`), "requests")
		s.until(2, `"name":"Named"`, `"text":"Waiting for you"`)
		answer := Object{"do": "answer", "chat": nested, "target": request["id"], "option": "maybe"}
		Equal(p.t, "an answer that is no option", p.try(answer).Error.Code, "invalid")
		answer["option"] = "approve"
		p.do(answer)
		p.do(answer)
		answer["option"] = "deny"
		Equal(p.t, "another answer", p.try(answer).Error.Code, "answered-elsewhere")
		s.until(0, `"requests":[]`, `"outcome":"Approved"`, idle)

		p.do(Object{"do": "rename", "chat": nested, "text": "Renamed"})
		s.until(2, `"name":"Renamed"`)
		p.do(Object{"do": "delete", "chat": nested})
		Equal(p.t, "the deleted chat", s.failure(0).Code, "not-found")
		Equal(p.t, "the list", len(s.until(2, `"chats":[{`)["chats"].([]any)), 1)
	})
}

func TestAFailedMessageIsRetriedOrDiscarded(t *testing.T) {
	var refusing atomic.Bool
	refuse := func(r *http.Request, _ string) (fault evetest.Fault) {
		if refusing.Load() && r.Method == http.MethodPost {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: http.StatusBadRequest}
		}
		return fault
	}
	bubble(t, evetest.Options{Fault: refuse}, func(p page, _ *evetest.Server) {
		chat := p.send("", "say one")
		s := p.watch(newest(chat))
		fail := func(text string) any {
			refusing.Store(true)
			defer refusing.Store(false)
			p.send(chat, text)
			messages := s.until(0, text, `"canRetry":true`, `"text":"Not sent"`)["messages"].([]any)
			return messages[len(messages)-1].(Object)["id"]
		}
		p.do(Object{"do": "retry", "chat": chat, "target": fail("say two")})
		s.until(0, `"text":"two"`, idle)
		p.do(Object{"do": "discard", "chat": chat, "target": fail("say three")})
		for len(s.states[0]["messages"].([]any)) != 4 {
			s.next()
		}
	})
}

func TestAMessageWithAFileThatIsSentTwiceRunsOnce(t *testing.T) {
	bubble(t, evetest.Options{}, func(p page, _ *evetest.Server) {
		message := Object{"do": "send", "key": "k", "text": "say hi", "files": []Object{{"name": "a.txt", "data": []byte("abc")}}}
		chat := p.do(message)
		Equal(p.t, "the second chat", p.do(message), chat)
		state := p.watch(newest(chat)).until(0, `"kind":"file"`, `"name":"a.txt"`, `"text":"hi"`, idle)
		Equal(p.t, "messages", len(state["messages"].([]any)), 2)
	})
}

func TestANewStreamGoesOnWhereThePageIs(t *testing.T) {
	bubble(t, evetest.Options{Pace: 100 * time.Millisecond}, func(p page, _ *evetest.Server) {
		chat := p.send("", "say one")
		p.send(chat, "slow 2000")
		time.Sleep(5 * time.Second)
		s := p.watch(Object{"chat": chat, "count": 1})
		s.until(0, `"earlier":3`, `"kind":"markdown"`)
		resume := func(count int) (wholeStates int) {
			state := s.states[0]
			watch := Object{"chat": chat, "count": count, "series": s.series[0], "revision": state["revision"]}
			time.Sleep(time.Second) // a patch is on its way, and is lost
			s.close()
			s = p.watch(watch)
			s.states[0] = state
			for len(s.patches) < 3 {
				s.next()
			}
			return strings.Count(string(s.patches[0]), `"state"`)
		}
		Equal(p.t, "whole states after a gap", resume(1), 0)
		Equal(p.t, "earlier", s.states[0]["earlier"], 3.0)
		Equal(p.t, "whole states for earlier messages", resume(4), 0)
		s.until(0, `"earlier":0`, "say one")

		for renew := false; !renew; {
			renew = s.next()
		}
		Equal(p.t, "whole states after a lease", resume(4), 0)
		s.close()
		time.Sleep(time.Minute)
		Equal(p.t, "whole states after Go has forgotten the page", resume(4), 1)
	})
}

func TestASlowPageGetsFewerPatches(t *testing.T) {
	bubble(t, evetest.Options{Pace: 10 * time.Millisecond}, func(p page, _ *evetest.Server) {
		s := p.watch(newest(p.send("", "slow 500")))
		s.until(0, `"streaming":true`)
		s.patches = nil
		time.Sleep(10 * time.Second)
		s.until(0, idle)
		Equal(p.t, "at most two patches", len(s.patches) <= 2, true)
	})
}

func TestAChatThatIsGoneKeepsItsText(t *testing.T) {
	bubble(t, evetest.Options{}, func(p page, server *evetest.Server) {
		chat := p.send("", "say kept")
		s := p.watch(newest(chat))
		s.until(0, `"text":"kept"`, idle)
		server.Forget(chat)
		s.until(0, `"text":"kept"`, `"takesInput":false`, `"ending"`)
		Equal(p.t, "a message", p.try(Object{"do": "send", "chat": chat, "text": "hi"}).Error.Code, "ended")
	})
}

func TestAChatIsItsOwnersAlone(t *testing.T) {
	for _, kept := range []bool{true, false} {
		bubble(t, evetest.Options{}, func(alice page, _ *evetest.Server) {
			if !kept {
				_, c := Serve(alice.t, evetest.Options{})
				alice.handler = js.New(newPool(alice.t, c, nil), byHeader, nil)
			}
			chat := alice.send("", "say private")
			hers := alice.watch(newest(chat))
			hers.until(0, "private")
			bob := alice.as("bob")
			for _, verb := range []string{"send", "answer", "stop", "retry", "discard", "rename", "delete"} {
				Equal(alice.t, verb, bob.try(Object{"do": verb, "chat": chat, "text": "hi", "target": "x"}).Error.Code, "not-found")
			}
			his := bob.watch(newest(chat), Object{"chat": bob.send("", "say his"), "count": 40, "series": hers.series[0], "revision": 1})
			Equal(alice.t, "watching", his.failure(0).Code, "not-found")
			Equal(alice.t, "with the name of her series", his.until(1, "his")["title"], "say his")
		})
	}
}

func TestLocalRefusesASocket(t *testing.T) {
	agent := evetest.NewServer(nil)
	defer agent.Close()
	handler := js.New(newPool(t, Must(client.New(agent.URL, nil)), nil), js.Local, nil)
	send := Object{"do": "send", "text": "hi"}
	Equal(t, "within the process", page{t: t, handler: handler}.try(send).Error.Code, "")

	server := httptest.NewServer(handler)
	defer server.Close()
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(server.URL)))
	Equal(t, "over a socket", page{t: t, handler: proxy}.try(send).Error.Code, "signed-out")
}

func TestRefusals(t *testing.T) {
	bubble(t, evetest.Options{}, func(p page, _ *evetest.Server) {
		hello := Object{"do": "send", "text": "hello"}
		with := func(name string, value any) *http.Request {
			body := maps.Clone(hello)
			body[name] = value
			return p.request(Context(p.t), body)
		}
		header := func(name, value string) *http.Request {
			r := p.request(Context(p.t), hello)
			r.Header.Set(name, value)
			return r
		}
		get := p.request(Context(p.t), hello)
		get.Method = http.MethodGet
		for want, requests := range map[string][]*http.Request{
			"signed-out": {header("User", "")},
			"cross-site": {header("Sec-Fetch-Site", "cross-site"), header("Origin", "https://other.example"), header("Content-Type", "text/plain")},
			"invalid": {
				get, with("do", "dance"), with("text", " \r\n"), with("text", 7),
				p.request(Context(p.t), Object{"do": "watch", "watches": make([]Object, 65)}),
			},
			"too-long":  {with("text", strings.Repeat("a", 256<<10+1))},
			"too-large": {with("files", []Object{{"data": make([]byte, 600)}, {"data": make([]byte, 401)}}), with("files", []Object{{"data": make([]byte, 2<<20)}})},
		} {
			for i, r := range requests {
				Equal(p.t, fmt.Sprint("request ", i), p.post(r).Error.Code, want)
			}
		}
		Equal(p.t, "chats", len(p.watch(Object{"list": true}).until(0, "chats")["chats"].([]any)), 0)
	})
}

func TestFailuresAreInWordsAndShowNoAddress(t *testing.T) {
	var down atomic.Bool
	fault := func(*http.Request, string) (fault evetest.Fault) {
		if down.Load() {
			fault = evetest.Fault{Kind: evetest.Page, Status: http.StatusBadGateway}
		}
		return fault
	}
	bubble(t, evetest.Options{Fault: fault}, func(p page, _ *evetest.Server) {
		chat := p.send("", "say one")
		synctest.Wait()
		down.Store(true)
		unreachable := failure{Code: "agent", Message: ui.English().Unreachable}
		Equal(p.t, "a command", p.try(Object{"do": "stop", "chat": chat}).Error, unreachable)
		s := p.watch(newest(chat))
		Equal(p.t, "a watch", s.failure(0), unreachable)
		down.Store(false)
		s.until(0, `"text":"one"`)
	})
}
