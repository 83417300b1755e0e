package catalog

import (
	"context"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxSharedBytes bounds the replies whose parsed tables are kept.
const maxSharedBytes = 24 << 20

// sharedLoads lets reads share a table load where that cannot hide a write. During a plan nothing
// writes, so any load will do. During an apply any other resource may have written, through any
// provider, so a read takes only a load that began after it asked.
type sharedLoads struct {
	mu                sync.Mutex
	planning, written bool
	entries           *simplelru.LRU[string, *sharedLoad]
	bytes             int
}

type sharedLoad struct {
	mu      sync.Mutex
	table   *Table
	started time.Time
	// size is guarded by sharedLoads.mu.
	size int
}

func newSharedLoads() *sharedLoads {
	s := &sharedLoads{}
	s.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, evicted *sharedLoad) { s.bytes -= evicted.size })
	return s
}

func (s *sharedLoads) stopSharing() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = true
}

// Table returns metadata that is no older than any write that Terraform ordered before the call.
func (c *Client) Table(ctx context.Context, id Ident) (*Table, error) {
	s, asked := c.pool.loads, time.Now()
	key := c.warehouse + "\x00" + strings.Join(id.Parts(), "\x00")
	s.mu.Lock()
	entry, ok := s.entries.Get(key)
	if !ok {
		entry = &sharedLoad{}
		s.entries.Add(key, entry)
	}
	anyLoad := s.planning && !s.written
	s.mu.Unlock()

	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.table != nil && (anyLoad || entry.started.After(asked)) {
		return entry.table, nil
	}
	started := time.Now()
	loaded, err := c.LoadTable(ctx, id)
	if err != nil {
		return nil, err
	}
	entry.table, entry.started = loaded, started
	s.account(key, entry, loaded.reply.size)
	return loaded, nil
}

// RefreshTable is Table for a resource's refresh, which Terraform does only while it plans.
func (c *Client) RefreshTable(ctx context.Context, id Ident) (*Table, error) {
	s := c.pool.loads
	s.mu.Lock()
	s.planning = true
	s.mu.Unlock()
	loaded, err := c.Table(ctx, id)
	if err == nil {
		c.refreshed.Store(loaded.Metadata.TableUUID().String(), id)
	}
	return loaded, err
}

// RefreshedAs gives the name under which the table with that UUID has been refreshed, if it has.
func (c *Client) RefreshedAs(uuid string) (Ident, bool) {
	stored, _ := c.refreshed.Load(uuid)
	id, ok := stored.(Ident)
	return id, ok
}

func (s *sharedLoads) account(key string, entry *sharedLoad, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held, _ := s.entries.Peek(key); held != entry {
		return
	}
	s.bytes += size - entry.size
	entry.size = size
	for s.bytes > maxSharedBytes && s.entries.Len() > 1 {
		s.entries.RemoveOldest()
	}
}
