// Package session holds a configured provider's clients, and the pieces that every resource and data source shares.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/transport"
)

// DefaultCatalogBaseURL is where R2's catalogs are.
const DefaultCatalogBaseURL = "https://catalog.cloudflarestorage.com"

// Cloudflare blocks a token that makes 1,200 calls in 5 minutes. A plan and its apply are
// two processes, so the budget has room for two bursts: 2 x 140 + 3 x 300.
const (
	apiCallsPerSecond = 3
	apiBurst          = 140
)

// Settings is the provider's configuration, with the environment filled in.
type Settings struct {
	AccountID, APIToken string
	// S3Endpoint is empty unless the user gave one.
	APIBaseURL, CatalogBaseURL, S3Endpoint string
	// Rest is nil for Cloudflare.
	Rest *Rest
	// Catalog has the REST catalog's credentials, and storage access.
	Catalog        catalog.Config
	RequestTimeout time.Duration
	// Pending is set while part of the configuration is known only after apply.
	Pending bool
}

// Rest is the address of a catalog that is not Cloudflare's.
type Rest struct{ URI, Warehouse string }

// Session is one configured provider. It makes no request until it is used.
type Session struct {
	Settings
	api      http.RoundTripper
	catalogs *catalog.Pool
	client   *cloudflare.Client
	// PlansNewCatalog is set once the plan creates or replaces a lakehouse_catalog. Those are planned before what depends on them.
	PlansNewCatalog atomic.Bool
}

// New builds a session.
func New(settings Settings) *Session {
	s := &Session{Settings: settings}
	s.api = transport.New(transport.Options{Timeout: s.RequestTimeout, Limiter: rate.NewLimiter(apiCallsPerSecond, apiBurst)})
	s.client = s.cloudflareFor(s.AccountID)

	config := settings.Catalog
	config.Transport = transport.New(transport.Options{Timeout: s.RequestTimeout})
	if s.Rest == nil {
		config.Token = s.APIToken
		config.S3.Endpoint = cmp.Or(config.S3.Endpoint, s.S3Endpoint)
		config.TokenAdvice = "The token was rejected: check the provider's api_token, or CLOUDFLARE_API_TOKEN."
		config.PermissionAdvice = `The token needs the permission "Workers R2 Data Catalog Read" on this account, or "Workers R2 Data Catalog Write" to change anything.`
	} else {
		config.TokenAdvice = "The credentials are missing or were rejected: check token (or LAKEHOUSE_REST_TOKEN), oauth2, sigv4 or google in the provider's rest argument."
		config.PermissionAdvice = "The credentials in the provider's rest argument lack the privilege for this."
	}
	s.catalogs = catalog.NewPool(config)
	return s
}

func (s *Session) cloudflareFor(accountID string) *cloudflare.Client {
	return cloudflare.New(cloudflare.Options{BaseURL: s.APIBaseURL, AccountID: accountID, Token: s.APIToken, Transport: s.api})
}

var (
	// ErrPending means that nothing can be asked yet. A refresh keeps its state.
	ErrPending = errors.New("the provider's configuration has values that are known only after apply")
	// ErrCatalogDisabled means that Cloudflare says the catalog is switched off. Its tables are still there.
	ErrCatalogDisabled = errors.New("it is disabled; applying its lakehouse_catalog enables it again")
	// ErrCatalogGone means that Cloudflare says the catalog does not exist.
	ErrCatalogGone = errors.New("it does not exist; a lakehouse_catalog resource enables one on a bucket")

	errNoToken = errors.New("no Cloudflare API token is set: set the environment variable CLOUDFLARE_API_TOKEN, or api_token in the provider block")
)

// Cloudflare returns the API client, or says which setting is missing.
func (s *Session) Cloudflare() (*cloudflare.Client, error) {
	var missing []error
	if s.Pending {
		return nil, ErrPending
	}
	if s.AccountID == "" {
		missing = append(missing, errors.New("no Cloudflare account is set: set the environment variable CLOUDFLARE_ACCOUNT_ID, or account_id in the provider block"))
	}
	if s.APIToken == "" {
		missing = append(missing, errNoToken)
	}
	return s.client, errors.Join(missing...)
}

// S3URL is the S3 endpoint of an account's buckets.
func (s *Session) S3URL(accountID string) string {
	return cmp.Or(s.S3Endpoint, "https://"+accountID+".r2.cloudflarestorage.com")
}

// Address resolves a `catalog` argument, which may be empty with `rest`, without any request.
func (s *Session) Address(name string) (uri, warehouse string, err error) {
	if s.Pending {
		return "", "", ErrPending
	}
	if s.Rest != nil {
		return s.Rest.URI, cmp.Or(name, s.Rest.Warehouse), nil
	}
	account, bucket, ok := cloudflare.SplitWarehouse(name)
	if !ok {
		problem := "catalog is not set"
		if name != "" {
			problem = fmt.Sprintf("catalog %q is not an R2 warehouse name, which is <account id>_<bucket>", name)
		}
		return "", "", errors.New(problem + ". Write catalog = lakehouse_catalog.<name>.name, or set the provider's rest argument for another catalog")
	}
	return strings.TrimRight(s.CatalogBaseURL, "/") + "/" + url.PathEscape(account) + "/" + url.PathEscape(bucket), name, nil
}

// Catalog returns the client for a `catalog` argument.
func (s *Session) Catalog(ctx context.Context, name string) (*catalog.Client, error) {
	uri, warehouse, err := s.Address(name)
	if err != nil {
		return nil, err
	}
	if s.Rest == nil && s.APIToken == "" {
		return nil, errNoToken
	}
	client, err := s.catalogs.Client(ctx, uri, warehouse)
	if err == nil || s.Rest != nil || catalog.HasStatus(err, http.StatusUnauthorized) {
		return client, err
	}
	// What a disabled catalog answers is not documented, so only the control plane is believed.
	account, bucket, _ := cloudflare.SplitWarehouse(warehouse)
	switch found, lookErr := s.cloudflareFor(account).Catalog(ctx, bucket); {
	case errors.Is(lookErr, cloudflare.ErrNotFound):
		return nil, fmt.Errorf("catalog %s: %w", warehouse, ErrCatalogGone)
	case lookErr == nil && !found.Active:
		return nil, fmt.Errorf("catalog %s: %w", warehouse, ErrCatalogDisabled)
	}
	return nil, err
}

// ForgetCatalog must follow deleting or enabling a catalog.
func (s *Session) ForgetCatalog(warehouse string) { s.catalogs.Forget(warehouse) }
