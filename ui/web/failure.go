package web

import (
	"net/http"

	"github.com/evestore/evestore/internal/service"
)

var (
	errSignedOut  = service.ErrSignedOut
	errCrossSite  = service.ErrCrossSite
	errMethod     = service.ErrMethod
	errNoSuchPage = service.ErrNoSuchPage
)

func (h *Handler) withUploadLimit(text string) string {
	return service.WithUploadLimit(text, h.opts.Words, h.opts.MaxUpload)
}

func (v *visit) fromScript() bool { return v.r.Header.Get("X-Requested-With") == "fetch" }

// report explains an error, and logs it if it is not the person's doing.
func (v *visit) report(err error) (status int, text string) {
	failure := service.Explain(err, v.opts.Words, v.opts.MaxUpload)
	if failure.IsOurs() {
		v.opts.Logger.Error("web: a request failed", "verb", v.verb, "error", err)
	}
	return failure.Status, failure.Text
}

func (v *visit) fail(err error) {
	status, text := v.report(err)
	if v.fromScript() {
		http.Error(v.w, text, status)
		return
	}
	v.writePage(v.failurePage(status, text))
}
