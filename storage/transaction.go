package storage

import (
	"context"
	"database/sql"
	"sync"
)

// A transaction carries its context, which all its statements share.
type transaction struct {
	*dialect
	ctx      context.Context
	tx       *sql.Tx
	prepared *statements
}

func (t transaction) exec(query string, args ...any) (err error) {
	if stmt := t.prepared.find(query); stmt != nil {
		_, err = t.tx.StmtContext(t.ctx, stmt).ExecContext(t.ctx, args...)
	} else {
		_, err = t.tx.ExecContext(t.ctx, query, args...)
	}
	return err
}

func (t transaction) query(query string, args ...any) (*sql.Rows, error) {
	if stmt := t.prepared.find(query); stmt != nil {
		return t.tx.StmtContext(t.ctx, stmt).QueryContext(t.ctx, args...)
	}
	return t.tx.QueryContext(t.ctx, query, args...)
}

// rows calls scan for each row of a query.
func (t transaction) rows(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := t.query(query, args...)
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

// row is rows for a query that has one row, and returns [sql.ErrNoRows] if it has none.
func (t transaction) row(scan func(*sql.Rows) error, query string, args ...any) error {
	found := sql.ErrNoRows
	err := t.rows(func(row *sql.Rows) error {
		found = nil
		return scan(row)
	}, query, args...)
	if err != nil {
		return err
	}
	return found
}

// statements are those that have been prepared, since parsing is half of what a write
// costs SQLite. A nil one prepares nothing.
type statements struct {
	mu      sync.Mutex
	byQuery map[string]*sql.Stmt
	wanted  []string
}

// find returns nil for a query that is new, and has it prepared for the next time.
func (s *statements) find(query string) *sql.Stmt {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stmt, known := s.byQuery[query]
	if !known {
		s.byQuery[query] = nil
		s.wanted = append(s.wanted, query)
	}
	return stmt
}

// prepare runs between transactions, since it needs a connection of its own.
func (s *statements) prepare(ctx context.Context, db *sql.DB) {
	if s == nil {
		return
	}
	s.mu.Lock()
	wanted := s.wanted
	s.wanted = nil
	s.mu.Unlock()
	for _, query := range wanted {
		stmt, _ := db.PrepareContext(ctx, query) // without it, the query is parsed each time
		s.mu.Lock()
		s.byQuery[query] = stmt
		s.mu.Unlock()
	}
}
