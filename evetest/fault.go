package evetest

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/evestore/evestore/internal/enum"
)

// A Fault is what goes wrong with one request. The zero value is nothing.
type Fault struct {
	Kind FaultKind
	// Status is the answer of [Refuse] and [Page], and Code and Message are those
	// of [Refuse].
	Status        int
	Code, Message string
	// RetryAfter, if set, goes with that answer, in whole seconds.
	RetryAfter time.Duration
	// After is how many bytes of stored lines a stream sends before the fault.
	// Align may move the place on from there.
	After int
	Align Align
	// Unchunked ends the body by closing the connection, as an HTTP/1.0 proxy
	// does, so that a cut looks like a clean end.
	Unchunked bool
}

// FaultKind says what goes wrong.
type FaultKind int

// The kinds of fault. For a command, Cut, End, Stall and LatePage lose the reply
// after the server has accepted it, and those that need a stream do nothing.
const (
	// Refuse answers with Status, as eve would.
	Refuse FaultKind = iota + 1
	// Hang sends nothing, not even headers.
	Hang
	// Cut drops the connection.
	Cut
	// End ends the body as if it were complete.
	End
	// Stall goes silent.
	Stall
	// EndLease ends a stream's lease early, after a whole line.
	EndLease
	// Page answers with a proxy's HTML page, and Status or else 200.
	Page
	// LatePage puts such a page in place of the rest of the body.
	LatePage
	// HoldBack keeps the last 4 KiB of a stream until it ends.
	HoldBack
	// Buffer passes a stream on in blocks of 4 KiB, and the rest when it ends.
	Buffer
	// Compress gzips a stream if the request accepts that, and never flushes it.
	Compress
)

func (k FaultKind) String() string {
	return enum.Name(k, "none", "refuse", "hang", "cut", "end", "stall", "end lease", "page", "late page", "hold back", "buffer", "compress")
}

// Align says where in a stream a fault may fall.
type Align int

// The places for a fault.
const (
	AnyByte Align = iota
	InsideCharacter
	BetweenLines
)

func (a Align) String() string {
	return enum.Name(a, "any byte", "inside a character", "between lines")
}

const proxyPage = "<html>\n<head><title>Just a moment</title></head>\n\n<body>Please try again.</body>\n</html>\n"

func (f *Fault) breaksBody() bool {
	return f.Kind == Cut || f.Kind == End || f.Kind == Stall || f.Kind == EndLease || f.Kind == LatePage
}

// drawFault acts out the faults that come before any answer, and returns others.
func (x *exchange) drawFault(sessionID string) (fault Fault, refused bool) {
	if x.server.opts.Fault != nil {
		fault = x.server.opts.Fault(x.r, sessionID)
	}
	refused = fault.Kind == Refuse || fault.Kind == Page
	if refused || fault.Kind == Hang {
		x.strike(fault)
	}
	return fault, refused
}

func (x *exchange) strike(fault Fault) {
	x.server.count(func(n *Stats) { n.Faults++ })
	if fault.RetryAfter > 0 {
		x.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(fault.RetryAfter.Seconds()))))
	}
	switch fault.Kind {
	case Refuse:
		x.refuse(fault.Status, fault.Code, cmp.Or(fault.Message, "The test refused this request."))
	case Page:
		x.w.Header().Del("X-Eve-Observation-Key")
		x.w.Header().Set("Content-Type", "text/html")
		x.w.WriteHeader(cmp.Or(fault.Status, http.StatusOK))
		fmt.Fprint(x.w, proxyPage)
	case LatePage:
		fmt.Fprint(x.w, proxyPage)
	case Hang, Stall:
		<-x.r.Context().Done()
		panic(http.ErrAbortHandler)
	case Cut:
		panic(http.ErrAbortHandler)
	default:
	}
}

// writeLine reports whether the response goes on.
func (b *streamBody) writeLine(line string) bool {
	sent, hit := b.fault.place(line)
	if !hit || sent > len(line) {
		b.write(line)
		b.write("\n")
	} else {
		b.write(line[:sent])
	}
	if !hit {
		return true
	}
	if b.fault.Kind == EndLease {
		b.write(leaseEnded)
	}
	b.flush()
	b.strike(b.fault)
	return false
}

// place reports whether the fault falls in a line, and after how many bytes.
func (f *Fault) place(line string) (sent int, hit bool) {
	switch {
	case !f.breaksBody():
		return 0, false
	case f.After > len(line):
		f.After -= len(line) + 1
		return 0, false
	case f.Kind == EndLease || f.Align == BetweenLines:
		return len(line) + 1, true
	case f.Align == AnyByte:
		return f.After, true
	}
	for i := f.After; i < len(line); i++ {
		if !utf8.RuneStart(line[i]) {
			return i, true
		}
	}
	f.After = 0
	return 0, false
}
