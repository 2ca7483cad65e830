package evetest

import (
	"net/http"
	"slices"

	"github.com/evestore/evestore/event"
)

// signedIn is the answer that only the sign-in's own link can give.
var signedIn = event.Answer{Text: "signed in"}

// CallIfSignedIn asks a person to sign in and then calls the tool. It reports whether
// they did, which they do by fetching the request's link. With "code=no" as its query
// they decline. As in eve, an answer withdraws the request.
func (t *Turn) CallIfSignedIn(name string, input, output event.JSON) bool {
	id := t.requestTool(name, input)
	t.step(func() { t.commit(event.CallStarted{CallID: id}) })
	a := &ask{id: newID("ask")}
	link := t.server.URL + "/eve/v1/sign-in/" + a.id + "?code=ok"
	answer := t.await(a, event.AskedCall{CallID: id, Name: name, Input: input}, event.Request{
		Kind:   event.RequestSignIn,
		Prompt: "Sign in to " + name + ".",
		Link:   event.Link{URL: link},
		SignIn: event.SignIn{Name: name, URL: link},
	})
	settled := event.CallSettled{CallID: id, Outcome: event.Completed, Output: output}
	if answer != signedIn {
		settled = event.CallSettled{CallID: id, Outcome: event.Failed, Error: event.ErrorInfo{Code: "SIGN_IN_FAILED", Message: "Nobody signed in."}}
	}
	t.step(func() { t.settle(settled) })
	return answer == signedIn
}

func (s *Server) completeSignIn(w http.ResponseWriter, r *http.Request) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	a := s.engine.signIns[r.PathValue("id")]
	if a == nil {
		answer(w, http.StatusNotFound, reply{Error: "There is no such sign-in."})
		return
	}
	delete(s.engine.signIns, a.id)
	given := signedIn
	settled := event.InteractionSettled{InteractionID: a.id, Outcome: event.Accepted}
	if r.URL.Query().Get("code") == "no" {
		given = event.Answer{}
		settled.Outcome = event.Declined
	}
	callback := newID("callback")
	for _, holder := range slices.Backward(a.holders) {
		delete(holder.asks, a.id)
		holder.commit(
			event.DeliveryAdmitted{DeliveryID: callback, Source: event.Source{Callback: "authorization"}},
			settled,
			event.DeliverySettled{DeliveryID: callback, Outcome: event.Applied},
		)
	}
	a.answered <- given
	answer(w, http.StatusOK, reply{OK: true})
}
