package main

// A suggestion is a first message that the empty page offers.
type suggestion struct{ Title, Message string }

// demoSuggestions are commands of evetest.Demo.
var demoSuggestions = []suggestion{
	{"Watch it think and write", "slow 80"},
	{"Call a tool", "weather Lima"},
	{"Approve a deployment", "approval production"},
	{"Answer a question", "question"},
	{"Run three agents at once", "fanout 3 slow 60"},
	{"Go three agents deep", "nest approval"},
	{"Stop a reply", "stall"},
	{"Render Markdown", "say **Bold**, `code` and a [link](https://go.dev)"},
}
