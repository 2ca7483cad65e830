package evefyne

import (
	"slices"
	"strings"
	"weak"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

// A draft is a message that has not been sent.
type draft struct {
	text  string
	files []client.FilePart
}

func (d draft) isEmpty() bool { return strings.TrimSpace(d.text) == "" && len(d.files) == 0 }

func (d draft) plus(more draft) draft {
	if d.text != "" && more.text != "" {
		d.text += "\n"
	}
	return draft{text: d.text + more.text, files: slices.Concat(d.files, more.files)}
}

// A chatKey knows a chat again. A new chat has no id yet, and a pool may make another
// store for an old one.
type chatKey struct {
	store weak.Pointer[store.Store]
	id    string
}

func keyOf(s *store.Store) chatKey {
	if s == nil {
		return chatKey{}
	}
	return chatKey{store: weak.Make(s), id: s.Snapshot().ChatID()}
}

func (k chatKey) is(other chatKey) bool {
	return k.store == other.store || k.id != "" && k.id == other.id
}

// drafts are those of the chats that are not on show.
type drafts []keptDraft

type keptDraft struct {
	chat chatKey
	draft
}

func (all *drafts) keep(chat chatKey, d draft) {
	if !d.isEmpty() {
		*all = append(*all, keptDraft{chat: chat, draft: d})
	}
}

func (all *drafts) take(chat chatKey) draft {
	i := slices.IndexFunc(*all, func(kept keptDraft) bool { return kept.chat.is(chat) })
	if i < 0 {
		return draft{}
	}
	d := (*all)[i].draft
	*all = slices.Delete(*all, i, i+1)
	return d
}
