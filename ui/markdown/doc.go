// Package markdown parses a reply while it streams, for any toolkit.
//
// It reads CommonMark with tables, task lists, strikethrough and bare links. A single
// line break is kept. HTML stays text, apart from <br>. An image is a link, since
// loading it could leak the chat, and only web and mail addresses are links at all.
//
// A [Stream] parses a finished block once, and only the open one again. A block that
// grows long is shown in pieces meanwhile, and parsed whole when it closes:
//
//	finished blocks │ pieces of a long block │ what is open
//	   never change │ never change           │ parsed for each update
//
// A Stream serves one goroutine at a time. A [Document] and its blocks never change.
package markdown
