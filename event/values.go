package event

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/evestore/evestore/internal/bind"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/saved"
)

// JSON is the text of a JSON value, such as a tool's input or output. It is a
// string so that nobody can change it. Empty means absent, unlike "null".
type JSON string

// Decode unmarshals the value into v with encoding/json.
func (j JSON) Decode(v any) error {
	if j == "" {
		return errors.New("event: there is no value to decode")
	}
	return json.Unmarshal([]byte(j), v)
}

// Text returns the value if it is a JSON string.
func (j JSON) Text() (string, bool) {
	if len(j) < 2 || !strings.HasPrefix(string(j), `"`) {
		return "", false
	}
	return bind.Unquote(string(j)), true
}

// MarshalJSON returns the value itself, with U+FFFD for any bytes that are not UTF-8.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	text, _ := saved.Mend([]byte(j))
	return text, nil
}

// UnmarshalJSON keeps the value as it is.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	return nil
}

// Optional is a field whose absence differs from its zero value.
type Optional[T any] struct {
	Value T
	Valid bool
}

// Some returns an Optional that holds value.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// MarshalJSON returns the JSON of the value, or null if there is none.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if !o.Valid {
		return []byte("null"), nil
	}
	return jsonout.Marshal(o.Value)
}

// UnmarshalJSON reads the value. After null there is none, unless it is a [Ref], for which
// null is a value.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	*o = Optional[T]{}
	if _, nullable := any(o.Value).(Ref); string(data) == "null" && !nullable {
		return nil
	}
	err := json.Unmarshal(data, &o.Value)
	o.Valid = err == nil
	return err
}

// A Ref points at an owner, a subject or a cause. Its JSON is an object with
// one member, such as {"callId": "call_1"}; the zero Ref is null.
type Ref struct {
	Kind RefKind
	ID   string
}

// RefKind says what a [Ref] points at. Later servers may add kinds.
type RefKind string

// The known kinds of [Ref].
const (
	RefTurn        RefKind = "turnId"
	RefRun         RefKind = "runId"
	RefChange      RefKind = "changeId"
	RefCall        RefKind = "callId"
	RefTask        RefKind = "taskId"
	RefResponse    RefKind = "responseId"
	RefInteraction RefKind = "interactionId"
	RefDelivery    RefKind = "deliveryId"
	RefPolicy      RefKind = "policy"
	RefHook        RefKind = "hook"
)

func (k RefKind) known() bool {
	switch k {
	case RefTurn, RefRun, RefChange, RefCall, RefTask, RefResponse, RefInteraction, RefDelivery, RefPolicy, RefHook:
		return true
	}
	return false
}

// IDOf returns the id if r is of that kind, and otherwise "".
func (r Ref) IDOf(kind RefKind) string {
	if r.Kind != kind {
		return ""
	}
	return r.ID
}

// MarshalJSON returns eve's form of the reference.
func (r Ref) MarshalJSON() ([]byte, error) {
	if r.Kind == "" {
		return []byte("null"), nil
	}
	return jsonout.Marshal(map[RefKind]string{r.Kind: r.ID})
}

// UnmarshalJSON reads eve's form of the reference.
func (r *Ref) UnmarshalJSON(data []byte) error {
	var in bind.Reader
	in.Reset(string(data), data)
	*r = readRef(&in)
	return errors.Join(in.Err, in.Mismatch)
}

// Outcome says how something ended. Later servers may add outcomes.
type Outcome string

// The known outcomes. Each payload lists those that it uses.
const (
	Completed     Outcome = "completed"
	Failed        Outcome = "failed"
	Cancelled     Outcome = "cancelled"
	Interrupted   Outcome = "interrupted"
	Abandoned     Outcome = "abandoned"
	Rejected      Outcome = "rejected"
	Handled       Outcome = "handled"
	AwaitingInput Outcome = "awaiting-input"
	Applied       Outcome = "applied"
	Ignored       Outcome = "ignored"
	Refused       Outcome = "refused"
	Accepted      Outcome = "accepted"
	Declined      Outcome = "declined"
	Invalid       Outcome = "invalid"
	Withdrawn     Outcome = "withdrawn"
	Expired       Outcome = "expired"
)

func (o Outcome) known() bool {
	switch o {
	case Completed, Failed, Cancelled, Interrupted, Abandoned, Rejected, Handled, AwaitingInput,
		Applied, Ignored, Refused, Accepted, Declined, Invalid, Withdrawn, Expired:
		return true
	}
	return false
}

// ErrorInfo is a failure that the server recorded. The zero value is none.
type ErrorInfo struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Name is the class of the error that was thrown.
	Name string `json:"name,omitzero"`
	// ID finds the failure in the server's logs.
	ID string `json:"id,omitzero"`
	// Hint tells a person what to do about it.
	Hint string `json:"hint,omitzero"`
}

// IsZero reports whether there is no failure.
func (e ErrorInfo) IsZero() bool { return e == ErrorInfo{} }

// Usage is what some work spent.
type Usage struct {
	InputTokens      int64 `json:"inputTokens"`
	OutputTokens     int64 `json:"outputTokens"`
	CacheReadTokens  int64 `json:"cacheReadTokens"`
	CacheWriteTokens int64 `json:"cacheWriteTokens"`
	// CostUSD is valid only if a provider reported a cost.
	CostUSD Optional[float64] `json:"costUsd,omitzero"`
}

// Add returns the sum of both.
func (u Usage) Add(more Usage) Usage {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CacheReadTokens += more.CacheReadTokens
	u.CacheWriteTokens += more.CacheWriteTokens
	u.CostUSD.Value += more.CostUSD.Value
	u.CostUSD.Valid = u.CostUSD.Valid || more.CostUSD.Valid
	return u
}

// ValueRef stands in for a value that is too large for a line, or withheld.
type ValueRef struct {
	Ref       string          `json:"ref,omitzero"`
	MediaType string          `json:"mediaType,omitzero"`
	Size      Optional[int64] `json:"size,omitzero"`
	Preview   string          `json:"preview,omitzero"`
	Withheld  bool            `json:"withheld,omitzero"`
}

// Principal is a caller, as the server authenticated them.
type Principal struct {
	ID     string `json:"id,omitzero"`
	Type   string `json:"type"`
	Issuer string `json:"issuer,omitzero"`
}
