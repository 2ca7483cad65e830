package evetest_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
)

func TestAConversationCanBePutBackAtAnyLine(t *testing.T) {
	for _, name := range []string{"slow-reasoning", "approval-batch", "compact", "task"} {
		lines := Load(name).Root
		for cut := range lines {
			synctest.Test(t, func(t *testing.T) {
				server, c := Serve(t, evetest.Options{})
				saved, session := Fold(lines[:cut+1]), server.AddSession("root")
				Must(saved.WriteTo(session))
				Equal(t, "lines", len(session.Lines()), cut+1)
				session.Interrupt()

				s := Observe(t, c, store.Options{SessionID: "root", Events: Events(lines[:cut+1])})
				reply, snap := Send(t, s, "say next").Reply, s.Snapshot()
				Equal(t, fmt.Sprint(name, " at ", cut)+": reply", reply, "next")
				Equal(t, fmt.Sprint(name, " at ", cut)+": status", snap.Status(), "idle")
				Equal(t, fmt.Sprint(name, " at ", cut)+": messages", snap.Messages().Len(), saved.Messages().Len()+2)
			})
		}
	}
}
