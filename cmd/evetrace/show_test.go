package main

import (
	"strings"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
)

func TestSendFailsWithItsTurn(t *testing.T) {
	server := serve(t, evetest.Options{})
	drawn := evetrace(Context(t), "", "-url", server.URL, "-send", "fail")
	if drawn.code != 1 || !strings.Contains(drawn.stdout, "✗ turn_") || strings.Count(drawn.stderr, "\n") != 1 || !strings.Contains(drawn.stderr, "model failed") {
		t.Errorf("drawn: %+v", drawn)
	}

	printed := evetrace(Context(t), "", "-url", server.URL, "-send", "fail", "-json")
	var state struct{ SessionID string }
	Check(event.JSON(printed.stdout).Decode(&state))
	Equal(t, "with -json", printed.code, 1)
	Equal(t, "only looking at it", evetrace(Context(t), "", "-url", server.URL, "-session", state.SessionID, "-once").code, 0)
	Equal(t, "a later turn", evetrace(Context(t), "", "-url", server.URL, "-session", state.SessionID, "-send", "hi").code, 0)
	Equal(t, "a child that failed", evetrace(Context(t), "", "-url", server.URL, "-send", "delegate fail").code, 0)
	Equal(t, "a turn that waits", evetrace(Context(t), "", "-url", server.URL, "-send", "approval").code, 0)
}
