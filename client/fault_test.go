package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
)

func TestNoReplyCausesAReconnectWithoutAPause(t *testing.T) {
	for _, fault := range []evetest.Fault{
		{Kind: evetest.EndLease}, {Kind: evetest.End, Align: evetest.BetweenLines}, {Kind: evetest.Cut, Align: evetest.BetweenLines},
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Duration
			_, session := play(t, inTurn(&times, fault, fault, fault, fault), "end")
			Equal(t, "events", Must(drain(t.Context(), session, nil)), Events(Load("end").Root))
			for i := 1; i < len(times); i++ {
				if pause := times[i] - times[i-1]; pause < 100*time.Millisecond {
					t.Errorf("%+v: pause %d was %v", fault, i, pause)
				}
			}
		})
	}
}

func TestRefusalCarriesHeadersAndTheWait(t *testing.T) {
	const date = "Mon, 04 Jan 2027 12:00:00 GMT"
	for value, want := range map[string]time.Duration{
		"60": time.Minute, "Mon, 04 Jan 2027 12:00:30 GMT": 30 * time.Second, "Mon, 04 Jan 2027 11:00:00 GMT": 0, "-1": 0, "soon": 0,
	} {
		header := http.Header{"Retry-After": {value}, "Date": {date}, "Set-Cookie": {"id=secret"}}
		refusal, _ := errors.AsType[*client.ResponseError](Err(answering(401, header, "").Len(t.Context())))
		Equal(t, value, refusal.RetryAfter, want)
		Equal(t, "headers", refusal.Header, http.Header{"Retry-After": {value}, "Date": {date}})
	}
}

func TestQuotedRequestStaysOutOfErrors(t *testing.T) {
	opts := client.Options{Header: http.Header{"X-Api-Key": {"secret-key"}}}
	c := stub("http://h?bypass=secret", opts, func(r *http.Request) (int, http.Header, string) {
		return 403, http.Header{"Location": {r.URL.String()}}, fmt.Sprintf(`{"message":"No route for %s with %s"}`, r.URL, r.Header.Get("X-Api-Key"))
	})
	_, err := c.Attach(client.Cursor{SessionID: "s"}).Len(t.Context())
	if text := fmt.Sprintf("%v %#v", err, err); strings.Contains(text, "secret") || !strings.Contains(text, "No route") {
		t.Errorf("error = %s", text)
	}
}

func TestProxysPageInsideABodyTakesNoPositions(t *testing.T) {
	lines := Load("end").Root
	for after := 0; after < len(Text(lines)); after += 89 {
		synctest.Test(t, func(t *testing.T) {
			fault := evetest.Fault{Kind: evetest.LatePage, After: after}
			_, session := play(t, inTurn(new([]time.Duration), fault), "end")
			Equal(t, "events", Must(drain(t.Context(), session, &client.StreamOptions{Bounded: after%2 == 0})), Events(lines))
		})
	}
}

func TestInvalidLastLinesTakeTheirPositions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, session := play(t, evetest.Options{}, "plain")
		server.Session("root").Append("oops", "<html>")
		_, cursor, err := session.Snapshot(t.Context())
		Equal(t, "position", Must(cursor, err).StreamIndex, len(server.Session("root").Lines()))
	})
}

func TestResultComesThroughAProxyThatBuffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, session := play(t, evetest.Options{Lease: time.Hour, Fault: func(*http.Request, string) evetest.Fault {
			return evetest.Fault{Kind: evetest.Buffer}
		}}, "plain")
		start := time.Now()
		Equal(t, "reply", Send(t, session, "say hi").Reply, "hi")
		Equal(t, "within one silence", time.Since(start) < 31*time.Second, true)
	})
}

func TestCompressionThatWasNotAskedForIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		header := streamHeader("27", "0")
		header.Set("Content-Encoding", "br")
		_, _, err := answering(200, header, "\x8b\x01\n").Snapshot(t.Context())
		Equal(t, "it names the cause", strings.Contains(fmt.Sprint(err), `compressed with "br"`), true)
	})
}
