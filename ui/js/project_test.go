//go:build eve

package js_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/js"
)

// A project is a user's, outside the checkout. It has the packed package and the manual's
// code, and finds eve in a folder above it.
type project string

var namedSnippet = regexp.MustCompile("(?s)```tsx?\n// (\\S+)\n(.*?)```")

func newProject(t *testing.T) project {
	p := project(Must(realeve.Workdir("testdata/project")))
	t.Cleanup(func() { os.RemoveAll(string(p)) })
	for _, page := range []string{"../../docs/webviews.md", "../../examples/wails/README.md"} {
		for _, match := range namedSnippet.FindAllStringSubmatch(string(Must(os.ReadFile(page))), -1) {
			p.write(match[1], match[2])
		}
	}
	tarball := p.run(t, "npm", "pack", "--silent", Must(filepath.Abs(".")))
	p.run(t, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "./"+strings.TrimSpace(tarball))
	return p
}

func (p project) write(name, text string) {
	Check(os.WriteFile(filepath.Join(string(p), name), []byte(text), 0o600))
}

func (p project) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(Context(t), name, args...)
	cmd.Dir = string(p)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%.6000s\n%.2000s", name, args, err, out, &complaints)
	}
	return string(out)
}

func TestPackedPackage(t *testing.T) {
	p := newProject(t)
	histories := patchtest.Histories(t)
	var series [][]patchtest.Step
	for _, history := range histories {
		series = append(series, slices.DeleteFunc(js.Steps(history, 2), func(step patchtest.Step) bool { return step.Patch == nil }))
	}
	t.Run("the mirror follows its patches", func(t *testing.T) { patchtest.InNode(t, series) })
	t.Run("its types hold for the manual and for real states", func(t *testing.T) { p.checkOurTypes(t, series) })
	t.Run("eve's types hold as the manual says", func(t *testing.T) { p.checkEvesTypes(t, histories[:len(Recordings())]) })
	t.Run("the store works in Node", p.checkStore)
	t.Run("the React page works in Chromium", p.checkReact)
}

var particular = regexp.MustCompile(`"[^"]*\d[^"]*"|\d+`)

// declare writes a constant for each value that differs from the others in more than ids and numbers.
func declare(typeName string, values []string) string {
	var out strings.Builder
	seen := map[string]bool{}
	for _, value := range values {
		if shape := particular.ReplaceAllString(value, ""); !seen[shape] {
			seen[shape] = true
			fmt.Fprintf(&out, "export const value%d: %s = %s;\n", len(seen), typeName, value)
		}
	}
	return out.String()
}

func (p project) checkOurTypes(t *testing.T, series [][]patchtest.Step) {
	var states []string
	var words any
	for _, step := range slices.Concat(series...) {
		state := JSON(step.State).(Object)
		words = state["words"]
		delete(state, "words")
		states = append(states, string(Must(json.Marshal(state))))
	}
	p.write("states.ts", `import type { ChatState, WordName } from "evestore";`+"\n"+
		fmt.Sprintf("const words = %s;\n", Must(json.Marshal(words)))+
		"words satisfies Record<WordName, string>;\n"+
		declare(`Omit<ChatState, "words">`, states))
	p.run(t, "node_modules/.bin/tsc")
}

func (p project) checkEvesTypes(t *testing.T, histories [][]*store.Snapshot) {
	text := func(snap *store.Snapshot) string { return string(Must(json.Marshal(snap))) }
	var snapshots []string
	for _, snap := range slices.Concat(histories...) {
		snapshots = append(snapshots, text(snap))
	}
	for _, rec := range Recordings() {
		for i := range rec.Root {
			snapshots = append(snapshots, text(store.New(nil, &store.Options{SessionID: rec.ID, Events: Events(rec.Root[:i+1])}).Snapshot()))
		}
	}
	hasAgent := func(status string) string {
		return snapshots[slices.IndexFunc(snapshots, func(s string) bool { return strings.Contains(s, `"observation":{"status":"`+status) })]
	}
	var unconfirmed *store.Snapshot
	synctest.Test(t, func(t *testing.T) { unconfirmed = withUnconfirmedMessage(t) })
	var fed struct{ State json.RawMessage }
	Check(json.Unmarshal(Must(patch.NewFeed(1).Next(unconfirmed)), &fed))

	p.write("snapshots.ts", `import type { Snapshot } from "./snapshot";`+"\n"+
		fmt.Sprintf("export const followed = %s as const;\n", hasAgent("following"))+
		fmt.Sprintf("export const notFollowed = %s as const;\n", hasAgent("not-followed"))+
		fmt.Sprintf("export const unconfirmed = %s as const;\n", text(unconfirmed))+
		declare("Snapshot", append(snapshots, text(unconfirmed), string(fed.State))))
	p.run(t, "node_modules/.bin/tsc", "--project", "tsconfig.eve.json")
}

func withUnconfirmedMessage(t *testing.T) *store.Snapshot {
	server, c := Serve(t, evetest.Options{Fault: hangOnPosts})
	s := Observe(t, c, store.Options{SessionID: server.AddSession("root").ID()})
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	_, _ = s.Send(ctx, client.Text("hello")) // the snapshot shows how it went
	return Wait(t, s, func(snap *store.Snapshot) bool {
		return snap.Messages().Last().Metadata().Status == reducer.Unconfirmed
	})
}

func hangOnPosts(r *http.Request, _ string) (fault evetest.Fault) {
	if r.Method == http.MethodPost {
		fault.Kind = evetest.Hang
	}
	return fault
}

func (p project) checkStore(t *testing.T) {
	_, c := Serve(t, evetest.Options{})
	server := httptest.NewServer(js.New(newPool(t, c, openDB(t)), byHeader, nil))
	defer server.Close()
	p.run(t, "node", "--test-timeout=30000", "store.mjs", server.URL)
}
