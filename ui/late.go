package ui

// LateOpeners returns the calls that may have more agents than in an earlier state of the
// thread, although [Chat.Since] names neither the call nor those agents.
func (t Thread) LateOpeners(old Thread) (callIDs []string) {
	return t.conversation.LateOpeners(old.conversation)
}
