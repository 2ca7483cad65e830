package storage

// Content is all that is stored of a chat.
type Content struct {
	Chat Chat
	// Unfinished is as in the last [Batch] whose summary was taken.
	Unfinished bool
	// Streams has each parent before its children.
	Streams  []Stream
	Messages []Message
}

// A Batch is a change to one chat. Applying it twice does no harm.
type Batch struct {
	// Streams are those that have changed. The first is always the root's.
	Streams []Stream

	// Summary is taken unless the stored root is further on than the batch's. Its
	// Title is taken only if the chat has none, and its ActiveAt only if that is later.
	Summary Summary
	// Unfinished, which goes with Summary, means that the chat should be followed. It
	// then gets the Lease, unless it has one that has not run out.
	Unfinished bool
	Lease      Lease

	// Messages replace those with their ids, and Settled lists the ids to remove.
	Messages []Message
	Settled  []string

	// Replaces is the id that the chat had before it had a session. That chat's title
	// and messages become this one's. If it was deleted, this one counts as deleted. If
	// another chat has replaced it already, that one loses the messages of this batch.
	Replaces string
	// Revive makes a chat that was deleted anew.
	Revive bool
}

// A Stream is the lines of one session from a position on. When it is written, lines
// that are stored already are skipped. If the stored stream is longer, all of it is.
type Stream struct {
	// Path has the session ids from below the root, and is empty for the root.
	Path []string
	// Key is the child's observation key. An empty one leaves the stored one as it is.
	Key string
	// From is where the writer believes that the stored stream ends. If that has
	// fewer lines, the error is [ErrBehind]. A read leaves it 0.
	From int
	// Position is the number of the line after the last. Not every line is kept.
	Position int
	// Gap says why no more could be read, if that is so.
	Gap string
	// Chunks are in order.
	Chunks []Chunk
	// Previews lists those that are open at Position. The chunks of any other are
	// removed. A read leaves it empty.
	Previews []int
}

// A Chunk is lines that follow each other.
type Chunk struct {
	// Position is the number of the first.
	Position int
	// Text has the lines as the server sent them, each with its newline. It may hold
	// any bytes.
	Text []byte
	// Preview is 0 for lines that are kept for good. Lines that only show an
	// unfinished text or call share a number, and go when it is finished.
	Preview int
}

// A Message is one that the root's stream does not show yet, or that has failed.
type Message struct {
	ID string
	// Data is the store's description of it.
	Data []byte
	// Lease is that of the instance which is sending it, if any.
	Lease Lease
}
