package inspect

import (
	"context"
	"math"
	"runtime"
	"sync"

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
	cacheBytes = 24 << 20
	// aheadBytes may be on their way or waiting for a decoder, which hides storage's latency and bounds memory.
	aheadBytes  = 16 << 20
	maxDecoders = 8
	maxFetches  = 64
)

// Cache is what all reads in one process share: recently fetched manifests and manifest lists, which never change,
// and the limits on memory and cores.
type Cache struct {
	mu      sync.Mutex
	files   *simplelru.LRU[string, []byte]
	size    int
	fetches singleflight.Group

	ahead    *semaphore.Weighted
	decoders chan *avro.Reader
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	decoders := min(max(runtime.GOMAXPROCS(0), 2), maxDecoders)
	c := &Cache{ahead: semaphore.NewWeighted(aheadBytes), decoders: make(chan *avro.Reader, decoders)}
	c.files, _ = simplelru.NewLRU(math.MaxInt, func(_ string, data []byte) { c.size -= len(data) }) // fails only for a size below 1
	for range decoders {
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

func (c *Cache) fetch(ctx context.Context, key string, read func(context.Context) ([]byte, error)) ([]byte, error) {
	result := c.fetches.DoChan(key, func() (any, error) {
		c.mu.Lock()
		data, ok := c.files.Get(key)
		c.mu.Unlock()
		if ok {
			return data, nil
		}
		// Others may be waiting for this fetch, so it outlives the read that started it.
		data, err := read(context.WithoutCancel(ctx))
		if err == nil {
			c.add(key, data)
		}
		return data, err
	})
	select {
	case r := <-result:
		data, _ := r.Val.([]byte)
		return data, r.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Cache) add(key string, data []byte) {
	if len(data) > cacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Add(key, data)
	for c.size += len(data); c.size > cacheBytes; {
		c.files.RemoveOldest()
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
