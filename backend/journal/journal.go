// Package journal is Deskbridge's SQLite database: commands and their outcomes, the audit log, and
// the transactions in which other packages keep their tables. Start with [Open].
//
// The schema is the numbered files in migrations. A released file is never edited.
package journal

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // The driver.
)

//go:embed migrations/*.sql
var migrations embed.FS

// DB is the open database. Its transactions run one at a time, and must not wait for the network.
type DB struct {
	pool *sql.DB

	mu         sync.Mutex
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	durable    bool
	cipher     *Cipher
	unstored   map[CommandID][]byte // Replies, by their command.
}

// Open opens or creates the database, and brings its schema up to date.
func Open(path string) (*DB, error) {
	// SQLite would create the file for everyone to read. Its side files take this one's mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-512)",
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db := &DB{pool: pool, statements: map[string]*sql.Stmt{}, unstored: map[CommandID][]byte{}}
	if db.conn, err = pool.Conn(context.Background()); err == nil {
		err = db.migrate()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, explainFull(err)), db.Close())
	}
	return db, nil
}

func (db *DB) migrate() error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	var version int
	readVersion := func(tx *Tx) error { return tx.Get("PRAGMA user_version").Scan(&version) }
	if err := db.Read(readVersion); err != nil || version == len(files) {
		return err
	}
	return db.Write(func(tx *Tx) error {
		if err := readVersion(tx); err != nil { // Another process may have got here first.
			return err
		}
		if version > len(files) {
			return errors.New("it was written by a newer Deskbridge; install that version again")
		}
		for _, file := range files[version:] {
			script, err := migrations.ReadFile("migrations/" + file.Name())
			if err != nil {
				return err
			}
			if err := db.run(string(script)); err != nil {
				return fmt.Errorf("migration %s: %w", file.Name(), err)
			}
		}
		return db.run(fmt.Sprintf("PRAGMA user_version = %d", len(files)))
	})
}

// Close ends the connection.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	var failures []error
	for _, statement := range db.statements {
		failures = append(failures, statement.Close())
	}
	if db.conn != nil {
		failures = append(failures, db.conn.Close())
	}
	return errors.Join(append(failures, db.pool.Close())...)
}

// Read runs fn in a transaction that changes nothing.
func (db *DB) Read(fn func(*Tx) error) error { return db.transact("BEGIN", false, fn) }

// Write runs fn in a transaction that is on the disk when Write returns.
func (db *DB) Write(fn func(*Tx) error) error { return db.transact("BEGIN IMMEDIATE", true, fn) }

// WriteLazily is Write without the wait for the disk. The change survives a crash of the program,
// and a power cut once a later Write has returned.
func (db *DB) WriteLazily(fn func(*Tx) error) error { return db.transact("BEGIN IMMEDIATE", false, fn) }

func (db *DB) transact(begin string, durable bool, fn func(*Tx) error) error {
	tx := &Tx{db: db}
	if err := db.commit(tx, begin, durable, fn); err != nil {
		return explainFull(err)
	}
	for _, after := range tx.after {
		after()
	}
	return nil
}

func (db *DB) commit(tx *Tx, begin string, durable bool, fn func(*Tx) error) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if durable != db.durable {
		if err := db.run("PRAGMA synchronous = " + map[bool]string{true: "FULL", false: "NORMAL"}[durable]); err != nil {
			return err
		}
		db.durable = durable
	}
	if err := tx.Exec(begin); err != nil {
		return err
	}
	err := fn(tx)
	if err == nil {
		err = tx.Exec("COMMIT")
	}
	if err != nil {
		_ = tx.Exec("ROLLBACK") // It fails only when SQLite has rolled back by itself.
	}
	return err
}

func (db *DB) run(script string) error {
	_, err := db.conn.ExecContext(context.Background(), script)
	return err
}
