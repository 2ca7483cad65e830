package main

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// A window is what the app needs of the desktop. Tests have none.
type window interface {
	openBrowser(url string)
	warn(text string)
}

// wailsWindow does nothing until Wails has started, when there is no page either.
type wailsWindow struct {
	ctx atomic.Pointer[context.Context]
}

func (w *wailsWindow) start(ctx context.Context) { w.ctx.Store(&ctx) }

func (w *wailsWindow) openBrowser(url string) {
	if ctx := w.ctx.Load(); ctx != nil {
		// Wails refuses a "~", which sign-in links often hold. Escaped, it means the same.
		runtime.BrowserOpenURL(*ctx, strings.ReplaceAll(url, "~", "%7E"))
	}
}

func (w *wailsWindow) warn(text string) {
	if ctx := w.ctx.Load(); ctx != nil {
		runtime.EventsEmit(*ctx, "warning", text)
	}
}
