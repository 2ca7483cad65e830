// Package web serves the chats of a pool as a page, with no JavaScript build.
//
//	mux.Handle("/support/", web.New(pool, whoIs, nil))
//
// The first response holds the newest messages, and every control is a plain form.
// With JavaScript, an event stream brings what changes. Any instance can serve any
// request. For a page of your own, see [Handler.Fragments].
//
// # Traces
//
// A trace is a [viewer.Model] in a page. With [Options.Trace] every chat has one.
// [NewTraceHandler] serves that of one store, and [WriteTrace] saves a snapshot's as a
// file. One script draws the frames of all three, and passes on what the person does:
//
//	trace.js ◀─▶ trace-live.js  ◀─▶ traceView ─▶ viewer.Model
//	         ◀─▶ trace-saved.js ◀── the entries of a viewer.Model, in the file
//
// # Concurrency
//
// The viewers of one chat share a room, which renders each frame once:
//
//	store ─▶ ui.Chat.Since ─▶ room: tree of HTML ─▶ log of frames ─▶ each stream
//	                                    └─▶ pages, and streams that start afresh
//
// A room has one lock. Templates run under it, and must not call the handler.
//
// Each page of a trace has a model of its own. Those of one store share its spans.
package web
