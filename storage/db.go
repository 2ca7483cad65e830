package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
)

// A DB is the [Storage] on database/sql. Its tables' names begin with "evestore_".
type DB struct {
	db      *sql.DB
	dialect *dialect
	// Thousands of chats may write at once, and must not each take a connection.
	readers, writers chan struct{}
	// damage is set once the database itself has reported some. Nothing is written then.
	damage atomic.Pointer[error]
}

// Postgres returns the storage in a PostgreSQL database, and makes its tables if
// there are none. It uses up to 12 connections at a time.
func Postgres(ctx context.Context, db *sql.DB) (*DB, error) { return open(ctx, db, &postgres) }

// SQLite is [Postgres] for a SQLite database that you have opened yourself. Its
// transactions must be immediate, and have a busy timeout. Package
// [github.com/evestore/evestore/storage/sqlite] sees to that.
func SQLite(ctx context.Context, db *sql.DB) (*DB, error) { return open(ctx, db, &sqlite) }

func open(ctx context.Context, db *sql.DB, dialect *dialect) (*DB, error) {
	d := &DB{
		db:      db,
		dialect: dialect,
		readers: make(chan struct{}, 4),
		writers: make(chan struct{}, dialect.writers),
	}
	if err := d.setUp(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

// Close closes the [sql.DB]. Close the stores and pools that use it first.
func (d *DB) Close() error { return d.db.Close() }

// A transaction carries its context, which all its statements share.
type transaction struct {
	*dialect
	ctx context.Context
	tx  *sql.Tx
}

func (t transaction) exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, query, args...)
	return err
}

func (t transaction) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// rows calls scan for each row of a query.
func (t transaction) rows(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (d *DB) view(ctx context.Context, work func(transaction) error) error {
	return d.transact(ctx, d.readers, &d.dialect.reading, work)
}

func (d *DB) update(ctx context.Context, work func(transaction) error) error {
	if damage := d.damage.Load(); damage != nil {
		return *damage
	}
	return d.transact(ctx, d.writers, &d.dialect.writing, work)
}

func (d *DB) transact(ctx context.Context, turns chan struct{}, opts *sql.TxOptions, work func(transaction) error) error {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return d.explain(ctx.Err())
	}
	tx, err := d.db.BeginTx(ctx, opts)
	if err != nil {
		return d.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	err = work(transaction{dialect: d.dialect, ctx: ctx, tx: tx})
	if err != nil {
		return d.explain(err)
	}
	return d.explain(tx.Commit())
}

// explain says whose a driver's error is, and whether it means damage.
func (d *DB) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNotFound), errors.Is(err, ErrBehind), errors.Is(err, ErrDamaged), errors.Is(err, ErrVersion):
		return err
	case d.dialect.isDamage(err):
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
		d.damage.Store(&err)
		return err
	}
	return fmt.Errorf("storage: %w", err)
}
