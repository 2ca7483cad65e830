package fold

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

func (f *Folder) startTask(data event.TaskStarted) {
	_, task := f.Tasks.Add(f.edit, data.TaskID)
	if task == nil {
		return
	}
	*task = Task{ID: data.TaskID, Life: f.begin(), CallID: data.StartedBy.IDOf(event.RefCall), Name: data.Name, Kind: data.Kind}
	if i, call := f.Calls.Find(task.CallID); call != nil && call.Started && call.Outcome == "" && call.Rare().OwnTaskID == "" {
		f.serve(i, task.ID)
	}
	f.updateWorking(task.ID)
}

func (f *Folder) endTask(data event.TaskEnded) {
	if _, task := settle(f, &f.Tasks, data.TaskID, data.Outcome); task != nil {
		task.Reason, task.Error = data.Reason, unlessZero(data.Error)
		f.updateWorking(task.ID)
		f.hintAtChildrenOf(task.ID)
	}
}

// serve hands a call to a task, with the calls that already run inside it.
func (f *Folder) serve(i int, taskID string) {
	if taskID == "" {
		return
	}
	f.editRare(i).OwnTaskID = taskID
	f.moveToTask(i, taskID)
	for _, child := range f.Calls.At(i).Rare().Children.Keys() {
		f.adoptChild(child)
	}
	f.hintAtChildrenOf(taskID)
	for sub := i + 1; f.Calls.At(i).hasSubcalls && sub < f.Calls.Len(); sub++ {
		rare := f.Calls.At(sub).Rare()
		if parent := f.Calls.Get(rare.ParentID); parent != nil && rare.OwnTaskID == "" {
			f.moveToTask(sub, parent.Rare().TaskID)
		}
	}
}

func (f *Folder) moveToTask(i int, taskID string) {
	call := f.Calls.At(i)
	from := call.Rare().TaskID
	if from == taskID {
		return
	}
	f.editRare(i).TaskID = taskID
	if call.Outcome == "" {
		f.leaveTask(i, from)
		ensure(f, &f.Work, taskID).Calls.Add(f.edit, i)
		f.updateWorking(taskID)
	}
	for n := range call.Rare().anchored.All() {
		// The edit also tells readers of a settled one that its task changed.
		if f.Interactions.Edit(f.edit, n).Outcome == "" {
			ensure(f, &f.Work, from).Asks.Delete(f.edit, n)
			ensure(f, &f.Work, taskID).Asks.Add(f.edit, n)
		}
	}
}

func (f *Folder) leaveTask(call int, taskID string) {
	if taskID != "" {
		ensure(f, &f.Work, taskID).Calls.Delete(f.edit, call)
		f.updateWorking(taskID)
	}
}

func (f *Folder) updateWorking(taskID string) {
	i, task := f.Tasks.Find(taskID)
	switch {
	case task == nil:
	case task.Outcome == "" && f.WorkOf(taskID).Calls.Len() > 0:
		f.WorkingTasks.Add(f.edit, i)
	default:
		f.WorkingTasks.Delete(f.edit, i)
	}
}

// WorkOf returns what goes on inside a task.
func (f *Facts) WorkOf(taskID string) Work { return Value(f.Work.Get(taskID)) }

func (f *Folder) openChild(data event.ChildOpened) {
	if data.Owner.Kind == "" {
		return
	}
	i, child := f.Children.Add(f.edit, data.SessionID)
	if child == nil {
		return
	}
	*child = Child{ID: data.SessionID, Name: data.Name, Owner: data.Owner, Line: f.line, Began: f.seq}
	f.linkChild(data.Owner.IDOf(event.RefCall), i)
	f.adoptChild(i)
}

// adoptChild gives a child the turn and task of its owner.
func (f *Folder) adoptChild(i int) {
	child := f.Children.Edit(f.edit, i)
	child.TaskID = child.Owner.IDOf(event.RefTask)
	if call := f.Calls.Get(child.Owner.IDOf(event.RefCall)); call != nil {
		child.TurnID, child.TaskID = call.TurnID, call.Rare().OwnTaskID
	}
	ensure(f, &f.Work, child.TaskID).Children.Add(f.edit, i)
}

func (f *Folder) linkChild(callID string, child int) {
	if i, call := f.Calls.Find(callID); call != nil {
		f.editRare(i).Children.Add(f.edit, child)
	}
}

func (f *Folder) sendToChild(data event.ChildSent) {
	i, child := f.Children.Find(data.SessionID)
	if child == nil {
		return
	}
	child = f.Children.Edit(f.edit, i)
	if n, sent := child.Sent.Add(f.edit, data.ChildDeliveryID); sent != nil {
		ensure(f, &child.senders, data.CallID).Add(f.edit, n)
		*sent = Sent{DeliveryID: data.ChildDeliveryID, CallID: data.CallID, Began: f.seq}
		f.linkChild(data.CallID, i)
		f.hintAt(i)
	}
}

func (f *Folder) hintAt(child int) { f.Children.Edit(f.edit, child).Hints++ }

func (f *Folder) hintAtAll(children persist.Set) {
	for i := range children.All() {
		f.hintAt(i)
	}
}

func (f *Folder) hintAtChildrenOf(taskID string) { f.hintAtAll(f.WorkOf(taskID).Children) }
