package inspect

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"terraform-provider-lakehouse/internal/inspect/avro"
)

// Storage reaches the files of one table.
type Storage interface {
	// Read returns a whole file, or an error if it is larger than maxBytes.
	Read(ctx context.Context, location string, maxBytes int64) ([]byte, error)
	// List calls found, until it returns false, with each location that starts with prefix and sorts above after, which may be empty.
	List(ctx context.Context, prefix, after string, found func(location string) bool) error
}

const (
	fileCacheBytes   = 10 << 20
	digestCacheBytes = 20 << 20
	// aheadBytes may be on their way or waiting for a decoder, which hides storage's latency and bounds memory.
	aheadBytes  = 12 << 20
	maxDecoders = 8
	maxFetches  = 64
	// collectEveryBytes caps the garbage that fetched files leave, which the collector alone would let grow as large as all that is live.
	collectEveryBytes = 12 << 20
)

// Cache is what all reads in one process share: what was last read of manifests and manifest lists, which never change,
// and the limits on memory and cores.
type Cache struct {
	files, digests *recent
	ahead          *semaphore.Weighted
	decoders       chan *avro.Reader
	fetchedBytes   atomic.Int64
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	c := &Cache{
		files: newRecent(fileCacheBytes), digests: newRecent(digestCacheBytes), ahead: semaphore.NewWeighted(aheadBytes),
		decoders: make(chan *avro.Reader, min(runtime.GOMAXPROCS(0), maxDecoders)),
	}
	for range cap(c.decoders) {
		c.decoders <- new(avro.Reader)
	}
	return c
}

// reserve waits until there is room for a file of about that size.
func (c *Cache) reserve(ctx context.Context, size int64) (release func(), err error) {
	share := int64(aheadBytes)
	if size < aheadBytes {
		// Manifests of the usual 8 MB get a discount, or they could not keep every decoder busy.
		share = min(max(size, aheadBytes/maxFetches), aheadBytes/int64(cap(c.decoders)+2))
	}
	return func() { c.ahead.Release(share) }, c.ahead.Acquire(ctx, share)
}

func (c *Cache) noteFetched(size int64) {
	if total := c.fetchedBytes.Add(size); total/collectEveryBytes != (total-size)/collectEveryBytes {
		runtime.GC()
	}
}

func (c *Cache) decode(ctx context.Context, data []byte, read func(*avro.File) error) error {
	select {
	case reader := <-c.decoders:
		defer func() { c.decoders <- reader }()
		file, err := reader.Open(data)
		if err != nil {
			return err
		}
		return read(file)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// recent keeps the values that were used last, up to a total size.
type recent struct {
	mu         sync.Mutex
	values     *simplelru.LRU[string, []byte]
	size, room int
	making     singleflight.Group
}

func newRecent(room int) *recent {
	r := &recent{room: room}
	r.values, _ = simplelru.NewLRU(math.MaxInt, func(_ string, value []byte) { r.size -= len(value) }) // fails only for a size below 1
	return r
}

// get makes a value that is not kept, once for all who ask meanwhile. Nil is never kept.
func (r *recent) get(ctx context.Context, key string, create func() ([]byte, error)) ([]byte, error) {
	result := r.making.DoChan(key, func() (any, error) {
		r.mu.Lock()
		value, ok := r.values.Get(key)
		r.mu.Unlock()
		if ok {
			return value, nil
		}
		value, err := create()
		if err == nil && value != nil && len(value) <= r.room {
			r.add(key, value)
		}
		return value, err
	})
	select {
	case made := <-result:
		value, _ := made.Val.([]byte)
		return value, made.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *recent) add(key string, value []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.values.Add(key, value)
	for r.size += len(value); r.size > r.room; {
		r.values.RemoveOldest()
	}
}
