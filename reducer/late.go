package reducer

// LateOpeners returns the calls that may have gained agents since an older state with no
// change to either, because a stream tied an agent to its call after opening it. Its
// time follows the change.
func (c *Conversation) LateOpeners(old *Conversation) (callIDs []string) {
	if c.view.SameFacts(&old.view) {
		return nil
	}
	now := c.tables()
	was := old.tables()
	hasAgents := func(taskID string) bool { return taskID != "" && now.WorkOf(taskID).Children.Len() > 0 }
	for _, task := range now.Tasks.From(was.Tasks.Len()) {
		if hasAgents(task.ID) {
			callIDs = append(callIDs, task.CallID)
		}
	}
	for _, i := range now.Calls.Changed(&was.Calls) {
		if i >= min(now.Calls.Len(), was.Calls.Len()) {
			break
		}
		call := now.Calls.At(i)
		links := call.Rare()
		before := was.Calls.At(i).Rare()
		if links.Children.Len() != before.Children.Len() || links.OwnTaskID != before.OwnTaskID && hasAgents(links.OwnTaskID) {
			callIDs = append(callIDs, call.ID)
		}
	}
	return callIDs
}
