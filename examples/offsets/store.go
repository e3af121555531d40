package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	_ "modernc.org/sqlite" // the database/sql driver
)

// results has no unique key on purpose: the transaction and the fence alone
// keep a record from being stored twice.
const schema = `
CREATE TABLE IF NOT EXISTS positions (
	topic       TEXT    NOT NULL,
	part        INTEGER NOT NULL,
	next_offset INTEGER, -- NULL until a result is stored
	fence       INTEGER NOT NULL,
	PRIMARY KEY (topic, part)
);
CREATE TABLE IF NOT EXISTS results (
	topic         TEXT    NOT NULL,
	part          INTEGER NOT NULL,
	record_offset INTEGER NOT NULL,
	value         TEXT    NOT NULL,
	member        TEXT    NOT NULL
);`

// errFenced means that another member has claimed the partition since.
var errFenced = errors.New("fenced by a later claim")

type partitionID struct {
	topic     string
	partition int32
}

// result is what processing made of one record.
type result struct {
	partitionID
	offset int64
	value  string
	fence  int64 // of the claim under which the record was read
}

// store keeps results, and the offsets that they stand for, in SQLite.
type store struct{ db *sql.DB }

func openStore(ctx context.Context, path string) (*store, error) {
	// Writers queue for the file's lock, from the start of a transaction.
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?_txlock=immediate&_pragma=busy_timeout(30000)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return &store{db}, nil
}

// claim fences off every earlier reader of a partition, and returns where to
// go on. Both happen in one statement, so nothing can be stored in between.
//
// The fence is a counter of the database, not the group's generation: Kafka
// deletes an empty group that has no offsets, and its generations start again.
func (s *store) claim(ctx context.Context, id partitionID) (next sql.NullInt64, fence int64, err error) {
	err = s.db.QueryRowContext(ctx, `
		INSERT INTO positions (topic, part, fence) VALUES (?, ?, 1)
		ON CONFLICT DO UPDATE SET fence = fence + 1
		RETURNING next_offset, fence`, id.topic, id.partition).Scan(&next, &fence)
	return next, fence, err
}

// save stores results and moves their partitions' offsets past them, all or
// nothing. It returns errFenced if any of them was read under an old claim.
func (s *store) save(ctx context.Context, member string, results []result) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit

	for _, r := range results {
		err := tx.QueryRowContext(ctx, `
			UPDATE positions SET next_offset = ? WHERE topic = ? AND part = ? AND fence = ?
			RETURNING fence`, r.offset+1, r.topic, r.partition, r.fence).Scan(new(int64))
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("store %s[%d]: %w", r.topic, r.partition, errFenced)
		}
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO results VALUES (?, ?, ?, ?, ?)`, r.topic, r.partition, r.offset, r.value, member); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// count returns how many results a topic has, and for how many records.
func (s *store) count(ctx context.Context, topic string) (results, records int, err error) {
	err = s.db.QueryRowContext(ctx, `
		SELECT count(*), count(DISTINCT part || ':' || record_offset) FROM results WHERE topic = ?`, topic).Scan(&results, &records)
	return results, records, err
}

func (s *store) close() error { return s.db.Close() }
