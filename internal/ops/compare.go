package ops

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
)

// Required updates a member that is always there.
func Required[T comparable](w *Writer, member string, was, is T) {
	if was != is {
		Set(w, is, member)
	}
}

// Optional updates a member that the JSON leaves out when it is zero.
func Optional[T comparable](w *Writer, member string, was, is T) {
	var zero T
	if was != is && is == zero {
		w.Delete(member)
		return
	}
	Required(w, member, was, is)
}

// Members updates an object member by member, so that a change of state does not resend
// a large value beside it.
func Members[T any](w *Writer, old, now T) {
	was := membersOf(w, old)
	is := membersOf(w, now)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] == "" {
			w.Delete(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if was[name] == is[name] {
			continue
		}
		oldText, wasText := was[name].Text()
		newText, _ := is[name].Text()
		more, grew := strings.CutPrefix(newText, oldText)
		if wasText && grew && more != "" {
			w.Append(name, more)
		} else {
			Set(w, is[name], name)
		}
	}
}

func membersOf[T any](w *Writer, object T) (members map[string]event.JSON) {
	err := json.Unmarshal(w.keep(jsonout.Marshal(object)), &members)
	w.err = cmp.Or(w.err, err)
	return members
}

// List updates a list whose items keep their order. Items with one key are versions of
// each other, and same tells whether they are equal. Keys may repeat.
func List[T any, K comparable](w *Writer, list string, was, is []T, key func(*T) K, same func(was, is *T) bool) {
	// surplus counts how many more of a key are left in was than in is.
	var surplus map[K]int
	for index := 0; len(was) > 0 || index < len(is); {
		both := len(was) > 0 && index < len(is)
		if both && key(&was[0]) == key(&is[index]) {
			if !same(&was[0], &is[index]) {
				w.At(list, index, func() { Members(w, was[0], is[index]) })
			}
			was = was[1:]
			index++
			continue
		}
		if surplus == nil {
			surplus = surplusOf(was, is[index:], key)
		}
		if index == len(is) || both && surplus[key(&was[0])] > 0 {
			surplus[key(&was[0])]--
			w.Remove(list, index)
			was = was[1:]
			continue
		}
		surplus[key(&is[index])]++
		Insert(w, list, index, &is[index])
		index++
	}
}

func surplusOf[T any, K comparable](was, is []T, key func(*T) K) map[K]int {
	surplus := make(map[K]int, len(was))
	for i := range was {
		surplus[key(&was[i])]++
	}
	for i := range is {
		surplus[key(&is[i])]--
	}
	return surplus
}

// Values is [List] for items that are their own keys.
func Values[T comparable](w *Writer, list string, was, is []T) {
	List(w, list, was, is, func(item *T) T { return *item }, func(_, _ *T) bool { return true })
}
