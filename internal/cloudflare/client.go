// Package cloudflare manages buckets, catalogs, tokens and maintenance through Cloudflare's API.
package cloudflare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cloudflare/cloudflare-go/v7/accounts"
	basin "github.com/cloudflare/cloudflare-go/v7/basin_catalog"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/r2"

	"terraform-provider-lakehouse/internal/transport"
)

// DefaultBaseURL is Cloudflare's API.
const DefaultBaseURL = "https://api.cloudflare.com/client/v4"

const (
	// bucketLag outlasts the moment in which a new bucket or catalog is still "not found".
	bucketLag = 5 * time.Second
	// tokenLag outlasts the minute that a new token's permissions may take to spread.
	tokenLag = 90 * time.Second
	// longestPollStep caps the back-off between two polls.
	longestPollStep = 5
)

// Options configures a Client.
type Options struct {
	BaseURL, AccountID, Token string
	// Transport must come from transport.New.
	Transport http.RoundTripper
}

// Client calls Cloudflare for one account.
type Client struct {
	accountID string
	// in lends its AccountID to every call: only the SDK's huge root package can name that field's type.
	in       r2.BucketGetParams
	buckets  *r2.BucketService
	catalogs *basin.BasinCatalogService
	tokens   *accounts.TokenService

	mu sync.Mutex
	// tokenTurns has a lock for each token name that this client has created.
	tokenTurns map[string]*sync.Mutex
}

// New returns a client. It makes no request and reads no environment variable.
func New(options Options) *Client {
	shared := []option.RequestOption{
		option.WithBaseURL(options.BaseURL),
		option.WithAPIToken(options.Token),
		option.WithHTTPClient(&http.Client{Transport: options.Transport}),
		option.WithMaxRetries(0),
		option.WithMiddleware(exchange),
	}
	client := &Client{
		accountID: options.AccountID,
		buckets:   r2.NewBucketService(append(slices.Clip(shared), option.WithHeader("cf-r2-jurisdiction", "default"))...),
		catalogs:  basin.NewBasinCatalogService(shared...),
		tokens:    accounts.NewTokenService(shared...),

		tokenTurns: map[string]*sync.Mutex{},
	}
	client.in.AccountID.Value = options.AccountID
	return client
}

// AccountID is the account that the client acts on.
func (c *Client) AccountID() string { return c.accountID }

type onceKey struct{}

// sendOnce marks a create, which unlike every other call here is not harmless to repeat.
// The function tells whether it went out again all the same, after a 429.
func sendOnce(ctx context.Context) (context.Context, func() bool) {
	return transport.Watch(context.WithValue(ctx, onceKey{}, true))
}

// exchange turns every reply but a clear success into an *Error, which the SDK does
// not do for a 200. The transport repeats what failed outright; this repeats the rest.
func exchange(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	ctx := req.Context()
	repeatable := ctx.Value(onceKey{}) == nil
	if repeatable {
		req = req.WithContext(transport.Repeatable(ctx))
	}
	for attempt := 0; ; attempt++ {
		resp, err := next(req)
		if err != nil {
			return nil, err
		}
		failure := failureIn(req, resp)
		if failure == nil {
			return resp, nil
		}
		if !repeatable || failure.Status >= http.StatusBadRequest || attempt+1 == transport.MaxAttempts {
			return nil, failure
		}
		if err := transport.Backoff(ctx, attempt, failure.Error()); err != nil {
			return nil, err
		}
		if req.GetBody != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// reply receives a result in our own types: the SDK's turn what is missing or malformed into zero values.
type reply[T any] struct {
	Result *T `json:"result"`
	Page   struct {
		Cursor string `json:"cursor"`
	} `json:"result_info"`
}

func (r *reply[T]) into() option.RequestOption { return option.WithResponseBodyInto(r) }

// take returns the result of the call that ended with err. The codes are those that mean "not found" for it.
func (r *reply[T]) take(err error, notFound ...int) (T, error) {
	var zero T
	if err != nil {
		return zero, markNotFound(err, notFound...)
	}
	if r.Result == nil {
		return zero, errors.New("the reply from Cloudflare reports success but holds no result")
	}
	return *r.Result, nil
}

func jsonBody[T any](body T) option.RequestOption {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err) // Every body is a struct of strings, numbers and valid JSON.
	}
	return option.WithRequestBody("application/json", encoded)
}

// await calls try until it ends in anything but a pending error, or patience runs out.
func await(ctx context.Context, patience time.Duration, reason string, pending func(error) bool, try func() error) error {
	started := time.Now()
	for attempt := 0; ; attempt++ {
		err := try()
		if err == nil || !pending(err) || time.Since(started) > patience {
			return err
		}
		if interrupted := transport.Backoff(ctx, min(attempt, longestPollStep), reason); interrupted != nil {
			return fmt.Errorf("%w; %w", err, interrupted)
		}
	}
}

// Warehouse is the Iceberg name of a bucket's catalog.
func Warehouse(accountID, bucket string) string { return accountID + "_" + bucket }

// SplitWarehouse is the inverse of Warehouse.
func SplitWarehouse(warehouse string) (accountID, bucket string, ok bool) {
	accountID, bucket, ok = strings.Cut(warehouse, "_")
	return accountID, bucket, ok && accountID != "" && BucketName.MatchString(bucket)
}
