package evefyne

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"time"

	"fyne.io/fyne/v2"
)

// onLoop runs work on Fyne's goroutine and waits for it, so that nothing piles up behind
// a slow window. It reports false, without running it, once ctx has ended or the app has quit.
func onLoop(ctx context.Context, work func()) bool {
	ran := make(chan bool, 1)
	driver := fyne.CurrentApp().Driver()
	driver.DoFromGoroutine(func() { ran <- handOver.run(ctx, driver, work) }, false)
	select {
	case ok := <-ran:
		return ok
	case <-ctx.Done():
		return false
	}
}

// repeatOnLoop runs work at intervals, until onLoop no longer does.
func repeatOnLoop(ctx context.Context, interval time.Duration, work func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !onLoop(ctx, work) {
			return
		}
	}
}

// Once its loop has ended, Fyne runs what it is handed on the caller's goroutine. That is
// the only sign of quitting, apart from a callback that belongs to the host. The driver
// for tests never has a loop, and its work is run there, one at a time.
type loopWatch struct {
	mu sync.Mutex
	// looping is the last driver that was seen to have a loop.
	looping fyne.Driver
}

var handOver loopWatch

func (w *loopWatch) run(ctx context.Context, driver fyne.Driver, work func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !onCallersGoroutine() {
		w.looping = driver
	} else if w.looping == driver {
		return false
	}
	if ctx.Err() != nil {
		return false
	}
	work()
	return true
}

func onCallersGoroutine() bool {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for {
		frame, more := frames.Next()
		if strings.HasSuffix(frame.Function, "/ui/fyne.onLoop") {
			return true
		}
		if !more {
			return false
		}
	}
}

// A demand keeps something going for as long as anyone holds it.
type demand struct {
	// start is called on Fyne's goroutine, and what it starts ends with ctx.
	start   func(ctx context.Context)
	holders int
	stop    context.CancelFunc
}

func (d *demand) hold() (release func()) {
	d.holders++
	if d.holders == 1 {
		d.restart()
	}
	return func() {
		d.holders--
		if d.holders == 0 {
			d.restart()
		}
	}
}

func (d *demand) restart() {
	if d.stop != nil {
		d.stop()
		d.stop = nil
	}
	if d.holders > 0 {
		ctx, cancel := context.WithCancel(context.Background())
		d.stop = cancel
		d.start(ctx)
	}
}
