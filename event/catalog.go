package event

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/evestore/evestore/internal/bind"
)

// A payload reads the data of one known type of event.
type payload struct {
	name     string
	progress bool
	read     func(*bind.Reader) Data
}

var catalog = index(
	payloadOf[SessionStarted](), payloadOf[SessionEnded](),
	payloadOf[DeliveryAdmitted](), payloadOf[DeliveryConsumed](), payloadOf[DeliverySettled](),
	payloadOf[TurnStarted](), payloadOf[TurnPaused](), payloadOf[TurnSettled](),
	payloadOf[ModelRequested](), payloadOf[ModelStarted](), payloadOf[ModelRetried](), payloadOf[ModelSettled](),
	payloadOf[ContentDelta](), payloadOf[ContentCompleted](),
	payloadOf[CallInput](), payloadOf[CallRequested](), payloadOf[CallStarted](),
	payloadOf[CallProgress](), payloadOf[CallSettled](),
	payloadOf[TaskStarted](), payloadOf[TaskEnded](),
	payloadOf[InteractionOpened](), payloadOf[InteractionSettled](),
	payloadOf[ResponseSubmitted](), payloadOf[ResponseAdmitted](), payloadOf[ResponseSettled](),
	payloadOf[ChildOpened](), payloadOf[ChildSent](),
	payloadOf[ContextStarted](), payloadOf[ContextSettled](),
	payloadOf[UsageRecorded](),
)

func index(payloads ...*payload) map[string]*payload {
	byName := make(map[string]*payload, len(payloads))
	for _, p := range payloads {
		byName[p.name] = p
	}
	return byName
}

func payloadOf[T Data]() *payload {
	var zero T
	plan := planner.For(reflect.TypeFor[T]())
	// Reflection needs a variable on the heap, and the interface copies it anyway.
	spare := sync.Pool{New: func() any { return new(T) }}
	return &payload{
		name:     zero.eventType(),
		progress: Event{Data: zero}.IsProgress(),
		read: func(r *bind.Reader) Data {
			into := spare.Get().(*T)
			plan(r, reflect.ValueOf(into).Elem())
			data := Data(*into)
			*into = zero
			spare.Put(into)
			return data
		},
	}
}

var planner = bind.Planner{Custom: customPlan}

type optional interface{ isOptional() }

func (Optional[T]) isOptional() {}

func customPlan(p bind.Planner, t reflect.Type) bind.Plan {
	switch {
	case t == reflect.TypeFor[JSON]():
		return func(r *bind.Reader, into reflect.Value) { into.SetString(r.Raw()) }
	case t == reflect.TypeFor[Outcome]():
		return keyword(Outcome.known)
	case t == reflect.TypeFor[ContentKind]():
		return keyword(ContentKind.known)
	case t == reflect.TypeFor[Ref]():
		return func(r *bind.Reader, into reflect.Value) {
			ref := readRef(r)
			into.Field(0).SetString(string(ref.Kind))
			into.Field(1).SetString(ref.ID)
		}
	case t.Implements(reflect.TypeFor[optional]()):
		value := p.For(t.Field(0).Type)
		nullable := t == reflect.TypeFor[Optional[Ref]]()
		return func(r *bind.Reader, into reflect.Value) {
			earlier, null := r.Mismatch, r.Peek() == 'n'
			r.Mismatch = nil
			value(r, into.Field(0))
			into.Field(1).SetBool(r.Mismatch == nil && (nullable || !null))
			r.Mismatch = cmp.Or(earlier, r.Mismatch)
		}
	}
	return nil
}

// keyword keeps a word that it does not know, but reports it: an unknown outcome
// shows as a failure, and an unknown kind not at all.
func keyword[T ~string](known func(T) bool) bind.Plan {
	return func(r *bind.Reader, into reflect.Value) {
		word := r.Text()
		if into.SetString(word); word != "" && !known(T(word)) && r.Mismatch == nil {
			r.Mismatch = fmt.Errorf("%.40q is no known %s", word, into.Type().Name())
		}
	}
}

// readRef takes the first member of a known kind, or else the first member.
func readRef(r *bind.Reader) (ref Ref) {
	if !r.Enter('{') {
		return ref
	}
	for r.More('}') {
		kind := RefKind(r.Name())
		var id string
		if r.Peek() == '"' {
			id = r.Text()
		} else {
			r.Raw()
		}
		if ref.Kind == "" || !ref.Kind.known() && kind.known() {
			ref = Ref{kind, id}
		}
	}
	return ref
}

var scopePlan = planner.For(reflect.TypeFor[Scope]())

var metaPlan = planner.For(reflect.TypeFor[Meta]())

var errNoPosition = errors.New("an event has no position")

// readMeta takes a missing endOfLine as true, as eve does. Its error says why the
// position cannot be trusted.
func readMeta(r *bind.Reader) (Meta, error) {
	earlier := r.Mismatch
	r.Mismatch = nil
	meta := Meta{Position: Position{Line: -1}, EndOfLine: true}
	metaPlan(r, reflect.ValueOf(&meta).Elem())
	err := r.Mismatch
	r.Mismatch = earlier
	if meta.Position.Line < 0 {
		meta.Position.Line = 0
		err = cmp.Or(err, errNoPosition)
	}
	return meta, err
}
