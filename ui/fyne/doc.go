// Package evefyne draws a chat in a Fyne app.
//
// [Chat] is a whole panel for one store, and [Chats] one for all of a pool's. To arrange
// your own, give a [Feed] to its pieces: [Messages], [Notices], [Requests], [Composer]
// and [Agents]. A feed also has read-only bindings. [ChatList] lists a pool's chats,
// and [Trace] shows where a feed's time and tokens went.
//
// A widget observes its store while it is shown, and draws at most 30 times a second.
// It stops when it is hidden, when its window closes and when the app quits. It uses
// the app's theme, and changes none of the app's settings or callbacks.
//
// As with all of Fyne, call everything here on Fyne's goroutine. Nothing blocks it.
package evefyne
