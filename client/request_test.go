package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	. "github.com/evestore/evestore/internal/fixture"
)

const receipt = `{"ok":true,"sessionId":"s","deliveryId":"d"}`

// stub returns a client whose every request goes to serve.
func stub(base string, opts client.Options, serve func(*http.Request) (int, http.Header, string)) *client.Client {
	if opts.HTTPClient == nil {
		opts.HTTPClient = new(http.Client)
	}
	opts.HTTPClient.Transport = Transport(func(r *http.Request) (*http.Response, error) {
		status, header, body := serve(r)
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
	})
	return Must(client.New(base, &opts))
}

func answering(status int, header http.Header, body string) *client.Session {
	return stub("http://agent.test", client.Options{}, func(*http.Request) (int, http.Header, string) {
		return status, header, body
	}).Attach(client.Cursor{SessionID: "s"})
}

func streamHeader(version, tail string) http.Header {
	return http.Header{"X-Eve-Stream-Version": {version}, "X-Eve-Stream-Tail-Index": {tail}}
}

func TestBaseURLs(t *testing.T) {
	const route = "/session/a%2Fb%20%3F%23/stream?follow=false&includeTailIndex=1&startIndex=2147483647"
	for base, want := range map[string]string{
		"http://h":                           "http://h/eve/v1" + route,
		"https://h/app/#top":                 "https://h/app/eve/v1" + route,
		"http://h/a%2Fb":                     "http://h/a%2Fb/eve/v1" + route,
		"http://h/eve/v1/":                   "http://h/eve/v1" + route,
		"http://h/eve/sales":                 "http://h/eve/sales/v1" + route,
		"http://h/eve/sales/v1":              "http://h/eve/sales/v1" + route,
		"http://h/eve/Sales":                 "http://h/eve/Sales/eve/v1" + route,
		"http://h?startIndex=1&tenant=a+%26": "http://h/eve/v1" + route + "&tenant=a+%26",
	} {
		var got string
		Must(stub(base, client.Options{}, func(r *http.Request) (int, http.Header, string) {
			got = r.URL.String()
			return 200, streamHeader("27", "-1"), ""
		}).Attach(client.Cursor{SessionID: "a/b ?#"}).Len(t.Context()))
		Equal(t, base, got, want)
	}
	for _, base := range []string{"", "agent.test", "localhost:2100", "ftp://h", "http://", "http://u:secret@h:port"} {
		if _, err := client.New(base, nil); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: error %v", base, err)
		}
	}
}

func TestCredentialsAreResolvedForEveryRequest(t *testing.T) {
	count := 0
	rotating := func(context.Context) (string, error) {
		count++
		return fmt.Sprint(" t", count, "\n"), nil
	}
	headersOf := func(auth client.Auth, extra http.Header) (got []string) {
		c := stub("http://h", client.Options{Auth: auth, Header: http.Header{"authorization": {"fixed"}}}, func(r *http.Request) (int, http.Header, string) {
			got = []string{r.Header.Get("Authorization"), r.Header.Get("X-Vercel-Trusted-Oidc-Idp-Token")}
			return 202, nil, receipt
		})
		for range 2 {
			Must(c.Attach(client.Cursor{SessionID: "s"}).Send(t.Context(), client.Message{Parts: client.Text("hi").Parts, Header: extra}))
		}
		return got
	}
	Equal(t, "bearer", headersOf(client.Bearer(rotating), nil), []string{"Bearer t2", ""})
	Equal(t, "blank bearer", headersOf(client.Bearer(" "), nil), []string{"fixed", ""})
	Equal(t, "basic", headersOf(client.Basic("é", "p"), nil), []string{"Basic w6k6cA==", ""})
	Equal(t, "OIDC", headersOf(client.VercelOIDC(rotating), http.Header{"authorization": {"mine"}}), []string{"mine", "t4"})
}

func TestCredentialsStayOutOfErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := client.Options{Auth: client.Bearer("secret-token")}
		echoing := stub("http://h?bypass=secret", opts, func(r *http.Request) (int, http.Header, string) {
			return 401, nil, `{"error":"bad ` + r.Header.Get("Authorization") + `"}`
		})
		opts.HTTPClient = &http.Client{Transport: Transport(func(*http.Request) (*http.Response, error) { return nil, io.EOF })}
		broken := Must(client.New("http://u:secret@h?bypass=secret", &opts))
		for _, c := range []*client.Client{echoing, broken, broken.With(client.Bearer("secret\ntoken"))} {
			if _, _, err := c.Attach(client.Cursor{SessionID: "s"}).Snapshot(t.Context()); err == nil || strings.Contains(fmt.Sprintf("%v %#v", err, err), "secret") {
				t.Errorf("error = %v", err)
			}
		}
	})
}

func TestRedirects(t *testing.T) {
	var hosts []string
	redirecting := func(r *http.Request) (int, http.Header, string) {
		if hosts = append(hosts, r.URL.Host); r.URL.Host == "first" {
			return 307, http.Header{"Location": {"http://second/"}}, ""
		}
		return 200, streamHeader("27", "-1"), ""
	}
	refusing := stub("http://first", client.Options{}, redirecting).Attach(client.Cursor{SessionID: "s"})
	allowing := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return nil }}
	following := stub("http://first", client.Options{HTTPClient: allowing}, redirecting).Attach(client.Cursor{SessionID: "s"})
	child := Must(following.Child(event.Event{Data: event.ChildOpened{SessionID: "c"}}))
	for _, err := range []error{Err(refusing.Len(t.Context())), Err(child.Len(t.Context()))} {
		if err == nil || !strings.Contains(err.Error(), "redirect") {
			t.Errorf("error = %v", err)
		}
	}
	Must(following.Len(t.Context()))
	Equal(t, "hosts", hosts, []string{"first", "first", "first", "second"})
}

func TestRefusalsAreToldApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kinds := map[error]*client.Session{
			client.ErrUnauthorized: answering(403, nil, `<html>`),
			client.ErrNotActive:    answering(409, nil, `{"code":"session_not_active"}`),
			client.ErrNotReady:     answering(409, nil, `{"code":"session_not_ready"}`),
			client.ErrStranded:     answering(409, nil, `{"code":"session_stranded","eveVersion":"1.2.0"}`),
			client.ErrExpired:      answering(410, nil, `{"code":"session_expired"}`),
		}
		for kind, session := range kinds {
			start := time.Now()
			err := Err(session.Send(t.Context(), client.Text("hi")))
			for other := range kinds {
				Equal(t, fmt.Sprint(err, " is ", other), errors.Is(err, other), errors.Is(kind, other))
			}
			Equal(t, "retried for 20 s", time.Since(start).Round(time.Second) == 20*time.Second, errors.Is(kind, client.ErrNotReady))
			Equal(t, "in doubt", errors.Is(err, client.ErrOutcomeUnknown), false)
		}
		refusal, _ := errors.AsType[*client.ResponseError](Err(kinds[client.ErrStranded].Clear(t.Context())))
		Equal(t, "version", refusal.EveVersion, "1.2.0")
		refusal, _ = errors.AsType[*client.ResponseError](Err(answering(405, nil, `{"error":true,"message":"No."}`).Len(t.Context())))
		Equal(t, "router's message", refusal.Message, "No.")
		refusal, _ = errors.AsType[*client.ResponseError](Err(answering(400, nil, strings.Repeat("x", 1<<20)).Len(t.Context())))
		Equal(t, "body", len(refusal.Body), 64<<10)
	})
}

func TestOtherVersionsAreNamed(t *testing.T) {
	old := stub("http://h", client.Options{}, func(r *http.Request) (int, http.Header, string) {
		if r.Method == http.MethodPost {
			return 400, nil, `{"error":"unknown field"}`
		}
		return 200, streamHeader("26", "0"), ""
	}).Attach(client.Cursor{SessionID: "s"})
	_, _, stored := answering(200, streamHeader("27", "0"), `{"type":"message.received"}`+"\n").Snapshot(t.Context())
	for _, err := range []error{Err(old.Len(t.Context())), Err(old.Send(t.Context(), client.Text("hi"))), stored} {
		if Is(t, err, client.ErrUnsupportedVersion); !strings.Contains(err.Error(), "26") || !strings.Contains(err.Error(), "27") {
			t.Errorf("error = %v", err)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		Is(t, Err(answering(200, nil, "").Len(t.Context())), client.ErrNotEve, client.ErrUnsupportedVersion)
		Is(t, Err(answering(200, streamHeader("27", ""), "").Len(t.Context())), client.ErrNotEve, errors.ErrUnsupported)
	})
}

func TestInvalidMessagesAreNotSent(t *testing.T) {
	session := stub("http://h", client.Options{}, func(*http.Request) (int, http.Header, string) {
		t.Error("a request was made")
		return 202, nil, receipt
	}).Attach(client.Cursor{SessionID: "s"})
	hi, answer := client.Text("hi").Parts, []event.Answer{{InteractionID: "i", OptionID: "o"}}
	for _, m := range []client.Message{
		{}, client.Text(""), client.Text(" \n"), client.Text("hi", make([]client.FilePart, 64)...), client.Text("hi", client.FilePart{}),
		client.Text(strings.Repeat("x", 8<<20)), client.Text(strings.Repeat("\x01", 2<<20)),
		{Answers: []event.Answer{{InteractionID: "i", Text: strings.Repeat("x", 8<<20)}}}, {Answers: []event.Answer{{OptionID: "o"}}},
		{Parts: hi, Answers: answer}, {Parts: hi, Policy: "later"}, {Parts: hi, OutputSchema: "[]"}, {Parts: hi, ClientContext: 7},
	} {
		Is(t, Err(session.Send(t.Context(), m)), client.ErrInvalidMessage)
	}
	Check(client.Text(strings.Repeat("<", 8_000_000), client.FilePart{MediaType: "a/b", Data: make([]byte, 9<<20)}).Check())
}

func TestRequestBodies(t *testing.T) {
	var bodies []event.JSON
	session := stub("http://h", client.Options{}, func(r *http.Request) (int, http.Header, string) {
		var body Object
		Check(event.JSON(Must(io.ReadAll(r.Body))).Decode(&body))
		delete(body, "idempotencyKey")
		bodies = append(bodies, event.JSON(Must(json.Marshal(body))))
		return 202, nil, `{"sessionId":"s","deliveryId":"d","inbox":"new"}`
	}).Attach(client.Cursor{SessionID: "s", StreamIndex: 3, Inbox: "saved"})
	ctx := t.Context()
	Must(session.Send(ctx, client.Message{Parts: client.Text("hi").Parts, Policy: client.Queue, ClientContext: []string{"a"}}))
	Must(session.Send(ctx, client.Text("", client.FilePart{MediaType: "a/b", URL: "https://files.test/a"})))
	Must(session.CancelTurn(ctx, ""))
	Must(session.End(ctx, "why"))
	SameJSON(t, "bodies", bodies, event.JSON(`[{"message":"hi","turnPolicy":"queue","clientContext":["a"],"inbox":"saved"},
		{"message":[{"type":"file","mediaType":"a/b","data":"https://files.test/a"}],"inbox":"new"},{"turnId":null},{"reason":"why"}]`))
	SameJSON(t, "cursor", session.Cursor(), event.JSON(`{"sessionId":"s","streamIndex":3,"inbox":"new"}`))
}

func TestInfo(t *testing.T) {
	info := func(body string) (client.Info, error) {
		return stub("http://h", client.Options{}, func(*http.Request) (int, http.Header, string) { return 200, nil, body }).Info(t.Context())
	}
	got := Must(info(`{"version":5,"agent":{"name":"a","model":{"id":"m"}},"tools":{"static":[{"name":"t","requiresApproval":true}]}}`))
	Equal(t, "info: name", got.Name, "a")
	Equal(t, "info: model id", got.ModelID, "m")
	Equal(t, "info: tool", got.Tools[0].Name, "t")
	Equal(t, "info: requires approval", got.Tools[0].RequiresApproval, true)
	Is(t, Err(info(`{"version":6,"tools":[]}`)), errors.ErrUnsupported)
}
