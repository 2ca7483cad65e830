package main

import "github.com/evestore/evestore/ui/web"

// demoSuggestions are commands of evetest.Demo.
var demoSuggestions = []web.Suggestion{
	{Title: "Watch it think and write", Message: "slow 80"},
	{Title: "Call a tool", Message: "weather Lima"},
	{Title: "Approve a deployment", Message: "approval production"},
	{Title: "Answer a question", Message: "question"},
	{Title: "Run three agents at once", Message: "fanout 3 slow 60"},
	{Title: "Go three agents deep", Message: "nest approval"},
	{Title: "Stop a reply", Message: "stall"},
	{Title: "Render Markdown", Message: "say **Bold**, `code` and a [link](https://go.dev)"},
}
