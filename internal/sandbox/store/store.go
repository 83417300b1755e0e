// Package store keeps the sandbox's account in a directory: records in one
// transactional file, and each object's content in a file of its own.
package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// AccountID names the sandbox's only account.
const AccountID = "5a4db0c5a4db0c5a4db0c5a4db0c0001"

// format changes whenever an older sandbox could misread the directory.
const format = "lakehouse-sandbox 1"

// Store is an open sandbox directory.
type Store struct {
	db      *bbolt.DB
	blobDir string
	// readers keeps a replaced object's content until the transactions that can still see it have ended.
	readers sync.RWMutex
}

// Open opens dir, setting it up if it is missing or empty.
func Open(dir string) (*Store, error) {
	if err := claim(dir); err != nil {
		return nil, err
	}
	blobDir := filepath.Join(dir, "objects")
	if err := os.MkdirAll(blobDir, 0o700); err != nil {
		return nil, err
	}
	// Without fsync a commit survives the process being killed, but not a power cut.
	db, err := bbolt.Open(filepath.Join(dir, "records.db"), 0o600, &bbolt.Options{Timeout: time.Second, NoSync: true, NoGrowSync: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another sandbox", dir)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir, err)
	}
	return &Store{db: db, blobDir: blobDir}, nil
}

func claim(dir string) error {
	marker := filepath.Join(dir, "FORMAT")
	if found, err := os.ReadFile(marker); err == nil {
		if found := strings.TrimSpace(string(found)); found != format {
			return fmt.Errorf("%s has format %q, and this sandbox reads %q: use the sandbox that wrote it, or another directory", dir, found, format)
		}
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s holds files that are not a sandbox's: give an empty or new directory", dir)
	}
	return os.WriteFile(marker, []byte(format+"\n"), 0o600)
}

// Close waits for running transactions and releases the directory.
func (s *Store) Close() error { return s.db.Close() }

// Tx is one transaction. The first storage error is kept and fails it as a whole.
type Tx struct {
	store            *Store
	bolt             *bbolt.Tx
	err              error
	written, dropped []string
}

// View runs a read-only transaction.
func (s *Store) View(work func(*Tx) error) error {
	s.readers.RLock()
	defer s.readers.RUnlock()
	return s.db.View((&Tx{store: s}).run(work))
}

// Update runs a transaction that takes effect wholly or not at all, one at a time.
func (s *Store) Update(work func(*Tx) error) error {
	tx := &Tx{store: s}
	err := s.db.Update(tx.run(work))
	unreferenced := tx.dropped
	if err != nil {
		unreferenced = tx.written
	}
	if len(unreferenced) > 0 {
		s.readers.Lock()
		defer s.readers.Unlock()
	}
	for _, blob := range unreferenced {
		_ = os.Remove(s.blobPath(blob)) // A leftover file only wastes space.
	}
	return err
}

// Transact is Update if writable, and otherwise View.
func (s *Store) Transact(writable bool, work func(*Tx) error) error {
	if writable {
		return s.Update(work)
	}
	return s.View(work)
}

func (tx *Tx) run(work func(*Tx) error) func(*bbolt.Tx) error {
	return func(bolt *bbolt.Tx) error {
		tx.bolt = bolt
		err := work(tx)
		return cmp.Or(tx.err, err)
	}
}

func (tx *Tx) check(err error) bool {
	if tx.err == nil {
		tx.err = err
	}
	return err == nil
}

func (tx *Tx) get(collection, key string) []byte {
	if bucket := tx.bolt.Bucket([]byte(collection)); bucket != nil {
		return bucket.Get([]byte(key))
	}
	return nil
}

func (tx *Tx) put(collection, key string, value []byte) {
	if bucket, err := tx.bolt.CreateBucketIfNotExists([]byte(collection)); tx.check(err) {
		tx.check(bucket.Put([]byte(key), value))
	}
}

func (tx *Tx) delete(collection, key string) {
	if bucket := tx.bolt.Bucket([]byte(collection)); bucket != nil {
		tx.check(bucket.Delete([]byte(key)))
	}
}

// Collection is a set of records ordered by key.
type Collection[T any] string

// Get returns nil if there is no such record.
func (c Collection[T]) Get(tx *Tx, key string) *T {
	return c.decode(tx, tx.get(string(c), key))
}

func (c Collection[T]) decode(tx *Tx, value []byte) *T {
	record := new(T)
	if value == nil || !tx.check(json.Unmarshal(value, record)) {
		return nil
	}
	return record
}

// Put creates or replaces a record.
func (c Collection[T]) Put(tx *Tx, key string, record *T) {
	if value, err := json.Marshal(record); tx.check(err) {
		tx.put(string(c), key, value)
	}
}

// Delete removes a record, if it exists.
func (c Collection[T]) Delete(tx *Tx, key string) { tx.delete(string(c), key) }

// Scan yields the records whose key is prefix plus something that sorts above after.
// The loop's body may change the collection.
func (c Collection[T]) Scan(tx *Tx, prefix, after string) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		bucket := tx.bolt.Bucket([]byte(c))
		if bucket == nil {
			return
		}
		for last := prefix + after; ; {
			key, value := bucket.Cursor().Seek([]byte(last + "\x00"))
			if key == nil || !bytes.HasPrefix(key, []byte(prefix)) {
				return
			}
			last = string(key)
			if record := c.decode(tx, value); record == nil || !yield(record) {
				return
			}
		}
	}
}

// Page takes up to size records, and reports whether more follow.
func Page[T any](records iter.Seq[T], size int) (page []T, more bool) {
	page = []T{}
	for record := range records {
		if len(page) == size {
			return page, true
		}
		page = append(page, record)
	}
	return page, false
}

// Any reports whether there is at least one record.
func Any[T any](records iter.Seq[T]) bool {
	_, found := Page(records, 0)
	return found
}
