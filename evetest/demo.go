package evetest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Demo is an [Agent] whose behaviour the first word of a message selects:
//
//	say TEXT            replies TEXT
//	slow [N]            reasons, then replies N words
//	think [N]           reasons for N words, and lets a message steer it
//	stall               begins a reply and waits to be cancelled
//	weather [CITY]      calls a tool
//	approval [TARGET]   calls a tool that needs approval
//	guarded             the same, but refuses the answers of all but bob
//	sign-in             calls a tool that needs a sign-in
//	question            asks a question
//	fail                fails the turn
//	delegate [MESSAGE]  sends MESSAGE to a child
//	nest [MESSAGE]      sends MESSAGE three levels down
//	fanout [N [MESSAGE]] starts N children at once
//
// It repeats any other message, or gives a fixed result if there is a schema.
func Demo(t *Turn) {
	word, rest, _ := strings.Cut(strings.TrimSpace(t.Message), " ")
	results := func(outputs ...string) { t.Say("Results: " + strings.Join(outputs, " | ")) }
	switch word {
	case "say":
		t.Say(rest)
	case "slow":
		t.Think("A long answer needs some thought first.")
		t.Say(words(count(rest, 18, 10_000)))
	case "think":
		think(t, count(rest, 18, 10_000))
	case "guarded":
		results(fmt.Sprint(t.CallIfApprovedBy("bob", "refund", `{"amount":50}`, `{"refunded":true}`)))
	case "sign-in":
		results(fmt.Sprint(t.CallIfSignedIn("vault", `{}`, `{"vault":"open"}`)))
	case "stall":
		t.Say("Wait for it")
		<-t.Context().Done()
	case "weather":
		city := quote(cmp.Or(rest, "Oslo"))
		output := `{"city":` + city + `,"celsius":14}`
		t.Call("weather", `{"city":`+city+`}`, output)
		results(string(output))
	case "approval":
		if target := cmp.Or(rest, "staging"); t.CallIfApproved("deploy", `{"target":`+quote(target)+`}`, `{"deployed":true}`) {
			t.Say("Deployed to " + target + ".")
		} else {
			t.Say("Nothing was deployed.")
		}
	case "question":
		results(t.Ask("Which colour do you want?", "Red", "Blue"))
	case "fail":
		t.Say(rest)
		t.Fail("The scripted model failed.")
	case "delegate":
		results(t.Delegate("worker", Demo, cmp.Or(rest, "hello"))...)
	case "nest":
		results(t.Delegate("worker", Demo, "delegate delegate "+cmp.Or(rest, "weather"))...)
	case "fanout":
		number, message, _ := strings.Cut(rest, " ")
		messages := make([]string, count(number, 3, 32))
		for i := range messages {
			messages[i] = cmp.Or(message, fmt.Sprintf("say Child %d is done.", i+1))
		}
		results(t.Delegate("worker", Demo, messages...)...)
	default:
		if t.OutputSchema != "" {
			t.Result(`{"title":"Scripted","count":3,"tags":["a","b"]}`)
		} else {
			t.Say("You said: " + t.Message)
		}
	}
}

func think(t *Turn, length int) {
	for word := range strings.FieldsSeq(words(length)) {
		t.Think(word + " ")
		if steered := t.Steered(); len(steered) > 0 {
			t.Message = steered[len(steered)-1]
			Demo(t)
			return
		}
	}
	t.Say("Done thinking.")
}

func count(text string, fallback, limit int) int {
	if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return min(n, limit)
	}
	return fallback
}

func words(n int) string {
	sentence := strings.Fields("The quick brown fox jumps over the lazy dog.")
	all := make([]string, n)
	for i := range all {
		all[i] = sentence[i%len(sentence)]
	}
	return strings.Join(all, " ")
}
