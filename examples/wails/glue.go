package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/store"
)

// quietLimit also ends the call that a reloaded page leaves behind.
const quietLimit = 30 * time.Second

// A Feed keeps a page up to date with a store. Bind it, and make serveStoreJS the
// asset server's handler.
//
// Wails' events can overtake each other and pile up in the web view, so nothing is
// pushed. The page asks for one patch, draws it and asks again: a slow page gets
// fewer patches, and the last state is always the answer to its next call.
type Feed struct {
	store *store.Store
	sent  atomic.Pointer[store.Snapshot]
}

// Next waits until the store has left the revision that the page has, and returns
// the patch, or null after a quiet spell. A page that has none, or another than
// the one sent last, gets the whole state at once.
func (f *Feed) Next(have *uint64) (json.RawMessage, error) {
	base := f.sent.Load()
	if base != nil && (have == nil || *have != base.Revision()) {
		base = nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), quietLimit)
	defer cancel()
	for now := range f.store.Watch(ctx) {
		if base == nil || now.Revision() > base.Revision() {
			f.sent.Store(now)
			return patch.Between(base, now)
		}
	}
	if ctx.Err() == nil {
		return nil, store.ErrClosed
	}
	return nil, nil
}

// followJS is the page's half: import { follow } from "/store.js".
const followJS = `
export async function follow(onChange) {
  let lost = false;
  const mirror = createMirror({ onChange, requestState: () => (lost = true) });
  for (;;) {
    const have = lost || !mirror.state ? null : mirror.state.revision;
    lost = false;
    const patch = await window.go.main.Feed.Next(have);
    if (patch) mirror.receive(patch);
    await new Promise(requestAnimationFrame);
  }
}
`

func serveStoreJS(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/store.js" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = io.WriteString(w, patch.JS()+followJS) // fails only if the page has gone
}
