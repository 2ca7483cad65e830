package trace

import "github.com/evestore/evestore/event"

// An account sets what some calls recorded against what their children's runs spent.
// Both tell of the same spend, and either may be ahead: a cancelled call records
// nothing, and a child may be unread. The runs always count, and the calls keep what
// goes beyond them, so the total is the greater of the two and never falls.
//
// Calls share an account where they share a child, since one turn can answer several.
type account struct {
	calls  []*node
	agents []*agent
	// unread is what each call recorded beyond the runs.
	unread    map[*node]event.Usage
	unsettled bool
}

func (a *account) add(call *node) {
	a.calls = append(a.calls, call)
	call.account = a
	call.invalidate()
}

func (s *session) unsettle(a *account) {
	if !a.unsettled {
		a.unsettled = true
		s.unsettled = append(s.unsettled, a)
	}
}

func (s *session) settleAccounts() {
	for _, a := range s.unsettled {
		s.settle(a)
	}
	s.unsettled = nil
}

// settle lets the runs cover the oldest calls first.
func (s *session) settle(a *account) {
	var spent event.Usage
	for _, agent := range a.agents {
		spent = spent.Add(agent.whole.Usage)
	}
	for _, call := range a.calls {
		row, _ := s.view.Call(call.work.ID)
		unread := beyond(row.Usage.Value, spent)
		spent = beyond(spent, row.Usage.Value)
		if unread == a.unread[call] {
			continue
		}
		if a.unread == nil {
			a.unread = map[*node]event.Usage{}
		}
		a.unread[call] = unread
		call.invalidate()
	}
	a.unsettled = false
}

// roundingError is less than any real cost, and more than adding in another order changes.
const roundingError = 1e-10

// beyond returns by how much each figure of u exceeds that of covered.
func beyond(u, covered event.Usage) event.Usage {
	rest := event.Usage{
		InputTokens:      max(u.InputTokens-covered.InputTokens, 0),
		OutputTokens:     max(u.OutputTokens-covered.OutputTokens, 0),
		CacheReadTokens:  max(u.CacheReadTokens-covered.CacheReadTokens, 0),
		CacheWriteTokens: max(u.CacheWriteTokens-covered.CacheWriteTokens, 0),
	}
	if cost := u.CostUSD.Value - covered.CostUSD.Value; cost > roundingError {
		rest.CostUSD = event.Some(cost)
	}
	return rest
}
