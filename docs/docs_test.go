// Package docs checks that the manual's code compiles and its links resolve.
package docs

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/evestore/evestore/internal/fixture"
)

// pages returns every Markdown file of the project, by its path from here.
func pages(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	Check(filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".md") {
			all[name] = string(Must(os.ReadFile(name)))
		}
		return err
	}))
	if len(all) < 10 {
		t.Fatalf("only %d pages were found", len(all))
	}
	return all
}

var (
	snippet = regexp.MustCompile("(?s)```go\n(.*?)```")
	fenced  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped = regexp.MustCompile(`[^a-z0-9 _-]`)
)

// A snippet is the body of a function that returns an error, and may use these.
const prelude = `
var (
	ctx        context.Context
	c          *client.Client
	session    *client.Session
	s          *store.Store
	snap, last *store.Snapshot
	pool       *store.Pool
	t          *testing.T
	url, token, id, user, task string
)
func draw(...any) {}
func tokenFor(owner string) string { return "" }
`

var standardImports = []string{"context", "errors", "fmt", "os", "slices", "testing", "time", "net/http", "database/sql", "html/template"}

func TestSnippetsCompile(t *testing.T) { compileSnippets(t, pages(t)) }

func TestReleasedManualCompiles(t *testing.T) {
	compileSnippets(t, map[string]string{"released.txt": string(Must(os.ReadFile("testdata/released.txt")))})
}

func compileSnippets(t *testing.T, pages map[string]string) {
	t.Helper()
	var code strings.Builder
	code.WriteString(prelude)
	for name, text := range pages {
		for _, at := range snippet.FindAllStringSubmatchIndex(text, -1) {
			body := text[at[2]:at[3]]
			if strings.Contains(name, "examples") {
				checkQuoted(t, name, filepath.Dir(name), body)
				continue
			}
			if strings.Contains(body, "evefyne.") {
				checkQuoted(t, name, "../ui/fyne", body)
				continue
			}
			if strings.HasPrefix(body, "package main\n") {
				compile(t, body)
				continue
			}
			fmt.Fprintf(&code, "func _() error {\n//line %s:%d\n%sreturn nil\n}\n", name, strings.Count(text[:at[2]], "\n")+1, body)
		}
	}
	source := "package main\n"
	imports := slices.Clone(standardImports)
	for name := range strings.FieldsSeq("event view reducer client observe storage storage/sqlite storage/storagetest store trace patch evetest ui ui/markdown ui/viewer ui/tui ui/web ui/js") {
		imports = append(imports, "github.com/evestore/evestore/"+name)
	}
	for _, name := range imports {
		if regexp.MustCompile(`\b` + path.Base(name) + `\.[A-Z]`).MatchString(code.String()) {
			source += fmt.Sprintf("import %q\n", name)
		}
	}
	if strings.Contains(code.String(), "tea.") {
		source += `import tea "charm.land/bubbletea/v2"` + "\n"
	}
	compile(t, source+"func main() {}\n"+code.String())
}

func compile(t *testing.T, source string) {
	t.Helper()
	goWith(t, source, "build -o "+os.DevNull)
}

// goWith runs a go command on a program as if that were in this module.
func goWith(t *testing.T, source, command string) (output string) {
	t.Helper()
	dir := t.TempDir()
	file, overlay := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json")
	Check(os.WriteFile(file, []byte(source), 0o600))
	Check(os.WriteFile(overlay, Must(json.Marshal(Object{"Replace": Object{Must(filepath.Abs("snippets/main.go")): file}})), 0o600))
	args := slices.Concat(strings.Fields(command), []string{"-overlay", overlay, "./snippets"})
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute) // with nothing in the build cache
	defer cancel()
	out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return string(out)
}

func firstSnippet(page string) string {
	return snippet.FindStringSubmatch(string(Must(os.ReadFile(page))))[1]
}

func TestProgramOfTheReadmeRuns(t *testing.T) {
	Equal(t, "its output", goWith(t, firstSnippet("../README.md"), "run"), "user: hello\nassistant: You said: hello\n")
}

func TestEmbeddingIsShort(t *testing.T) {
	for page, most := range map[string]int{"traces.md": 20, "desktop.md": 10} {
		Equal(t, page+" is short enough", strings.Count(firstSnippet(page), "\n") <= most, true)
	}
}

func TestEveryErrorHasALine(t *testing.T) {
	page := string(Must(os.ReadFile("errors.md")))
	declared := regexp.MustCompile(`(?m)^(?:var |\t)(Err[A-Z]\w*) += `)
	found := 0
	for _, file := range slices.Concat(Must(filepath.Glob("../*/*.go")), Must(filepath.Glob("../ui/*/*.go"))) {
		for _, match := range declared.FindAllStringSubmatch(string(Must(os.ReadFile(file))), -1) {
			found++
			if !regexp.MustCompile("(?m)^\\| `(\\w+\\.)?" + match[1] + "` ").MatchString(page) {
				t.Errorf("errors.md has no line for %s of %s", match[1], file)
			}
		}
	}
	Equal(t, "errors were found", found > 40, true)
}

// checkQuoted is for ui/fyne and the examples, which are modules of their own. A page may
// only quote their source, which is compiled with them.
func checkQuoted(t *testing.T, page, module, body string) {
	t.Helper()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	files := func(pattern string) []string { return Must(filepath.Glob(filepath.Join(module, pattern))) }
	for _, file := range append(files("*.go"), files("*/*.go")...) {
		if strings.Contains(squeeze(string(Must(os.ReadFile(file)))), squeeze(body)) {
			return
		}
	}
	t.Errorf("%s quotes code that %s does not have:\n%s", page, module, body)
}

func TestStoreLinksNoViewer(t *testing.T) {
	deps := string(Must(exec.CommandContext(Context(t), "go", "list", "-deps", "../store").Output()))
	Equal(t, "it lists the reducer", strings.Contains(deps, "evestore/reducer"), true)
	for _, name := range []string{"charm", "evestore/ui", "evestore/trace", "runewidth"} {
		Equal(t, "store imports "+name, strings.Contains(deps, name), false)
	}
}

func TestLinksResolve(t *testing.T) {
	all := pages(t)
	for name, text := range all {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, "code"), -1) {
			if match[1] == "https://eve.dev/docs" {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			// A link to any other site fails too: nothing here could check it.
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(all[target], anchor) {
				t.Errorf("%s: the link to %s leads nowhere", name, match[1])
			}
		}
	}
}

func hasAnchor(text, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
