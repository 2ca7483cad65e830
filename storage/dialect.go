package storage

import (
	"database/sql"
	"errors"
	"strings"
)

// A dialect is all that differs between the two databases.
type dialect struct {
	// types fills in the schema's placeholders.
	types *strings.Replacer
	// tables lists the tables that the connection sees.
	tables string
	// lockSchema keeps two instances from making the tables at once.
	lockSchema string
	// forUpdate and skipLocked end a SELECT. SQLite has one writer, and needs neither.
	forUpdate, skipLocked string

	reading, writing sql.TxOptions
	writers          int
	inProcess        bool
	isDamage         func(error) bool
}

var sqlite = dialect{
	types:     strings.NewReplacer("{serial}", "INTEGER PRIMARY KEY", "{bytes}", "BLOB"),
	tables:    `SELECT name FROM sqlite_schema WHERE type = 'table'`,
	reading:   sql.TxOptions{ReadOnly: true},
	writers:   1,
	inProcess: true,
	isDamage:  isSQLiteDamage,
}

var postgres = dialect{
	types:      strings.NewReplacer("{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "{bytes}", "BYTEA"),
	tables:     `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`,
	lockSchema: `SELECT pg_advisory_xact_lock(hashtext('evestore_schema'))`,
	forUpdate:  " FOR UPDATE",
	skipLocked: " FOR UPDATE SKIP LOCKED",
	reading:    sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead},
	writing:    sql.TxOptions{Isolation: sql.LevelReadCommitted},
	writers:    8,
	isDamage:   isPostgresDamage,
}

func isSQLiteDamage(err error) bool {
	const corrupt, notADatabase = 11, 26
	var coded interface{ Code() int }
	if !errors.As(err, &coded) {
		return false
	}
	primary := coded.Code() & 0xff
	return primary == corrupt || primary == notADatabase
}

func isPostgresDamage(err error) bool {
	const dataCorrupted, indexCorrupted = "XX001", "XX002"
	var coded interface{ SQLState() string }
	return errors.As(err, &coded) && (coded.SQLState() == dataCorrupted || coded.SQLState() == indexCorrupted)
}
