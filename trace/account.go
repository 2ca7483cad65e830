package trace

import "github.com/evestore/evestore/event"

// An account sets what some calls recorded against what their children's runs spent.
// Both tell of the same spend, and either may be ahead: a cancelled call records
// nothing, and a child may be unread. The runs always count, and the calls keep what
// goes beyond them, so the total is the greater of the two and never falls.
//
// Calls share an account where they share a child, since one turn can answer several.
type account struct {
	shares []*share
	agents []*agent
	spent  event.Usage
	// unchanged is how many of the first shares have recorded nothing since they were settled.
	unchanged int
	unsettled bool
}

// A share is one call's part in an account.
type share struct {
	account *account
	index   int
	call    *node
	// recorded includes the earlier shares. unread is this call's own, beyond the runs.
	recorded, unread event.Usage
}

func (s *session) join(a *account, call *node) {
	call.share = &share{account: a, index: len(a.shares), call: call}
	a.shares = append(a.shares, call.share)
	call.invalidate()
	s.unsettle(a)
}

func (s *session) unsettle(a *account) {
	if !a.unsettled {
		a.unsettled = true
		s.unsettled = append(s.unsettled, a)
	}
}

func (s *session) reopen(changed *share) {
	a := changed.account
	a.unchanged = min(a.unchanged, changed.index)
	s.unsettle(a)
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
	first := a.unchanged
	for spent != a.spent && first > 0 && !a.shares[first-1].coveredByBoth(spent, a.spent) {
		first--
	}
	var earlier event.Usage
	if first > 0 {
		earlier = a.shares[first-1].recorded
	}
	for _, share := range a.shares[first:] {
		call, _ := s.view.Call(share.call.work.ID)
		if unread := beyond(call.Usage.Value, beyond(spent, earlier)); unread != share.unread {
			share.unread = unread
			share.call.invalidate()
		}
		earlier = earlier.Add(call.Usage.Value)
		share.recorded = earlier
	}
	a.spent = spent
	a.unchanged = len(a.shares)
	a.unsettled = false
}

func (s *share) coveredByBoth(a, b event.Usage) bool {
	return beyond(s.recorded, a) == event.Usage{} && beyond(s.recorded, b) == event.Usage{}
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
