package storage

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
)

//go:embed schema.sql
var schema string

const version = 1

var tables = []string{"evestore_schema", "evestore_chats", "evestore_streams", "evestore_chunks", "evestore_messages", "evestore_senders"}

var errNoTables = errors.New("there are no tables yet")

// setUp writes only to a database that has none of the tables.
func (d *DB) setUp(ctx context.Context) error {
	err := d.view(ctx, transaction.checkSchema)
	if !errors.Is(err, errNoTables) {
		return err
	}
	return d.update(ctx, transaction.makeSchema)
}

func (t transaction) makeSchema() error {
	if t.lockSchema != "" {
		if err := t.exec(t.lockSchema); err != nil {
			return err
		}
	}
	err := t.checkSchema()
	if !errors.Is(err, errNoTables) {
		return err // another instance was first
	}
	for statement := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(schema), ";"), ";") {
		if err := t.exec(t.types.Replace(statement)); err != nil {
			return err
		}
	}
	return t.exec(`INSERT INTO evestore_schema (version) VALUES ($1)`, version)
}

func (t transaction) checkSchema() error {
	missing, err := t.missingTables()
	if err != nil {
		return err
	}
	if len(missing) == len(tables) {
		return errNoTables
	}
	// A later version may have other tables.
	if !slices.Contains(missing, "evestore_schema") {
		if err := t.checkVersion(); err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w: the table %s is missing", ErrDamaged, missing[0])
	}
	return nil
}

func (t transaction) missingTables() ([]string, error) {
	missing := slices.Clone(tables)
	err := t.rows(func(row *sql.Rows) error {
		var name string
		err := row.Scan(&name)
		missing = slices.DeleteFunc(missing, func(other string) bool { return other == name })
		return err
	}, t.tables)
	return missing, err
}

func (t transaction) checkVersion() error {
	var found int
	err := t.row(func(row *sql.Rows) error { return row.Scan(&found) }, `SELECT version FROM evestore_schema`)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%w: it has no version", ErrDamaged)
	case err != nil:
		return err
	case found != version:
		return fmt.Errorf("%w: it has version %d, and this release reads %d", ErrVersion, found, version)
	}
	return nil
}
