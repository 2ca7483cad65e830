package bind

import (
	"reflect"
	"strconv"
	"strings"
)

// A Plan reads the next value into a variable of one type.
type Plan func(r *Reader, into reflect.Value)

// Planner makes plans.
type Planner struct {
	// Custom returns the plan for a type with a form of its own, or nil.
	Custom func(p Planner, t reflect.Type) Plan
}

// For returns the plan for t. It panics on a kind that events do not use.
func (p Planner) For(t reflect.Type) Plan {
	if plan := p.Custom(p, t); plan != nil {
		return plan
	}
	switch t.Kind() {
	case reflect.String:
		return func(r *Reader, into reflect.Value) { into.SetString(r.Text()) }
	case reflect.Bool:
		return readBool
	case reflect.Int, reflect.Int64:
		return func(r *Reader, into reflect.Value) { into.SetInt(int64(r.Number())) }
	case reflect.Float64:
		return func(r *Reader, into reflect.Value) { into.SetFloat(r.Number()) }
	case reflect.Slice:
		return p.slice(t)
	case reflect.Struct:
		return p.object(t)
	default:
		panic("bind: no plan for " + t.String())
	}
}

// Number reads a number as JavaScript does.
func (r *Reader) Number() float64 {
	// A short whole number is most of them, and cannot be malformed.
	r.Peek()
	text, whole, end := r.text[r.at:], 0, 0
	for ; end < min(len(text), 9) && '0' <= text[end] && text[end] <= '9'; end++ {
		whole = 10*whole + int(text[end]-'0')
	}
	if end > 0 && end < len(text) && (text[0] != '0' || end == 1) && (text[end] == ',' || text[end] == '}') {
		r.at += end
		return float64(whole)
	}
	raw := r.Raw()
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		r.reject(raw)
		return 0
	}
	return n
}

func readBool(r *Reader, into reflect.Value) {
	raw := r.Raw()
	if raw != "true" && raw != "false" {
		r.reject(raw)
	}
	into.SetBool(raw == "true")
}

func (p Planner) slice(t reflect.Type) Plan {
	item, empty := p.For(t.Elem()), reflect.MakeSlice(t, 0, 0)
	return func(r *Reader, into reflect.Value) {
		if !r.Enter('[') {
			return
		}
		into.Set(empty)
		for i := 0; r.More(']'); i++ {
			into.Grow(1)
			into.SetLen(i + 1)
			item(r, into.Index(i))
		}
	}
}

func (p Planner) object(t reflect.Type) Plan {
	names, plans := make([]string, t.NumField()), make([]Plan, t.NumField())
	for i := range names {
		names[i], _, _ = strings.Cut(t.Field(i).Tag.Get("json"), ",")
		if plans[i] = p.For(t.Field(i).Type); t.Field(i).Tag.Get("bind") == "mark" {
			plans[i] = marked(plans[i])
		}
	}
	return func(r *Reader, into reflect.Value) {
		if !r.Enter('{') {
			return
		}
	members:
		for r.More('}') {
			name := r.Name()
			for i := range names {
				if names[i] == name {
					plans[i](r, into.Field(i))
					continue members
				}
			}
			r.Skipped = true
			r.Raw()
		}
	}
}

func marked(plan Plan) Plan {
	return func(r *Reader, into reflect.Value) {
		r.Peek()
		r.Marked.Start = r.at
		plan(r, into)
		r.Marked.End = r.at
	}
}
