package view

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Turn is the agent's work on one or more messages.
type Turn struct {
	TurnID string `json:"turnId"`
	// Status is running or settled.
	Status  Status          `json:"status"`
	Outcome event.Outcome   `json:"outcome,omitzero"`
	Error   event.ErrorInfo `json:"error,omitzero"`
	Timing
}

func showTurn(row *fold.Turn) Turn {
	return Turn{row.ID, stage(row.Life, StatusRunning, StatusSettled), row.Outcome, fold.Value(row.Error), timing(row.Life)}
}

// Turn returns one turn.
func (v *View) Turn(id string) (Turn, bool) { return lookup(v.tables().Turns.Get(id), showTurn) }

// Turns returns every turn in the order they started, cleared ones included.
func (v *View) Turns() []Turn { return collect(v.tables().Turns.All(), nil, showTurn) }

// ActiveTurn returns the newest turn while it runs or waits.
func (v *View) ActiveTurn() (Turn, bool) { return lookup(v.tables().ActiveTurn(), showTurn) }

// LatestTurn returns the newest turn, open or settled.
func (v *View) LatestTurn() (Turn, bool) { return lookup(v.tables().LatestTurn(), showTurn) }

// TurnsSince returns the turns that are new or have changed since an older view of
// the session, in time that follows the change.
func (v *View) TurnsSince(old *View) (turns []Turn) {
	t := v.tables()
	for _, i := range t.Turns.Changed(&old.tables().Turns) {
		turns = append(turns, showTurn(t.Turns.At(i)))
	}
	return turns
}

// Conversation returns the turns that the model now remembers, oldest first.
func (v *View) Conversation() []Turn {
	t := v.tables()
	return showAll(t.Chain(func(int) bool { return false }), showTurn)
}

// Run is one call of the model.
type Run struct {
	RunID  string `json:"runId"`
	TurnID string `json:"turnId,omitzero"`
	// Status is requested, running or settled.
	Status       Status                      `json:"status"`
	ModelID      string                      `json:"modelId,omitzero"`
	Outcome      event.Outcome               `json:"outcome,omitzero"`
	FinishReason string                      `json:"finishReason,omitzero"`
	Error        event.ErrorInfo             `json:"error,omitzero"`
	Usage        event.Optional[event.Usage] `json:"usage,omitzero"`
	Timing
}

// RunFilter selects runs. An empty field matches any.
type RunFilter struct {
	TurnID string
}

// Runs returns the matching runs in order.
func (v *View) Runs(filter RunFilter) []Run {
	keep := func(row *fold.Run) bool { return matches(filter.TurnID, row.TurnID) }
	return collect(v.tables().Runs.All(), keep, showRun)
}

// Run returns one run.
func (v *View) Run(id string) (Run, bool) { return lookup(v.tables().Runs.Get(id), showRun) }

func showRun(row *fold.Run) Run {
	open := StatusRequested
	if row.Started {
		open = StatusRunning
	}
	return Run{
		row.ID, row.TurnID, stage(row.Life, open, StatusSettled), row.ModelID,
		row.Outcome, row.FinishReason, fold.Value(row.Error), row.Usage, timing(row.Life),
	}
}

// Retries returns the errors of a run's attempts that were tried again, oldest first.
func (v *View) Retries(runID string) (failures []event.ErrorInfo) {
	if run := v.tables().Runs.Get(runID); run != nil && run.Rare != nil {
		for _, failure := range run.Rare.Retries.All() {
			failures = append(failures, failure)
		}
	}
	return failures
}

// Delivery is a message, answer or control that the session accepted.
type Delivery struct {
	DeliveryID string `json:"deliveryId"`
	// Status is admitted, consumed or settled.
	Status    Status           `json:"status"`
	TurnID    string           `json:"turnId,omitzero"`
	Outcome   event.Outcome    `json:"outcome,omitzero"`
	Reason    string           `json:"reason,omitzero"`
	Source    event.Source     `json:"source,omitzero"`
	Principal event.Principal  `json:"principal,omitzero"`
	Parts     []event.UserPart `json:"parts,omitzero"`
	Timing
	// Line is the one that admitted it.
	Line int `json:"-"`
}

func showDelivery(row *fold.Delivery) Delivery {
	open := StatusAdmitted
	if row.Intake != nil {
		open = StatusConsumed
	}
	return Delivery{
		DeliveryID: row.ID,
		Status:     stage(row.Life, open, StatusSettled),
		TurnID:     row.TurnID,
		Outcome:    row.Outcome,
		Reason:     row.Reason,
		Source:     fold.Value(row.Source),
		Principal:  row.Principal,
		Parts:      slices.Clone(fold.Value(row.Intake).Parts),
		Timing:     timing(row.Life),
		Line:       row.Line,
	}
}

// Delivery returns one delivery.
func (v *View) Delivery(id string) (Delivery, bool) {
	return lookup(v.tables().Deliveries.Get(id), showDelivery)
}

// DeliveryFilter selects deliveries. An empty field matches any.
type DeliveryFilter struct {
	TurnID string
}

// Deliveries returns the matching deliveries in the order they were admitted.
func (v *View) Deliveries(filter DeliveryFilter) []Delivery {
	keep := func(row *fold.Delivery) bool { return matches(filter.TurnID, row.TurnID) }
	return collect(v.tables().Deliveries.All(), keep, showDelivery)
}

// SettledDeliveries returns how many have settled.
func (v *View) SettledDeliveries() int {
	t := v.tables()
	return t.Deliveries.Len() - t.Queued.Len() - t.Consumed.Len()
}

// Queue returns the deliveries that wait for a turn, oldest first.
func (v *View) Queue() []Delivery {
	t := v.tables()
	return collect(t.Deliveries.In(t.Queued), func(*fold.Delivery) bool { return !t.Ended() }, showDelivery)
}
