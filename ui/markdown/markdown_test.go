package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/ui/markdown"
)

func blocksOf(d markdown.Document) []*markdown.Block { return slices.Collect(d.From(0)) }

// outline writes blocks in a short form, such as p[one <b>two</b>].
func outline(blocks []*markdown.Block) string {
	var out strings.Builder
	for _, b := range blocks {
		out.WriteString([]string{"p", "h", "code", "hr", "quote", "list", "item", "table", "row", "cell"}[b.Kind])
		if b.Ordered {
			fmt.Fprint(&out, b.Start)
		}
		out.WriteString([]string{"", "☐", "☑"}[b.Task] + "[")
		for _, span := range b.Spans {
			tags := string(span.Token) + span.Link
			for bit, name := range "biscp" {
				if span.Style&(1<<bit) != 0 {
					tags += string(name)
				}
			}
			if tags != "" {
				span.Text = "<" + tags + ">" + span.Text + "</>"
			}
			out.WriteString(span.Text)
		}
		out.WriteString(outline(b.Children) + "]")
	}
	return out.String()
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"one\ntwo\r\n\r\nthree":                      "p[one\ntwo]p[three]",
		"***a*** ~~b~~ `c` \\*d\\* &amp; \\&amp;":    "p[<bi>a</> <s>b</> <c>c</> *d* & &amp;]",
		"3. a\n   - [x] b\n4. c":                     "list3[item[p[a]list[item☑[p[b]]]]item[p[c]]]",
		"a|b\n-|-\nc<br>d|`<br>`":                    "table[row[cell[a]cell[b]]row[cell[c\nd]cell[<c><br></>]]]",
		"```Go\nreturn \"a\" // b\n```":              "code[<keyword>return</> <literal>\"a\"</> <comment>// b</>]",
		"```unknown\nreturn\n```":                    "code[return]",
		"<script>alert(1)</script>":                  "p[<script>alert(1)</script>]",
		"[a](https://go.dev) www.go.dev me@go.dev":   "p[<https://go.dev>a</> <http://www.go.dev>www.go.dev</> <mailto:me@go.dev>me@go.dev</>]",
		"![a](https://go.dev/a.png)":                 "p[<https://go.dev/a.pngp>a</>]",
		"[a](javascript:x) [b](JaVa&#115;cript:x)":   "p[a b]",
		"[a](/relative) [b](//host) [c](data:,x)":    "p[a b c]",
		"[a](https://bank.example@attacker.example)": "p[a]",
		"[a]\n\n[a]: https://go.dev":                 "p[<https://go.dev>a</>]",
	} {
		Equal(t, text, outline(blocksOf(markdown.Parse(text))), want)
	}
}

func TestHalfWrittenTextShowsAsItWillBe(t *testing.T) {
	for text, want := range map[string]string{
		"a **b":                "p[a <b>b</>]",
		"a **b*":               "p[a <b>b</>]",
		"a **b ":               "p[a <b>b</>]",
		"a **":                 "p[a]",
		"a **b _c":             "p[a <b>b </><bi>c</>]",
		"a `b *c":              "p[a <c>b *c</>]",
		"a ~~b":                "p[a <s>b</>]",
		"2*3 and snake_case":   "p[2*3 and snake_case]",
		"see [the docs](https": "p[see the docs]",
		"see ![a cat":          "p[see a cat]",
		"list[0":               "p[list[0]",
		"a\n-":                 "p[a]",
		"a\n\n``":              "p[a]",
		"a\n\n```py":           "p[a]",
		"```\ncode\n``":        "code[code]",
		"```\n**code":          "code[**code]",
		"a\n\n| b | c |\n|--":  "p[a]",
		"|a|\n|-|\n|**b":       "table[row[cell[a]]row[cell[<b>b</>]]]",
		"- a\n- **":            "list[item[p[a]]]",
		"## A *b":              "h[A <i>b</>]",
		"a **b\n\n":            "p[a **b]",
	} {
		Equal(t, text, outline(blocksOf(new(markdown.Stream).Update(text))), want)
	}
}

// long makes replies of one shape, of at least size bytes.
var long = map[string]func(i int) string{
	"paragraphs":    func(i int) string { return fmt.Sprintf("Paragraph %d has **bold** words, and `code` too.\n\n", i) },
	"one paragraph": func(i int) string { return fmt.Sprintf("Sentence %d has **bold words**, and `code`. ", i) },
	"no spaces":     func(int) string { return "这是一个没有空格的句子。" },
	"list":          func(i int) string { return fmt.Sprintf("%d. Item with *some* words\n", i+1) },
	"nested list":   func(i int) string { return first(i, "1. Steps\n") + fmt.Sprintf("   - Step %d with *some* words\n", i) },
	"code":          func(i int) string { return first(i, "```go\n") + fmt.Sprintf("\tfmt.Println(\"line\", %d)\n", i) },
	"code in an item": func(i int) string {
		return first(i, "> 1. Run\n>    ```go\n") + fmt.Sprintf(">    \tfmt.Println(\"line\", %d)\n", i)
	},
	"one line of code": func(i int) string { return first(i, "```\n") + fmt.Sprintf(`{"id":%d},`, i) },
	"quote":            func(i int) string { return fmt.Sprintf("> Paragraph %d of a *long* quote.\n>\n", i) },
	"table": func(i int) string {
		return first(i, "| A | B |\n| - | -: |\n") + fmt.Sprintf("| Row **%d** | Cell |\n", i)
	},
}

func first(i int, text string) string {
	if i > 0 {
		return ""
	}
	return text
}

func reply(shape string, size int) string {
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		out.WriteString(long[shape](i))
	}
	return out.String()
}

func lettersOf(blocks []*markdown.Block) (text string) {
	for _, b := range blocks {
		for _, span := range b.Spans {
			text += strings.Join(strings.Fields(span.Text), "")
		}
		text += lettersOf(b.Children)
	}
	return text
}

func TestLongBlocksStreamInPieces(t *testing.T) {
	for shape := range long {
		text := reply(shape, 6000)
		whole := lettersOf(blocksOf(markdown.Parse(text)))
		var s markdown.Stream
		var old markdown.Document
		for end := range text {
			if end%7 != 0 {
				continue
			}
			now := s.Update(text[:end])
			if shown := lettersOf(blocksOf(now)); !strings.HasPrefix(whole, shown) || len(shown) < len(whole)*end/len(text)-200 {
				t.Fatalf("%s at %d shows …%s", shape, end, shown[max(len(shown)-80, 0):])
			}
			if redrawn := lettersOf(slices.Collect(now.From(now.Shared(old)))); len(redrawn) > 1200 {
				t.Fatalf("%s at %d: %d bytes are drawn again", shape, end, len(redrawn))
			}
			old = now
		}
		Equal(t, shape, blocksOf(s.End(text)), blocksOf(markdown.Parse(text)))
	}
}

func TestPiecesOfAListCountOn(t *testing.T) {
	text := strings.Repeat("1. The same number each time\n", 100)
	var s markdown.Stream
	for end := range text {
		s.Update(text[:end])
	}
	next := 1
	for _, piece := range blocksOf(s.Update(text)) {
		Equal(t, "start", piece.Start, next)
		Equal(t, "continues", piece.Continues, next > 1)
		next += len(piece.Children)
	}
	Equal(t, "items", next-1, 100)
}

var fragments = []string{
	"\n", "\n", "\n", "\n\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "word", "Some more words ", "é", "日本", "*", "**", "_", "`", "~~", "\\", "&amp;",
	"# ", "#", "- ", "* ", "1. ", "2) ", "2", "> ", "```", "```go\n", "~~~", "---", "===", "| a | b |\n", "|-|-|\n", "|", "-:", "[ ] ",
	"[a]", "[a]: https://go.dev", "[", "](https://go.dev)", "![", "<br>", "<div>", "https://go.dev", strings.Repeat("long words ", 30), strings.Repeat("- item\n", 50),
}

func TestAnyWayOfCuttingEndsAsParsingWhole(t *testing.T) {
	seeds := uint64(600)
	if testing.Short() {
		seeds /= 10
	}
	for seed := range seeds {
		dice := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for range dice.IntN(60) {
			text.WriteString(fragments[dice.IntN(len(fragments))])
		}
		checkCuts(t, text.String(), seed)
	}
}

func checkCuts(t *testing.T, text string, seed uint64) {
	t.Helper()
	dice := rand.New(rand.NewPCG(seed, 1))
	step := []int{2, 8, 60}[seed%3] + len(text)/200
	var s markdown.Stream
	var old markdown.Document
	var was string
	for end := 0; end < len(text); end += 1 + dice.IntN(step) {
		now := s.Update(text[:end])
		if outline(blocksOf(old)) != was {
			t.Fatalf("seed %d: a document changed at %d of %q", seed, end, text)
		}
		old = now
		was = outline(blocksOf(now))
	}
	if got, want := outline(blocksOf(s.End(text))), outline(blocksOf(markdown.Parse(text))); got != want {
		t.Fatalf("seed %d: %q\n got %q\nwant %q", seed, text, got, want)
	}
}

func FuzzStream(f *testing.F) {
	f.Add("# A\n\n- b **c**\n  ```go\n  d\n  ```\n\n| e |\n|-|\n| f |\n", uint64(0))
	f.Fuzz(checkCuts)
}

func TestFinishedBlocksStayTheSame(t *testing.T) {
	var s markdown.Stream
	early := s.Update("One\n\nTwo\n\nThr")
	Equal(t, "while it streams", s.Update("One\n\nTwo\n\nThree").Shared(early), 2)
	Equal(t, "at its end", s.End("One\n\nTwo\n\nThree.").Shared(early), 2)
	Equal(t, "another text", outline(blocksOf(s.Update("Other"))), "p[Other]")
}

func TestLimits(t *testing.T) {
	deep := outline(blocksOf(markdown.Parse(strings.Repeat(">", 100_000) + " a")))
	Equal(t, "quotes", strings.Count(deep, "quote["), markdown.MaxDepth)
	marks := outline(blocksOf(markdown.Parse(strings.Repeat("*a* ", markdown.MaxMarks) + "\n\n*b*")))
	Equal(t, "emphasis", strings.Count(marks, "<i>"), markdown.MaxMarks/2+1)
	for _, text := range []string{"a" + strings.Repeat("\n", 40_000) + "b", "# " + strings.Repeat("word ", 8000)} {
		checkCuts(t, text, 0)
	}
	huge := strings.Repeat("**a** ", markdown.MaxText/6+100)
	var s markdown.Stream
	Equal(t, "while it streams", lettersOf(blocksOf(s.Update(huge))) == strings.ReplaceAll(huge, " ", ""), true)
	Equal(t, "at its end", outline(blocksOf(s.End(huge))) == "p["+huge+"]", true)
}

// BenchmarkUpdate adds a word to a reply that has about that many bytes.
func BenchmarkUpdate(b *testing.B) {
	const step, stretch = 8, 2000
	for shape := range long {
		for _, size := range []int{2000, 200_000} {
			b.Run(fmt.Sprint(shape, "/", size), func(b *testing.B) {
				text := reply(shape, size+stretch)
				var start markdown.Stream
				for end := 0; end < size; end += 200 {
					start.Update(text[:end])
				}
				s, end := start, size
				for b.Loop() {
					if end += step; end > len(text) {
						s, end = start, size
					}
					s.Update(text[:end])
				}
			})
		}
	}
}

func TestPiecesOfAParagraphJoinToItsText(t *testing.T) {
	for _, unit := range []string{"word ", "line\n", "文字", "unbroken"} {
		text := strings.Repeat(unit, 1000) + "end"
		var stream markdown.Stream
		for end := 0; end < len(text); end += 6 * len(unit) {
			stream.Update(text[:end])
		}
		var joined strings.Builder
		for block := range stream.Update(text).From(0) {
			for _, span := range block.Spans {
				joined.WriteString(span.Text)
			}
		}
		if joined.String() != text {
			t.Errorf("the pieces of %q make another text", unit)
		}
	}
}
