//go:build eve

package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/reducer"
)

// askOracle returns a function that gives the oracle's next answer.
func askOracle(t *testing.T, streams [][]string, flags ...string) (next func() Object) {
	t.Helper()
	dir, err := realeve.Workdir(realeve.Testdata("oracle"))
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(Context(t), "node", append([]string{"oracle.mjs"}, flags...)...)
	for i, lines := range streams {
		node.Args = append(node.Args, fmt.Sprint(i, ".ndjson"))
		Check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".ndjson")), []byte(Text(lines)), 0o600))
	}
	node.Dir, node.Stderr = dir, os.Stderr
	answers := json.NewDecoder(Must(node.StdoutPipe()))
	Check(node.Start())
	t.Cleanup(func() {
		_ = node.Wait() // the test's context has ended it
		os.RemoveAll(dir)
	})
	return func() (answer Object) {
		Check(answers.Decode(&answer))
		return answer
	}
}

func compareEveryPrefix(t *testing.T, names []string, streams [][]string) {
	t.Helper()
	next := askOracle(t, streams, "--every-line", "--lookups")
	for i, lines := range streams {
		answers := make([]Object, len(lines))
		for n := range answers {
			answers[n] = next()
		}
		t.Run(names[i], func(t *testing.T) {
			var r reducer.Reducer
			opened := placements{}
			for n, line := range Decode(lines) {
				r.Apply(line)
				got, want := Describe(r.Conversation()), answers[n]
				got["lookups"] = Lookups(r.Conversation())
				if opened.pin(want) {
					got["messages"], want["messages"] = withoutPrompts(got["messages"]), withoutPrompts(want["messages"])
				}
				if len(line.Events) == 0 || line.Events[len(line.Events)-1].Type() == "data.emitted" {
					want["position"] = float64(n + 1) // eve waits for a known event
				}
				SameJSON(t, fmt.Sprintf("after line %d, %s", n, line.Text()), got, want)
			}
		})
	}
}

// placements remembers the turn and step in which eve first showed each prompt.
type placements map[any][2]any

// pin puts prompts back there, where this module keeps them. It reports whether
// eve had moved one that is a part of a message.
func (p placements) pin(answer Object) (movedPart bool) {
	for _, ask := range answer["interactions"].([]any) {
		ask := ask.(Object)
		if _, seen := p[ask["interactionId"]]; !seen {
			p[ask["interactionId"]] = [2]any{ask["turnId"], ask["stepIndex"]}
		}
		fromTask := ask["taskId"] != nil && ask["turnId"] != p[ask["interactionId"]][0]
		movedPart = movedPart || fromTask
	}
	Visit(answer, func(o Object) {
		if place, ok := p[o["interactionId"]]; ok && o["taskId"] != nil {
			o["turnId"], o["stepIndex"] = place[0], place[1]
		}
	})
	return movedPart
}

// withoutPrompts leaves what a moved prompt cannot affect: the other parts that
// people and the agent wrote in each turn, in order.
func withoutPrompts(messages any) map[string][]any {
	parts := map[string][]any{}
	for _, m := range messages.([]any) {
		m := m.(Object)
		for _, part := range m["parts"].([]any) {
			if key := fmt.Sprint(m["role"], m["metadata"].(Object)["turnId"]); part.(Object)["type"] != "interaction" {
				parts[key] = append(parts[key], part)
			}
		}
	}
	return parts
}

func TestEveryPrefixOfEveryRecording(t *testing.T) {
	var names []string
	var streams [][]string
	for _, rec := range Recordings() {
		names, streams = append(names, rec.Name), append(streams, rec.Root)
		for id, lines := range rec.Children {
			names, streams = append(names, rec.Name+"/"+id), append(streams, lines)
		}
	}
	compareEveryPrefix(t, names, streams)
}

func TestEveryPrefixOfRandomStreams(t *testing.T) {
	var names []string
	var streams [][]string
	for seed := range uint64(*seeds) {
		names, streams = append(names, fmt.Sprint("seed ", seed)), append(streams, Random(seed, 70))
	}
	compareEveryPrefix(t, names, streams)
}

var seeds = flag.Int("seeds", 40, "how many random streams to compare with the oracle")

func TestOddLines(t *testing.T) {
	plain := Load("tool-call").Root
	odd := []string{
		`not json`, `[]`, `{}`, `{"at":"2026-01-01T00:00:00Z","facts":[]}`, `{"at":1,"facts":[]}`, `{"progress":{}}`,
		`{"at":"2026-01-01T00:00:00Z","facts":[null,7,{"type":"usage.recorded","data":{"kind":"k","usage":{"inputTokens":1e2,"outputTokens":2,"cacheReadTokens":0,"cacheWriteTokens":0}},"extra":1},{"type":"data.emitted","data":{}}]}`,
		`{"progress":{"type":"data.emitted","data":{"x":1}}}`,
		` { "facts" : [ { "data" : { "runId" : "run_0" , "outcome" : 5 } , "type" : "model.settled" } ] , "at" : "x" } `,
		`{"at":"x","facts":[{"type":"call.requested","data":{"callId":"ownerless","capability":{"kind":"tool","name":"n"}}}]}`,
	}
	var stream []string
	for i, line := range plain {
		stream = append(stream, line, odd[i%len(odd)])
	}
	compareEveryPrefix(t, []string{"odd lines"}, [][]string{stream})
}
