package web

import (
	"net/http"
)

// TraceFragment renders a chat's trace for a request to one of the host's own pages, as
// [Handler.Fragments] does the chat: the page's parameter "chat" names it, and only its
// owner gets it. It needs [Options.Trace].
func (h *Handler) TraceFragment(r *http.Request, base string) TraceFragment {
	v := h.visitOfHost(r, base)
	f, err := v.traceFragment()
	if err == nil {
		return f
	}
	status, text := v.report(err)
	page := tracePage{Words: h.opts.TraceWords, Title: text, Failure: text, Asset: v.scopeAt(v.place).Asset}
	f, _ = page.fragment(builtInTemplates()) // the host's own may be what failed
	f.Status = status
	return f
}

func (v *visit) traceFragment() (TraceFragment, error) {
	if err := v.identify(); err != nil {
		return TraceFragment{}, err
	}
	page, err := v.tracePage()
	if err != nil {
		return TraceFragment{}, err
	}
	return page.fragment(v.opts.Templates)
}

func (v *visit) showTrace() error {
	page, err := v.tracePage()
	if err != nil {
		return err
	}
	page.Back = v.pageURL()
	return page.serve(v.w, v.opts.Templates)
}

func (v *visit) tracePage() (tracePage, error) {
	if !v.hasTrace() {
		return tracePage{}, errNoSuchPage
	}
	page, snap, err := v.traces.firstPage(v.r.Context(), v.traceKey(), v.acquire)
	if err != nil {
		return tracePage{}, err
	}
	page.Title = v.titleOf(v.r.Context(), snap)
	page.Address = v.verbURL("trace")
	page.Asset = v.scopeAt(v.place).Asset
	return page, nil
}

func (v *visit) sendTraceFrame() error {
	if !v.hasTrace() {
		return errNoSuchPage
	}
	return v.traces.serve(v.w, v.r, v.traceKey(), v.acquire)
}

func (v *visit) hasTrace() bool { return v.scopeAt(v.place).TraceURL() != "" }

func (v *visit) traceKey() traceKey { return traceKey{owner: v.who.ID, chat: v.chat} }
