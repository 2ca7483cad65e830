// Package chat is a chat window for an eve agent.
//
// A [Session] holds the store and does everything that can block. A [Window] only
// draws, on Fyne's goroutine. [Follow] joins the two.
package chat
