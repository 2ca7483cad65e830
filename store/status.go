package store

// SameStatus reports whether another snapshot has the same [Snapshot.Status]. After
// deltas alone it need not look at what is open, as Status does.
func (s *Snapshot) SameStatus(old *Snapshot) bool {
	return s.status == old.status && s.View().SameFacts(old.View()) || s.Status() == old.Status()
}
