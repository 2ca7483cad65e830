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

// A row sets a figure of one of our cases against that of another case.
type row struct {
	ours    string
	against side
	figure  string
}

func eve(name string) side { return side{name: name} }
func own(name string) side { return side{name: name, ours: true} }

var rows = []row{
	{"a/resume/100", eve("a/snapshot/100"), "cpuMs"},
	{"a/resume/1000", eve("a/snapshot/1000"), "cpuMs"},
	{"a/resume/1000", eve("a/snapshot/1000"), "heapMB"},
	{"a/resume/5000", own("a/resume/1000"), "cpuMs"},
	{"b/paced/10", own("b/paced/bare"), "cpuMsPerDelta"},
	{"b/paced/10", own("b/paced/handed-over"), "cpuMsPerDelta"},
	{"b/paced/10", eve("b/paced/10"), "cpuMsPerDelta"},
	{"b/paced/1000", eve("b/paced/1000"), "cpuMsPerDelta"},
	{"b/delta/10", eve("b/delta/10"), "cpuMsPerDelta"},
	{"b/turn/100", eve("b/turn/100"), "cpuMsPerTurn"},
	{"c/tree/128", eve("c/tree/128"), "cpuMs"},
	{"c/tree/128-latency50", eve("c/tree/128-latency50"), "wallMs"},
	{"d/active/128", eve("d/active/128"), "p99Ms"},
	{"e/stores/1000", eve("e/stores/1000"), "cpuMs"},
	{"e/stores/1000", eve("e/stores/1000"), "heapMB"},
	{"f/subscriber/slow", eve("f/subscriber/slow"), "p99Ms"},
}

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
	fmt.Println("| Case | Figure | evestore | Against | Which takes | Ratio |\n| --- | --- | ---: | --- | ---: | ---: |")
	for _, r := range rows {
		if chosen.MatchString(r.ours) {
			p.print(r)
		}
	}
	return p.err
}

func format(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64) // it was a float just now
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (p *peer) print(r row) {
	other := p.figure(r.against, r.figure)
	ours := p.figure(own(r.ours), r.figure)
	if p.err != nil {
		return
	}
	against := "eve"
	ratio := format(other/ours) + "x less"
	if r.against.ours {
		against = "`" + r.against.name + "`"
		ratio = format(ours/other) + "x as much"
	}
	fmt.Printf("| `%s` | %s | %s | %s | %s | %s |\n", r.ours, r.figure, format(ours), against, format(other), ratio)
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
