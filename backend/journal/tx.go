package journal

import (
	"context"
	"database/sql"
)

// Tx is a transaction. Its queries are constants, and are prepared once.
type Tx struct {
	db    *DB
	after []func()
}

// AfterCommit has fn called once the transaction has committed, when the database is free again.
func (tx *Tx) AfterCommit(fn func()) {
	tx.after = append(tx.after, fn)
}

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := tx.db.statements[query]; ok {
		return statement, nil
	}
	statement, err := tx.db.conn.PrepareContext(context.Background(), query)
	if err == nil {
		tx.db.statements[query] = statement
	}
	return statement, err
}

// Exec runs a statement that returns no rows.
func (tx *Tx) Exec(query string, arguments ...any) error {
	statement, err := tx.prepare(query)
	if err == nil {
		_, err = statement.ExecContext(context.Background(), arguments...)
	}
	return err
}

// Row is one row of a result.
type Row interface {
	Scan(destinations ...any) error
}

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// Get returns a query's first row. Its Scan gives sql.ErrNoRows when there is none.
func (tx *Tx) Get(query string, arguments ...any) Row {
	statement, err := tx.prepare(query)
	if err != nil {
		return failedRow{err}
	}
	return statement.QueryRowContext(context.Background(), arguments...)
}

// Select returns what scan makes of each row of a query.
func Select[T any](tx *Tx, scan func(Row, *T) error, query string, arguments ...any) ([]T, error) {
	statement, err := tx.prepare(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(context.Background(), arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var list []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}
