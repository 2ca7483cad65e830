// Package js is the Go end of the npm package in this folder, which gives a page in a
// browser or a web view the chats of a [store.Pool] as package ui shows them.
//
// A [Handler] serves them over HTTP. A [Bridge] carries any handler over a way to call Go
// and a way to emit events, which is all that a desktop shell such as Wails has:
//
//	page ── fetch ───────────────────────────▶ Handler ─▶ pool
//	page ── call ─▶ Bridge ──────────────────▶ Handler ─▶ pool
//	     ◀─ emit ──
//
// A page has one stream, for all the chats that it watches. Each request stands alone, so
// any instance can serve it.
//
// Everything here is safe for concurrent use.
package js
