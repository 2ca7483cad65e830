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
	db       *sql.DB
	dialect  *dialect
	prepared *statements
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
	if dialect.inProcess {
		d.prepared = &statements{byQuery: map[string]*sql.Stmt{}}
	}
	return d, nil
}

// Close closes the [sql.DB]. Close the stores and pools that use it first.
func (d *DB) Close() error { return d.db.Close() }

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
	d.prepared.prepare(ctx, d.db)
	tx, err := d.db.BeginTx(ctx, opts)
	if err != nil {
		return d.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if d.dialect.inProcess {
		// No statement waits, and the driver would give each a goroutine to watch ctx.
		ctx = context.WithoutCancel(ctx)
	}
	err = work(transaction{dialect: d.dialect, ctx: ctx, tx: tx, prepared: d.prepared})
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
