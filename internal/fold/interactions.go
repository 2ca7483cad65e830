package fold

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fallback"
)

func (f *Folder) openInteraction(data event.InteractionOpened) {
	anchor := f.anchorOf(data.Subject)
	i, ask := f.Interactions.Add(f.edit, data.InteractionID)
	if ask == nil {
		return
	}
	*ask = Interaction{ID: data.InteractionID, Life: f.begin(), Subject: data.Subject, Anchor: anchor, Request: data.Request, Origin: data.Origin}
	ask.Request.Options, ask.Request.SignIn.CallbackURL = slices.Clone(data.Request.Options), ""

	ask.Call = data.Origin.Call
	if c, call := f.Calls.Find(anchor.IDOf(event.RefCall)); call != nil {
		f.editRare(c).anchored.Add(f.edit, i)
		if data.Subject == anchor && data.Origin == (event.Origin{}) {
			ask.Call = event.AskedCall{CallID: call.ID, Name: call.Name, Input: call.Input}
		}
	} else if anchor.Kind == event.RefCall {
		ask.Anchor = event.Ref{}
	}

	owner := f.OwnerOf(ask)
	ask.TurnID, ask.Step = owner.IDOf(event.RefTurn), noStep
	f.stepped(f.HeldTurn(ask), f.line)

	f.beginWaits(ask)
	f.OpenInteractions.Add(f.edit, i)
	ensure(f, &f.Work, owner.IDOf(event.RefTask)).Asks.Add(f.edit, i)
	for _, c := range f.CallsAsked(ask) {
		f.editRare(c).Asks.Add(f.edit, i)
	}
	kind := data.Request.Kind
	if c, call := f.Calls.Find(data.Subject.IDOf(event.RefCall)); call != nil && (kind == event.RequestApproval || kind == event.RequestQuestion) {
		rare := f.editRare(c)
		rare.Prompt, ask.OnCall = ask.ID, true
		if kind == event.RequestApproval && data.Origin == (event.Origin{}) {
			rare.Approval = ask.ID
		}
	}
	f.hintAtAsker(ask)
}

func (f *Facts) anchorOf(subject event.Ref) event.Ref {
	id := subject.IDOf(event.RefInteraction)
	if response := f.Responses.Get(subject.IDOf(event.RefResponse)); response != nil {
		id = response.InteractionID
	}
	if earlier := f.Interactions.Get(id); earlier != nil {
		return earlier.Anchor
	}
	return subject
}

// CallsAsked returns this session's calls that an interaction is about.
func (f *Facts) CallsAsked(ask *Interaction) (calls []int) {
	for _, id := range [...]string{ask.Subject.IDOf(event.RefCall), ask.Origin.Call.CallID} {
		if i, call := f.Calls.Find(id); call != nil {
			calls = append(calls, i)
		}
	}
	return calls
}

// OwnerOf returns the task or else the turn that owns an interaction. Its ID is
// empty if neither does.
func (f *Facts) OwnerOf(ask *Interaction) event.Ref {
	task := ask.Anchor.IDOf(event.RefTask)
	if call := f.Calls.Get(ask.Anchor.IDOf(event.RefCall)); call != nil {
		task = call.Rare().TaskID
	}
	if task != "" {
		return event.Ref{Kind: event.RefTask, ID: task}
	}
	return event.Ref{Kind: event.RefTurn, ID: f.turnOf(ask.Anchor)}
}

// HeldTurn returns the turn that an interaction keeps waiting, if any. A task's
// request holds the turn that made the call it is about.
func (f *Facts) HeldTurn(ask *Interaction) string {
	if ask.Subject.Kind == event.RefCall {
		return f.turnOf(ask.Subject)
	}
	return f.OwnerOf(ask).IDOf(event.RefTurn)
}

// hintAtAsker notes that the child behind a relayed request may have moved on.
func (f *Folder) hintAtAsker(ask *Interaction) {
	if i, child := f.Children.Find(ask.Origin.SessionID); child != nil {
		f.hintAt(i)
	} else if call := f.Calls.Get(ask.Subject.IDOf(event.RefCall)); call != nil {
		f.hintAtAll(call.Rare().Children)
	}
}

func (f *Folder) settleInteraction(data event.InteractionSettled) {
	i, ask := settle(f, &f.Interactions, data.InteractionID, data.Outcome)
	if ask == nil {
		return
	}
	ask.Reason = data.Reason
	_ = data.Response.Decode(&ask.Answer) // other kinds of response hold no answer
	f.endWaits(ask)
	f.OpenInteractions.Delete(f.edit, i)
	ensure(f, &f.Work, f.OwnerOf(ask).IDOf(event.RefTask)).Asks.Delete(f.edit, i)
	for _, c := range f.CallsAsked(ask) {
		f.editRare(c).Asks.Delete(f.edit, i)
		if data.Outcome == event.Accepted {
			f.Calls.Edit(f.edit, c).Approved = true
		}
	}
	f.hintAtAsker(ask)
}

func (f *Folder) submitResponse(data event.ResponseSubmitted) {
	i, response := f.Responses.Add(f.edit, data.ResponseID)
	if response == nil {
		return
	}
	*response = Response{
		ID: data.ResponseID, Life: f.begin(), Line: f.line,
		InteractionID: data.InteractionID, DeliveryID: data.DeliveryID, Value: data.Value,
	}
	f.OpenResponses.Add(f.edit, i)
	ask := f.editAnswered(response)
	ask.Responses.Add(f.edit, i)
	ask.Refusal = ""
	f.hintAtAsker(ask)
}

func (f *Folder) admitResponse(data event.ResponseAdmitted) {
	if i, response := f.Responses.Find(data.ResponseID); response != nil && !response.Admitted && response.Outcome == "" {
		f.Responses.Edit(f.edit, i).Admitted = true
		if ask := f.editAnswered(response); ask.holds(i) {
			ask.Admitted++
		}
		f.weighed(response)
	}
}

func (f *Folder) settleResponse(data event.ResponseSettled) {
	i, response := settle(f, &f.Responses, data.ResponseID, data.Outcome)
	if response == nil {
		return
	}
	f.OpenResponses.Delete(f.edit, i)
	ask := f.editAnswered(response)
	if response.Admitted && ask.holds(i) {
		ask.Admitted--
	}
	ask.Responses.Delete(f.edit, i)
	ask.Refusal = fallback.Refusal(data)
	f.weighed(response)
}

func (ask *Interaction) holds(response int) bool {
	_, ok := ask.Responses.Get(response)
	return ok
}

// editAnswered returns a response's interaction for editing, or a throwaway.
func (f *Folder) editAnswered(response *Response) *Interaction {
	if i, ask := f.Interactions.Find(response.InteractionID); ask != nil {
		return f.Interactions.Edit(f.edit, i)
	}
	return new(Interaction)
}

// weighed counts a response as a step of the turn that takes its delivery.
func (f *Folder) weighed(response *Response) {
	if i, delivery := f.Deliveries.Find(response.DeliveryID); delivery != nil {
		f.Deliveries.Edit(f.edit, i).lastResponse = max(delivery.lastResponse, response.Line)
		f.stepped(delivery.TurnID, response.Line)
	}
}
