package storage

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Storage is a back end. Whatever takes a [Key] finds only that owner's chats, and
// follows the id of a chat that was replaced to the one that replaced it. For a
// chat that was deleted, it returns [ErrDeleted].
type Storage interface {
	// Write applies a batch, and makes the chat if there is none. It returns the
	// chat's new revision.
	Write(ctx context.Context, key Key, batch *Batch) (revision int64, err error)
	// Read returns a chat whole. If have is not nil, it gives the position up to which
	// the caller has a stream, and chunks that end by then may be left out.
	Read(ctx context.Context, key Key, have func(path []string) int) (*Content, error)
	// Stat returns a chat's entry in the list.
	Stat(ctx context.Context, key Key) (Chat, error)
	// List returns an owner's chats, the most recently active first.
	List(ctx context.Context, owner string, opts ListOptions) (Page, error)
	// Rename sets a chat's title.
	Rename(ctx context.Context, key Key, title string) error
	// Delete removes all of a chat but its key, so that no writer brings it back.
	Delete(ctx context.Context, key Key) error
	// Claim renews all that a holder has, and gives it the unfinished chats whose
	// leases have run out. It returns the chats that the holder then has.
	Claim(ctx context.Context, lease Lease) ([]Key, error)
}

// What a [Storage] can answer, for [errors.Is]. Any other error may pass.
var (
	// ErrNotFound means that the owner has no such chat.
	ErrNotFound = errors.New("storage: there is no such chat")
	// ErrDeleted is an [ErrNotFound].
	ErrDeleted = fmt.Errorf("%w: it was deleted", ErrNotFound)
	// ErrBehind refuses a batch that would leave a hole in a stream, as after the
	// database has been put back from a backup.
	ErrBehind = errors.New("storage: it has fewer lines than the writer expects")
	// ErrInvalid refuses an owner, id, title or cursor.
	ErrInvalid = errors.New("storage: invalid argument")
	// ErrDamaged means that what is stored is not what was written.
	ErrDamaged = errors.New("storage: damaged database")
	// ErrVersion is a database that a later release has set up.
	ErrVersion = errors.New("storage: unsupported database version")
)

// MaxText is the most bytes of an owner, a chat's id or a title.
const MaxText = 512

// A Key names a chat.
type Key struct {
	Owner string
	// ID is the root session's or, until there is a session, one of the store's making.
	ID string
}

// Check returns an [ErrInvalid] unless the owner and the id are both text of 1 to
// [MaxText] bytes.
func (k Key) Check() error {
	return errors.Join(checkText("owner", k.Owner), checkText("chat id", k.ID))
}

func checkText(what, text string) error {
	switch {
	case text == "":
		return fmt.Errorf("%w: the %s is empty", ErrInvalid, what)
	case len(text) > MaxText:
		return fmt.Errorf("%w: the %s has %d bytes, and the limit is %d", ErrInvalid, what, len(text), MaxText)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fmt.Errorf("%w: the %s is not UTF-8 text", ErrInvalid, what)
	}
	return nil
}

// A Lease says which running instance looks after something. It only saves work:
// nothing is lost if two instances both think that they have it.
type Lease struct {
	Holder string
	Until  time.Time
}
