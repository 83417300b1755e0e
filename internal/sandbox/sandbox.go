// Package sandbox is a local stand-in for Cloudflare: its API, each bucket's
// Iceberg REST catalog, and S3, on one loopback port.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"terraform-provider-lakehouse/internal/sandbox/controlplane"
	"terraform-provider-lakehouse/internal/sandbox/limit"
	"terraform-provider-lakehouse/internal/sandbox/restcatalog"
	"terraform-provider-lakehouse/internal/sandbox/s3api"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

// AccountID names the sandbox's only account.
const AccountID = store.AccountID

// S3 has the root, and no bucket's name can start with an underscore.
const (
	apiPath     = "/_api/client/v4"
	catalogPath = "/_catalog"
)

// Options are fixed for a sandbox's life.
type Options struct {
	// Addr is a loopback address. The default is any free port of 127.0.0.1.
	Addr string
	// Dir holds everything, and can be opened again.
	Dir string
	// WriteLimits turns on R2's limits on catalog writes in a minute.
	WriteLimits bool
	// APILimit turns on the limit of 1,200 API requests in five minutes.
	APILimit bool
	// ClockSpeed divides the limits' periods and their Retry-After: at 60, a minute passes in a second.
	ClockSpeed float64
	// KeepRequests turns on the log that Requests reads.
	KeepRequests bool
}

// Sandbox is a running sandbox.
type Sandbox struct {
	// APIURL, CatalogURL and S3URL are the three services' base URLs.
	APIURL, CatalogURL, S3URL string
	// Token may do everything in the account.
	Token string

	store    *store.Store
	server   *http.Server
	handlers map[Service]http.Handler
	stop     context.CancelFunc
	workers  sync.WaitGroup
	// handling is held for reading by each request that is using the store.
	handling sync.RWMutex

	mu           sync.Mutex
	keepRequests bool
	requests     []Request
	delays       map[Service]time.Duration
	tokenDelay   time.Duration
	chooseFault  func(Request) *Fault
}

// Start returns once the sandbox accepts requests.
func Start(options Options) (*Sandbox, error) {
	listener, err := listen(cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	base := "http://" + listener.Addr().String()
	s := &Sandbox{
		APIURL: base + apiPath, CatalogURL: base + catalogPath, S3URL: base,
		keepRequests: options.KeepRequests, delays: map[Service]time.Duration{},
	}
	if s.store, err = store.Open(options.Dir); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if err := s.store.Update(func(tx *store.Tx) error { s.Token = tx.OwnerToken(); return nil }); err != nil {
		return nil, errors.Join(err, listener.Close(), s.store.Close())
	}

	minute := time.Duration(float64(time.Minute) / cmp.Or(options.ClockSpeed, 1))
	api := &controlplane.API{Store: s.store, CatalogBaseURL: s.CatalogURL, TokenDelay: s.currentTokenDelay}
	if options.APILimit {
		api.Limiter = limit.NewLockout(5 * minute)
	}
	var writes *limit.Limiter
	if options.WriteLimits {
		writes = limit.New(minute)
	}
	catalog := restcatalog.New(s.store, s.S3URL, writes)
	s.handlers = map[Service]http.Handler{API: api.Handler(), Catalog: catalog, S3: s3api.Handler(s.store)}

	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.server = &http.Server{
		Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	s.workers.Go(func() { _ = s.server.Serve(listener) }) // Returns when closed.
	s.workers.Go(func() { purgeEverySecond(ctx, catalog) })
	return s, nil
}

func listen(addr string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if err != nil || !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("%q is not a loopback address with a port, such as 127.0.0.1:8787; the sandbox serves this machine only", addr)
	}
	return new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
}

func purgeEverySecond(ctx context.Context, catalog *restcatalog.Server) {
	for pause(ctx, time.Second) {
		if err := catalog.Purge(); err != nil {
			slog.ErrorContext(ctx, "purging dropped tables", "error", err)
		}
	}
}

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Close cuts all connections, lets running transactions finish, and releases the directory.
func (s *Sandbox) Close() error {
	s.stop()
	err := s.server.Close()
	s.workers.Wait()
	s.handling.Lock()
	defer s.handling.Unlock()
	return errors.Join(err, s.store.Close())
}

// Env is the KEY=VALUE settings that point the provider at the sandbox.
func (s *Sandbox) Env() []string {
	return []string{
		"CLOUDFLARE_ACCOUNT_ID=" + AccountID,
		"CLOUDFLARE_API_TOKEN=" + s.Token,
		"CLOUDFLARE_BASE_URL=" + s.APIURL,
		"LAKEHOUSE_CATALOG_BASE_URL=" + s.CatalogURL,
		"LAKEHOUSE_S3_ENDPOINT=" + s.S3URL,
	}
}

// CatalogURI is the address of a bucket's Iceberg REST catalog.
func (s *Sandbox) CatalogURI(bucket string) string {
	return s.CatalogURL + "/" + AccountID + "/" + bucket
}

// NewToken makes a token with account-wide permissions, as the dashboard would, and returns its value.
func (s *Sandbox) NewToken(permissions ...store.Permission) (value string, err error) {
	err = s.store.Update(func(tx *store.Tx) error { value = tx.DashboardToken(permissions); return nil })
	return value, err
}

// VendedKeys are the S3 keys that the catalog vends to the holder of a token.
func (s *Sandbox) VendedKeys(token string) (id, secret string, err error) {
	err = s.store.View(func(tx *store.Tx) error {
		found := tx.TokenByValue(token)
		if found == nil {
			return errors.New("no such token")
		}
		id, secret = found.VendedKeys()
		return nil
	})
	return id, secret, err
}

// PutObject stores an object without a request.
func (s *Sandbox) PutObject(bucket, key string, content []byte) error {
	return s.store.Update(func(tx *store.Tx) error {
		if store.Buckets.Get(tx, bucket) == nil {
			return fmt.Errorf("no bucket %q", bucket)
		}
		tx.PutObject(bucket, key, bytes.NewReader(content))
		return nil
	})
}

// GetObject reads an object without a request.
func (s *Sandbox) GetObject(bucket, key string) ([]byte, error) {
	var content []byte
	err := s.store.View(func(tx *store.Tx) (err error) {
		content, err = tx.ReadObject(bucket, key)
		return err
	})
	return content, err
}

// DeleteObject deletes an object without a request.
func (s *Sandbox) DeleteObject(bucket, key string) error {
	return s.store.Update(func(tx *store.Tx) error { tx.DeleteObject(bucket, key); return nil })
}

// Objects lists the keys under a prefix without a request.
func (s *Sandbox) Objects(bucket, prefix string) (keys []string, err error) {
	err = s.store.View(func(tx *store.Tx) error {
		for object := range tx.Objects(bucket, prefix, "") {
			keys = append(keys, object.Key)
		}
		return nil
	})
	return keys, err
}
