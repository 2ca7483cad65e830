// Package sqlite opens a file as a [storage.DB]. It needs no cgo.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/storage"
)

// A commit reaches the disk before it returns, and what is deleted is overwritten.
const settings = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(full)&_pragma=secure_delete(on)"

// checkedWhole is the largest file whose every page is checked when it is opened.
const checkedWhole = 64 << 20

// Open opens a database file, or makes one that only its owner can read. Several
// processes may have it open. A file that is damaged, or that a later release has
// set up, gives [storage.ErrDamaged] or [storage.ErrVersion] and is left as it is.
func Open(ctx context.Context, path string) (*storage.DB, error) {
	size, err := create(path)
	if err != nil {
		return nil, err
	}
	name, err := dataSource(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(5) // a writer and four readers
	opened, err := setUp(ctx, db, size)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return opened, nil
}

// create returns the file's size. SQLite gives its side files the same mode.
func create(path string) (size int64, err error) {
	// Closing a file drops all of a process's locks on it, so one that exists is not opened.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return 0, file.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return 0, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a file", path)
	case info.Size() == 0:
		return 0, os.Chmod(path, 0o600)
	}
	return info.Size(), nil
}

func dataSource(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	return name.String(), nil
}

func setUp(ctx context.Context, db *sql.DB, size int64) (*storage.DB, error) {
	if size > 0 && size <= checkedWhole {
		if err := check(ctx, db, size); err != nil {
			return nil, err
		}
	}
	opened, err := storage.SQLite(ctx, db)
	if err != nil {
		return nil, err
	}
	return opened, useLog(ctx, db)
}

func check(ctx context.Context, db *sql.DB, size int64) error {
	const smallestPage = 512
	if size < smallestPage { // SQLite would take a single byte for an empty database
		return fmt.Errorf("%w: file is not a database", storage.ErrDamaged)
	}
	var verdict string
	err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	switch {
	case hasCode(err, codes.SQLITE_CORRUPT), hasCode(err, codes.SQLITE_NOTADB):
		return fmt.Errorf("%w: %w", storage.ErrDamaged, err)
	case err == nil && verdict != "ok":
		return fmt.Errorf("%w: %s", storage.ErrDamaged, strings.Join(strings.Fields(verdict), " "))
	}
	return err
}

// useLog lets reads go on beside a write. SQLite's busy timeout does not cover this
// switch, which two processes may make at once.
func useLog(ctx context.Context, db *sql.DB) error {
	const attempts = 20
	for attempt := 1; ; attempt++ {
		_, err := db.ExecContext(ctx, `PRAGMA journal_mode = wal`)
		if !hasCode(err, codes.SQLITE_BUSY) || attempt == attempts {
			return err
		}
		if err := pace.Sleep(ctx, pace.Backoff(attempt, 5*time.Millisecond, time.Second)); err != nil {
			return err
		}
	}
}

func hasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*driver.Error](err)
	return ok && refusal.Code()&0xff == code
}
