package web

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/viewer"
)

// TraceOptions configures [NewTraceHandler] and [WriteTrace]. The zero value is ready to use.
type TraceOptions struct {
	// Title replaces the agent's name.
	Title string
	// Words replaces the English ones.
	Words *viewer.Words
	// CSS follows the built-in style sheet. The colours are variables of ".eve".
	CSS string
	// Hosts are the names, beside localhost, by which browsers reach a handler on
	// loopback, as through a proxy. It refuses others, since any site can make its own
	// name lead to loopback.
	Hosts []string
}

// A TraceHandler serves the live trace of one store, at whatever path it is mounted at.
type TraceHandler struct {
	store  *store.Store
	opts   TraceOptions
	assets assets
	guard  http.CrossOriginProtection
	views  traceViews
}

// NewTraceHandler returns a handler for a store, which should follow agents. It observes
// the store while a page is open. opts may be nil.
//
// It does not ask who is looking, so it leaves out the links and codes of sign-ins.
// Serve it on loopback, or behind a check of your own.
func NewTraceHandler(s *store.Store, opts *TraceOptions) *TraceHandler {
	h := &TraceHandler{store: s, opts: *cmp.Or(opts, &TraceOptions{})}
	h.assets = newAssets(h.opts.CSS)
	h.views.model = viewer.Options{Words: h.opts.Words, Shared: true}
	return h
}

func (h *TraceHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Has("asset") {
		h.assets.serve(w, r, route{asset: query.Get("asset"), version: query.Get("version")})
		return
	}
	protect(w.Header())
	var err error
	switch {
	case !h.acceptsHost(r):
		http.Error(w, "web: the host name is not one of TraceOptions.Hosts", http.StatusForbidden)
	case h.guard.Check(r) != nil:
		http.Error(w, errCrossSite.Error(), http.StatusForbidden)
	case r.Method == http.MethodPost:
		err = h.views.serve(w, r, traceKey{}, h.open)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		err = h.page("?").serve(w, builtInTemplates())
	default:
		http.Error(w, errMethod.Error(), http.StatusMethodNotAllowed)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (h *TraceHandler) acceptsHost(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !ok || !local.IP.IsLoopback() {
		return true
	}
	name := (&url.URL{Host: r.Host}).Hostname()
	return name == "localhost" || net.ParseIP(name) != nil || slices.Contains(h.opts.Hosts, name)
}

// Fragment renders the trace for one of the host's own pages. path is the one at which
// the handler is mounted.
func (h *TraceHandler) Fragment(path string) TraceFragment {
	f, _ := h.page(path + "?").fragment(builtInTemplates()) // they do not fail
	return f
}

// page takes an address that ends in a question mark, so that a query can follow.
func (h *TraceHandler) page(address string) tracePage {
	page, _, _ := h.views.firstPage(context.Background(), traceKey{}, h.open) // open does not fail
	page.Title = cmp.Or(h.opts.Title, page.Title)
	page.Address = address
	page.Asset = func(name string) string { return address + "asset=" + name + "&version=" + h.assets.version }
	return page
}

func (h *TraceHandler) open(context.Context) (*store.Store, func(), error) {
	return h.store, h.store.Observe(), nil
}
