package web

import (
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

// WriteTrace writes a snapshot's trace as one HTML file that needs no server and loads
// nothing. It is made to be shared, so it has no links or codes of sign-ins. It does have
// the messages, and what tools were given and gave back. opts may be nil.
func WriteTrace(w io.Writer, snap *store.Snapshot, opts *TraceOptions) error {
	opts = cmp.Or(opts, &TraceOptions{})
	m := viewer.New(&viewer.Options{Words: opts.Words, Shared: true, Recorded: true})
	m.Update(snap)
	data, err := pack(m)
	if err != nil {
		return err
	}
	page := tracePageOf(m)
	page.Title = cmp.Or(opts.Title, page.Title)
	page.Saved = newSavedParts(newAssets(opts.CSS), data)
	return builtInTemplates().ExecuteTemplate(w, "trace-page", page)
}

// savedParts stand in a file for what a live page asks its server for.
type savedParts struct {
	Policy       string
	Style        template.CSS
	Driver, View template.JS
	Data         template.HTML
}

func newSavedParts(a assets, data string) *savedParts {
	// A browser hashes the text after it has turned CRLF into LF.
	text := func(name string) string { return strings.ReplaceAll(string(a.files[name]), "\r\n", "\n") }
	style := text("trace.css")
	driver := text("trace-saved.js")
	view := text("trace.js")
	return &savedParts{
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s %s; base-uri 'none'; form-action 'none'",
			hashSource(style), hashSource(driver), hashSource(view)),
		Style:  template.CSS(style),
		Driver: template.JS(driver),
		View:   template.JS(view),
		Data:   template.HTML(data),
	}
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// savedIndex is what the script unpacks when the file opens. It unpacks a chunk's rows,
// fields or texts only when it comes to need them.
type savedIndex struct {
	Summary viewer.Summary
	Ticks   []viewer.Tick
	Matches viewer.Plural
	MatchOf string
	NoMatch string

	// Chunks has the index of each one's first entry.
	Chunks []int
	// Sizes and States have an item for each entry. The rest are indexes of entries.
	Sizes            []int
	States           []trace.State
	Folded, Requests []int
	Selected         int
}

type savedRow struct {
	Row        viewer.Row
	FoldedTags []viewer.Phrase
}

// A chunk is full at either limit.
const (
	chunkEntries = 512
	chunkBytes   = 1 << 20
)

type chunk struct {
	rows   []savedRow
	fields [][]viewer.Field
	texts  []string
	bytes  int
}

// A packer writes values as elements of a page: JSON, compressed, in base64. So no text
// of a trace is ever parsed as HTML.
type packer struct {
	out   strings.Builder
	zip   *gzip.Writer
	index savedIndex
	chunk chunk
	err   error
}

func pack(m *viewer.Model) (string, error) {
	words := m.Words()
	p := packer{zip: gzip.NewWriter(nil)}
	p.index = savedIndex{Summary: m.Summary(), Ticks: m.Axis().Ticks, Matches: words.Matches, MatchOf: words.MatchOf, NoMatch: words.NoMatch}
	p.index.Summary.Connection = viewer.Phrase{}
	for entry := range m.Entries() {
		p.addToIndex(entry)
		p.addToChunk(entry)
	}
	p.flush()
	packPart(&p, "index", p.index)
	return p.out.String(), p.err
}

func (p *packer) addToIndex(entry viewer.Entry) {
	index := &p.index
	index.Sizes = append(index.Sizes, entry.Size)
	index.States = append(index.States, entry.State)
	if entry.Folded {
		index.Folded = append(index.Folded, entry.Index)
	}
	if entry.Request {
		index.Requests = append(index.Requests, entry.Index)
	}
	if entry.Selected {
		index.Selected = entry.Index
	}
}

func (p *packer) addToChunk(entry viewer.Entry) {
	c := &p.chunk
	if len(c.rows) == chunkEntries || c.bytes >= chunkBytes {
		p.flush()
	}
	if len(c.rows) == 0 {
		p.index.Chunks = append(p.index.Chunks, entry.Index)
	}
	trim(&entry.Row)
	// A key would not compress, and the file never changes. The script puts the index in its place.
	entry.Key = ""
	entry.Index = 0
	c.rows = append(c.rows, savedRow{Row: entry.Row, FoldedTags: entry.FoldedTags})
	c.fields = append(c.fields, entry.Fields)
	c.texts = append(c.texts, entry.Search)
	c.bytes += len(entry.Search)
}

func (p *packer) flush() {
	packPart(p, "rows", p.chunk.rows)
	packPart(p, "fields", p.chunk.fields)
	packPart(p, "texts", p.chunk.texts)
	p.chunk = chunk{}
}

func packPart[T any](p *packer, part string, value T) {
	fmt.Fprintf(&p.out, `<script type="text/plain" data-part="%s">`, part)
	encoder := base64.NewEncoder(base64.StdEncoding, &p.out)
	p.zip.Reset(encoder)
	p.err = cmp.Or(p.err, json.MarshalWrite(p.zip, value, traceJSON), p.zip.Close(), encoder.Close())
	p.out.WriteString("</script>\n")
}
