package evetest

import (
	"net/http"
	"unicode/utf8"
)

// A Fault is what goes wrong with one request. The zero value is nothing.
type Fault struct {
	Kind FaultKind
	// Status and Code are the answer of [Refuse].
	Status int
	Code   string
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

// The kinds of fault. For a command, Cut, End and Stall lose the reply after the
// server has accepted it.
const (
	// Refuse answers with Status.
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
)

// Align says where in a stream a fault may fall.
type Align int

// The places for a fault.
const (
	AnyByte Align = iota
	InsideCharacter
	BetweenLines
)

// drawFault acts out the faults that come before any answer, and returns others.
func (x *exchange) drawFault(sessionID string) (fault Fault, refused bool) {
	if x.server.opts.Fault != nil {
		fault = x.server.opts.Fault(x.r, sessionID)
	}
	if refused = fault.Kind == Refuse; refused || fault.Kind == Hang {
		x.strike(fault)
	}
	return fault, refused
}

func (x *exchange) strike(fault Fault) {
	x.server.count(func(n *Stats) { n.Faults++ })
	switch fault.Kind {
	case Refuse:
		x.refuse(fault.Status, fault.Code, "The test refused this request.")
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
	case f.Kind == 0:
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
