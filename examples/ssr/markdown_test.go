package main

import (
	"strings"
	"testing"
)

func TestMarkdownRunsAndLoadsNothing(t *testing.T) {
	const opens = ` target="_blank" rel="noreferrer">`
	for source, want := range map[string]string{
		"[a](https://example.com/?x=1&y=\")":   `<p><a href="https://example.com/?x=1&amp;y=%22"` + opens + `a</a></p>`,
		"![a](https://example.com/a.png)":      `<p><a href="https://example.com/a.png"` + opens + `Image: a</a></p>`,
		"<me@example.com>":                     `<p><a href="mailto:me@example.com"` + opens + `me@example.com</a></p>`,
		"[a](JaVaScRiPt:alert(1))":             `<p><a>a</a></p>`,
		"[a](java&#115;cript:alert(1))":        `<p><a>a</a></p>`,
		"[a](data:text/html,x)":                `<p><a>a</a></p>`,
		"[a](/chat)":                           `<p><a>a</a></p>`,
		"<javascript:alert(1)>":                `<p><a>javascript:alert(1)</a></p>`,
		"a <img src=x onerror=alert(1)>":       `<p>a &lt;img src=x onerror=alert(1)&gt;</p>`,
		"<script>\nalert(1)\n</script>":        "<p class=\"plain\">&lt;script&gt;\nalert(1)\n&lt;/script&gt;</p>",
		"```\"><script>\n<div data-slot>\n```": "<pre><code class=\"language-&quot;&gt;&lt;script&gt;\">&lt;div data-slot&gt;\n</code></pre>",
	} {
		if got := strings.TrimSpace(string(must(renderMarkdown(source)))); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}
