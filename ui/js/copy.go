package js

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
)

const (
	// linger lets a page's next stream go on where the last one was.
	linger = 10 * time.Second
	// The log is for patches that were on their way when a stream ended. A page that is
	// further behind gets the whole state.
	maxLogged, maxLoggedBytes = 64, 256 << 10
)

// A pageCopy is what one page has of one chat.
type pageCopy struct {
	series string
	store  *store.Store

	// The lock of copies guards these.
	streams int
	closing *time.Timer

	mu    sync.Mutex
	model *model
	// log has the patches that lead to the model's revision.
	log      []event.JSON
	logBytes int
}

type copies struct {
	mu       sync.Mutex
	bySeries map[string]*pageCopy
}

// enter finds a page's copy, or makes one. Callers never share a store, so the name of
// another's series finds nothing.
func (all *copies) enter(series string, chat *store.Store, newModel func() *model) (c *pageCopy, leave func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c = all.bySeries[series]
	if c == nil || c.store != chat {
		c = &pageCopy{series: rand.Text(), store: chat, model: newModel()}
		if all.bySeries == nil {
			all.bySeries = map[string]*pageCopy{}
		}
		all.bySeries[c.series] = c
	}
	c.streams++
	if c.closing != nil {
		c.closing.Stop()
	}
	return c, func() { all.leave(c) }
}

func (all *copies) leave(c *pageCopy) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c.streams--
	if c.streams > 0 {
		return
	}
	c.closing = time.AfterFunc(linger, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if c.streams == 0 {
			delete(all.bySeries, c.series)
		}
	})
}

// since returns the patches from a revision, or from nothing at 0, to the store's present
// state with at least count messages, and the revision that they lead to.
func (c *pageCopy) since(revision uint64, count int) (patches []event.JSON, now uint64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	patch, restarted, err := c.model.advance(c.store.Snapshot(), count)
	if restarted || err != nil {
		c.log = nil
		c.logBytes = 0
	} else if patch != nil {
		c.append(event.JSON(patch))
	}
	now = c.model.state.Revision
	if err != nil {
		return nil, 0, err
	}
	if revision != 0 && revision <= now && now-revision <= uint64(len(c.log)) {
		return slices.Clone(c.log[len(c.log)-int(now-revision):]), now, nil
	}
	whole, err := c.model.whole()
	return []event.JSON{event.JSON(whole)}, now, err
}

func (c *pageCopy) append(patch event.JSON) {
	c.log = append(c.log, patch)
	c.logBytes += len(patch)
	for len(c.log) > 1 && (len(c.log) > maxLogged || c.logBytes > maxLoggedBytes) {
		c.logBytes -= len(c.log[0])
		c.log = c.log[1:]
	}
}
