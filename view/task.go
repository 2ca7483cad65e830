package view

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Task is work that a call began and that can outlive its turn.
type Task struct {
	TaskID string         `json:"taskId"`
	CallID string         `json:"callId"`
	Name   string         `json:"name"`
	Kind   event.CallKind `json:"kind"`
	// Status is running or ended.
	Status  Status          `json:"status"`
	Outcome event.Outcome   `json:"outcome,omitzero"`
	Reason  string          `json:"reason,omitzero"`
	Error   event.ErrorInfo `json:"error,omitzero"`
	Timing
}

func showTask(row *fold.Task) Task {
	return Task{
		row.ID, row.CallID, row.Name, row.Kind, stage(row.Life, StatusRunning, StatusEnded),
		row.Outcome, row.Reason, fold.Value(row.Error), timing(row.Life),
	}
}

// Task returns one task.
func (v *View) Task(id string) (Task, bool) { return lookup(v.tables().Tasks.Get(id), showTask) }

// TaskState says whether a task has work.
type TaskState string

// The states of a task.
const (
	// TaskWorking is running with a call open inside it.
	TaskWorking TaskState = "working"
	// TaskIdle is running and waits for its next call.
	TaskIdle  TaskState = "idle"
	TaskEnded TaskState = "ended"
)

// TaskFilter selects tasks. An empty field matches any.
type TaskFilter struct {
	State TaskState
}

// Tasks returns the matching tasks in the order they started.
func (v *View) Tasks(filter TaskFilter) []Task {
	t := v.tables()
	rows := t.Tasks.All()
	if filter.State == TaskWorking {
		rows = t.Tasks.In(t.WorkingTasks)
	}
	return collect(rows, func(row *fold.Task) bool { return matches(filter.State, v.taskState(row)) }, showTask)
}

// TaskState returns the state of one task.
func (v *View) TaskState(id string) (TaskState, bool) {
	return lookup(v.tables().Tasks.Get(id), v.taskState)
}

func (v *View) taskState(row *fold.Task) TaskState {
	switch t := v.tables(); {
	case row.Outcome != "":
		return TaskEnded
	case t.Ended() || t.WorkOf(row.ID).Calls.Len() == 0:
		return TaskIdle
	default:
		return TaskWorking
	}
}
