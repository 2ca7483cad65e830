//go:build unix

// Bench runs eve's TypeScript store and this one on the same work, and prints how
// they compare. It needs Node 24, and takes a few minutes.
//
//	go run ./bench [-only REGEXP] [-reps 5]
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/evestore/evestore/internal/realeve"
)

// A goal says that theirs ÷ ours must be at least ratio.
type goal struct {
	ours, theirs string
	figure       string
	ratio        float64
}

var goals = []goal{
	{"a/resume/100", "a/snapshot/100", "cpuMs", 10},
	{"a/resume/1000", "a/snapshot/1000", "cpuMs", 10},
	{"a/resume/1000", "a/snapshot/1000", "heapMB", 3},
	{"b/delta/10", "b/delta/10", "cpuMsPerDelta", 25},
	{"b/delta/1000", "b/delta/1000", "cpuMsPerDelta", 500},
	{"b/turn/100", "b/turn/100", "cpuMsPerTurn", 50},
	{"c/tree/128", "c/tree/128", "cpuMs", 30},
	{"c/tree/128-latency50", "c/tree/128-latency50", "wallMs", 8},
	{"d/active/16", "d/active/16", "p99Ms", 50},
	{"d/active/128", "d/active/128", "p99Ms", 50},
	{"e/stores/1000", "e/stores/1000", "cpuMs", 8},
	{"e/stores/1000", "e/stores/1000", "heapMB", 3},
	{"f/subscriber/slow", "f/subscriber/slow", "p99Ms", 100},
}

// Five times the history may cost at most six times the CPU.
const large, small, maxGrowth = "a/resume/5000", "a/resume/1000", 6

func main() {
	log.SetFlags(0)
	only := flag.String("only", ".", "run the rows whose case matches this `regexp`")
	reps := flag.Int("reps", 5, "runs of each case, of which the median counts")
	flag.Parse()
	if err := run(*only, *reps); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(only string, reps int) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root := realeve.Testdata("..")
	dir, err := realeve.Workdir(filepath.Join(root, "bench", "peer"))
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	build := exec.CommandContext(ctx, "go", "build", "-o", dir, "./bench/replay", "./bench/worker")
	build.Dir, build.Stderr = root, os.Stderr
	if err := build.Run(); err != nil {
		return err
	}

	p := peer{ctx: ctx, dir: dir, reps: reps, results: map[side]figures{}}
	fmt.Println("| Case | Figure | eve | evestore | Ratio | Goal | |\n| --- | --- | ---: | ---: | ---: | ---: | --- |")
	for _, g := range goals {
		if chosen.MatchString(g.ours) {
			theirs, ours := p.figure(side{g.theirs, false}, g.figure), p.figure(side{g.ours, true}, g.figure)
			p.row(g.ours, g.figure, format(theirs), ours, theirs/ours, fmt.Sprint("≥ ", g.ratio), theirs/ours >= g.ratio)
		}
	}
	if chosen.MatchString(large) {
		base, ours := p.figure(side{small, true}, "cpuMs"), p.figure(side{large, true}, "cpuMs")
		p.row(large, "cpuMs, against our "+small, "", ours, ours/base, fmt.Sprint("≤ ", maxGrowth), ours/base <= maxGrowth)
	}
	return p.err
}

func format(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64) // it was a float just now
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (p *peer) row(name, figure, theirs string, ours, ratio float64, goal string, met bool) {
	if p.err == nil {
		verdict := map[bool]string{true: "met", false: "short"}[met]
		fmt.Printf("| `%s` | %s | %s | %s | %sx | %s | %s |\n", name, figure, theirs, format(ours), format(ratio), goal, verdict)
	}
}

// A peer runs cases through peer.mjs, each once, and keeps the first error.
type peer struct {
	ctx     context.Context
	dir     string
	reps    int
	results map[side]figures
	err     error
}

type side struct {
	name string
	ours bool
}

type figures map[string]json.RawMessage

func (p *peer) figure(s side, name string) (value float64) {
	if p.results[s] == nil && p.err == nil {
		p.results[s], p.err = p.measure(s)
	}
	if p.err == nil && json.Unmarshal(p.results[s][name], &value) != nil {
		p.err = fmt.Errorf("%s gave no %s: %s", s.name, name, p.results[s])
	}
	return value
}

func (p *peer) measure(s side) (result figures, err error) {
	ctx, cancel := context.WithTimeout(p.ctx, 20*time.Minute)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "peer.mjs", "--replay", "./replay", "--cap", "120", "--reps", strconv.Itoa(p.reps), "--only", "^"+s.name+"$")
	if s.ours {
		node.Args = append(node.Args, "--worker", "./worker")
	}
	node.Dir, node.Stderr = p.dir, os.Stderr
	node.Cancel = func() error { return node.Process.Signal(os.Interrupt) } // so that it ends its children
	out, err := node.Output()
	if err := errors.Join(err, json.Unmarshal(out, &result)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if result["over"] != nil || result["crashed"] != nil || bytes.Equal(result["complete"], []byte("false")) {
		return nil, fmt.Errorf("%s did not finish: %s", s.name, out)
	}
	return result, nil
}
