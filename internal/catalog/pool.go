// Package catalog talks to Iceberg REST catalogs through iceberg-go: it
// authenticates, shares loads, and finds out what became of a write whose reply was lost.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/apache/iceberg-go/catalog/rest"
	"golang.org/x/sync/singleflight"
)

// Config is what all the catalogs of one provider have in common.
type Config struct {
	// Transport must come from transport.New.
	Transport http.RoundTripper
	Prefix    string
	Headers   map[string]string
	// At most one of Token, OAuth2, SigV4 and Google is set.
	Token  string
	OAuth2 *OAuth2
	SigV4  *SigV4
	Google *Google
	// TokenAdvice and PermissionAdvice tell the user what to do about a 401 and a 403.
	TokenAdvice, PermissionAdvice string
	S3                            S3
}

// S3 is storage access for catalogs that vend none.
type S3 struct {
	Endpoint, Region                           string
	AccessKeyID, SecretAccessKey, SessionToken string
	// PathStyle is nil if the user did not say.
	PathStyle *bool
}

// Pool builds each catalog's client once, on first use.
type Pool struct {
	config      Config
	credentials *credentials
	loads       *sharedLoads
	opening     singleflight.Group
	clients     sync.Map // warehouse to *Client
}

// NewPool makes no request.
func NewPool(config Config) *Pool {
	return &Pool{config: config, credentials: newCredentials(config), loads: newSharedLoads()}
}

// Client is one catalog.
type Client struct {
	pool      *Pool
	rest      *rest.Catalog
	warehouse string
	server    serverConfig
	names     knownNames
	refreshed sync.Map // table UUID to Ident
}

// Client returns the catalog at uri. A failure is not remembered: the same apply may yet enable the catalog.
func (p *Pool) Client(ctx context.Context, uri, warehouse string) (*Client, error) {
	opened, err, _ := p.opening.Do(warehouse, func() (any, error) {
		if client, ok := p.clients.Load(warehouse); ok {
			return client, nil
		}
		client, err := p.open(ctx, uri, warehouse)
		if err == nil {
			p.clients.Store(warehouse, client)
		}
		return client, err
	})
	client, _ := opened.(*Client)
	return client, err
}

// Forget drops a catalog's client, whose prefix may not outlive deleting or enabling the catalog.
func (p *Pool) Forget(warehouse string) { p.clients.Delete(warehouse) }

func (p *Pool) open(ctx context.Context, uri, warehouse string) (*Client, error) {
	options, err := p.credentials.options(ctx)
	if err != nil {
		return nil, err
	}
	options = append(options, rest.WithWarehouseLocation(warehouse), rest.WithPrefix(p.config.Prefix),
		rest.WithCustomTransport(&replyChecker{config: &p.config, credentials: p.credentials}))

	client := &Client{pool: p, warehouse: warehouse}
	// The name stays empty because iceberg-go would write it into views as their default catalog.
	client.rest, err = rest.NewCatalog(withReplyHook(ctx, client.server.adopt), "", uri, options...)
	if err != nil {
		return nil, fmt.Errorf("opening the catalog at %s: %w", uri, explain(err))
	}
	return client, nil
}

// ErrUnsupported reports a catalog that lacks an endpoint.
var ErrUnsupported = rest.ErrEndpointNotSupported

// require guards the listings, which iceberg-go reports as empty when the endpoint is missing.
func (c *Client) require(endpoint string) error {
	if len(c.server.Endpoints) == 0 || slices.Contains(c.server.Endpoints, endpoint) {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUnsupported, endpoint)
}

// absent turns the service's own "not found" into a plain answer.
func absent(err error) (bool, error) {
	if errors.Is(err, ErrNotFound) {
		return true, nil
	}
	return false, err
}
