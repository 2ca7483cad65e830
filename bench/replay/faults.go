package main

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"sync"

	"github.com/evestore/evestore/evetest"
)

// faults draws from the seed, the session, and how many reads that has had.
type faults struct {
	seed         uint64
	chances      [evetest.EndLease + 1]float64
	at           string
	within, most int
	unchunked    bool

	mu            sync.Mutex
	reads, struck map[string]int
}

func (f *faults) addFlags() {
	f.reads, f.struck = map[string]int{}, map[string]int{}
	for name, kind := range map[string]evetest.FaultKind{
		"cut": evetest.Cut, "clean": evetest.End, "lease": evetest.EndLease, "503": evetest.Refuse, "stall": evetest.Stall, "hang": evetest.Hang,
	} {
		flag.Float64Var(&f.chances[kind], "fault-"+name, 0, "chance of this fault for each read")
	}
	flag.Uint64Var(&f.seed, "seed", 1, "seed of the faults")
	flag.StringVar(&f.at, "fault-at", "any", "where a fault falls: any, utf8 or boundary")
	flag.IntVar(&f.within, "fault-within", 32<<10, "a fault falls within this many bytes")
	flag.IntVar(&f.most, "fault-max", 0, "at most this many faults for each session; 0 is no limit")
	flag.BoolVar(&f.unchunked, "unchunked", false, "end bodies by closing the connection")
}

func (f *faults) draw(_ *http.Request, sessionID string) evetest.Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads[sessionID]++
	random := rand.New(rand.NewPCG(f.seed<<32|uint64(crc32.ChecksumIEEE([]byte(sessionID))), uint64(f.reads[sessionID])))
	fault, x := evetest.Fault{Unchunked: f.unchunked}, random.Float64()
	for kind, chance := range f.chances {
		if x -= chance; x < 0 && (f.most == 0 || f.struck[sessionID] < f.most) {
			f.struck[sessionID]++
			fault.Kind, fault.Status, fault.After = evetest.FaultKind(kind), http.StatusServiceUnavailable, random.IntN(f.within)
			fault.Align = map[string]evetest.Align{"utf8": evetest.InsideCharacter, "boundary": evetest.BetweenLines}[f.at]
			break
		}
	}
	return fault
}
