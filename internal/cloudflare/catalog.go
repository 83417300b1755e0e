package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	basin "github.com/cloudflare/cloudflare-go/v7/basin_catalog"
	"github.com/cloudflare/cloudflare-go/v7/option"
)

// Catalog is a bucket's Iceberg catalog. A disabled one still exists, with all its tables.
type Catalog struct {
	Bucket        string
	Active        bool
	HasCredential bool
	Maintenance   Maintenance
}

type catalogReply struct {
	maintenanceReply
	Bucket string `json:"bucket"`
	Status string `json:"status"`
}

func (r catalogReply) catalog() Catalog {
	return Catalog{Bucket: r.Bucket, Active: r.Status == "active", HasCredential: r.CredentialStatus == "present", Maintenance: r.Config}
}

// Catalog reads a bucket's catalog.
func (c *Client) Catalog(ctx context.Context, bucket string) (Catalog, error) {
	return c.catalog(ctx, bucket)
}

func (c *Client) catalog(ctx context.Context, bucket string, options ...option.RequestOption) (Catalog, error) {
	var r reply[catalogReply]
	_, err := c.catalogs.Get(ctx, bucket, basin.BasinCatalogGetParams{AccountID: c.in.AccountID}, append(options, r.into())...)
	found, err := r.take(err, noCatalog...)
	return found.catalog(), err
}

// Catalogs lists the account's catalogs. To a token that may not read them, Cloudflare lists none.
func (c *Client) Catalogs(ctx context.Context) ([]Catalog, error) {
	var r reply[struct{ Warehouses []catalogReply }]
	_, err := c.catalogs.List(ctx, basin.BasinCatalogListParams{AccountID: c.in.AccountID}, r.into())
	listed, err := r.take(err)
	all := make([]Catalog, len(listed.Warehouses))
	for i, warehouse := range listed.Warehouses {
		all[i] = warehouse.catalog()
	}
	return all, err
}

// EnableCatalog creates a bucket's catalog or switches it back on, and returns once it reads as active.
// It fails with ErrNotFound if there is no such bucket, and with ErrMayExist if it could not learn the outcome.
func (c *Client) EnableCatalog(ctx context.Context, bucket string) error {
	err := await(ctx, bucketLag, "bucket "+bucket+" is not visible yet", isNotFound, func() error {
		_, err := c.catalogs.Enable(ctx, bucket, basin.BasinCatalogEnableParams{AccountID: c.in.AccountID})
		return markNotFound(err, noCatalog...)
	})
	if refusal(err) != nil {
		return err
	}
	if err == nil {
		lagging := func(err error) bool { return isNotFound(err) || errors.Is(err, ErrDisabled) }
		err = await(ctx, bucketLag, "the catalog of "+bucket+" is not visible yet", lagging, func() error {
			catalog, err := c.Catalog(ctx, bucket)
			if err == nil && !catalog.Active {
				return ErrDisabled
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("%w; %w", err, ErrMayExist)
	}
	return nil
}

var errUnchanged = errors.New("the catalog is unchanged after Cloudflare accepted the request")

// confirmed repeats a call whose success has no body until a read shows its effect:
// nothing else tells that success from the empty reply of a proxy.
func (c *Client) confirmed(ctx context.Context, bucket string, call func() error, done func(Catalog) bool) error {
	unchanged := func(err error) bool { return errors.Is(err, errUnchanged) }
	return await(ctx, bucketLag, "the catalog of "+bucket+" has not changed yet", unchanged, func() error {
		if err := call(); err != nil {
			return markNotFound(err, noCatalog...)
		}
		catalog, err := c.Catalog(ctx, bucket)
		if err == nil && !done(catalog) {
			return errUnchanged
		}
		return err
	})
}

// DisableCatalog stops a catalog from serving, and keeps its tables.
func (c *Client) DisableCatalog(ctx context.Context, bucket string) error {
	disable := func() error {
		return c.catalogs.Disable(ctx, bucket, basin.BasinCatalogDisableParams{AccountID: c.in.AccountID})
	}
	return c.confirmed(ctx, bucket, disable, func(catalog Catalog) bool { return !catalog.Active })
}

// DeleteCatalog deletes a catalog, with force whatever it holds, and never an object in the bucket.
// A missing one is no error.
func (c *Client) DeleteCatalog(ctx context.Context, bucket string, force bool) error {
	params := basin.BasinCatalogDeleteParams{AccountID: c.in.AccountID}
	params.Force.Value, params.Force.Present = force, force
	remove := func() error {
		send := func() error { return c.catalogs.Delete(ctx, bucket, params) }
		return IgnoreNotFound(c.confirmed(ctx, bucket, send, func(Catalog) bool { return false }))
	}
	err := remove()
	if e := refusal(err); e == nil || e.Status != http.StatusBadRequest && e.Status != http.StatusConflict {
		return err
	}
	// Cloudflare does not say whether it deletes an active catalog.
	if catalog, lookErr := c.Catalog(ctx, bucket); lookErr != nil || !catalog.Active {
		return err
	}
	if err = c.DisableCatalog(ctx, bucket); err == nil {
		err = remove()
	}
	if err != nil {
		return errors.Join(err, c.reenable(ctx, bucket))
	}
	return nil
}

// reenable undoes a disabling, unless the catalog has gone since: enabling would make a new one.
func (c *Client) reenable(ctx context.Context, bucket string) error {
	if _, err := c.Catalog(ctx, bucket); err != nil {
		return IgnoreNotFound(err)
	}
	return c.EnableCatalog(ctx, bucket)
}

// Table names a table of a catalog.
type Table struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// levelSeparator joins the levels of a namespace.
const levelSeparator = "\x1f"

// escapeNamespace is needed because the SDK puts path segments into the URL as they are.
func escapeNamespace(levels []string) string {
	return escapeSegment(strings.Join(levels, levelSeparator))
}

func escapeSegment(segment string) string {
	if strings.Trim(segment, ".") == "" {
		return strings.ReplaceAll(segment, ".", "%2E")
	}
	return url.PathEscape(segment)
}

type listing struct {
	Namespaces [][]string `json:"namespaces"`
	Tables     []Table    `json:"identifiers"`
	Next       string     `json:"next_page_token"`
}

func listAll(call func(...option.RequestOption) error) (listing, error) {
	var all listing
	for {
		var r reply[listing]
		options := []option.RequestOption{option.WithQuery("page_size", "1000"), r.into()}
		if all.Next != "" {
			options = append(options, option.WithQuery("page_token", all.Next))
		}
		page, err := r.take(call(options...), noCatalog...)
		if err != nil {
			return listing{}, err
		}
		all = listing{append(all.Namespaces, page.Namespaces...), append(all.Tables, page.Tables...), page.Next}
		if all.Next == "" {
			return all, nil
		}
	}
}

// Namespaces lists the direct children of parent, or the top level for nil. A disabled catalog gives ErrDisabled.
func (c *Client) Namespaces(ctx context.Context, bucket string, parent []string) ([][]string, error) {
	params := basin.NamespaceListParams{AccountID: c.in.AccountID}
	params.Parent.Value, params.Parent.Present = strings.Join(parent, levelSeparator), len(parent) > 0
	all, err := listAll(func(options ...option.RequestOption) error {
		_, err := c.catalogs.Namespaces.List(ctx, bucket, params, options...)
		return err
	})
	return all.Namespaces, err
}

// Tables lists the tables of every namespace, at any depth. A disabled catalog gives ErrDisabled.
func (c *Client) Tables(ctx context.Context, bucket string) ([]Table, error) {
	pending, err := c.Namespaces(ctx, bucket, nil)
	if err != nil {
		return nil, err
	}
	var tables []Table
	for ; len(pending) > 0; pending = pending[1:] {
		own, err := listAll(func(options ...option.RequestOption) error {
			params := basin.NamespaceTableListParams{AccountID: c.in.AccountID}
			_, err := c.catalogs.Namespaces.Tables.List(ctx, bucket, escapeNamespace(pending[0]), params, options...)
			return err
		})
		if err != nil {
			return nil, err
		}
		children, err := c.Namespaces(ctx, bucket, pending[0])
		if err != nil {
			return nil, err
		}
		tables, pending = append(tables, own.Tables...), append(pending, children...)
	}
	return tables, nil
}
