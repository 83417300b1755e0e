package catalog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform-provider-lakehouse/internal/transport"
)

// pageSize is the most that R2 gives.
const pageSize = 1000

// Namespace returns a namespace's properties.
func (c *Client) Namespace(ctx context.Context, namespace []string) (map[string]string, error) {
	if err := CheckNamespace(namespace); err != nil {
		return nil, err
	}
	properties, err := c.rest.LoadNamespaceProperties(ctx, namespace)
	return properties, explain(err)
}

// CreateNamespace fails with ErrExists rather than adopt one.
func (c *Client) CreateNamespace(ctx context.Context, namespace []string, properties map[string]string) error {
	exists := func(ctx context.Context) (bool, error) {
		_, err := c.Namespace(ctx, namespace)
		gone, err := absent(err)
		return err == nil && !gone, err
	}
	if taken, err := exists(ctx); err != nil || taken {
		return errorIfTaken(err)
	}
	err := c.write(ctx, func(ctx context.Context) error { return c.rest.CreateNamespace(ctx, namespace, nonNil(properties)) }, exists)
	if len(namespace) > 1 {
		return c.blameNamespace(ctx, namespace[:len(namespace)-1], err)
	}
	return err
}

func errorIfTaken(err error) error {
	if err == nil {
		return ErrExists
	}
	return err
}

// nonNil keeps iceberg-go from sending null for an object.
func nonNil(properties map[string]string) map[string]string {
	copied := map[string]string{}
	maps.Copy(copied, properties)
	return copied
}

// UpdateNamespace sends what change makes of the live properties, if anything.
func (c *Client) UpdateNamespace(ctx context.Context, namespace []string, change func(live map[string]string) (set map[string]string, remove []string)) error {
	live, err := c.Namespace(ctx, namespace)
	if err != nil {
		return err
	}
	if set, remove := change(live); len(set)+len(remove) > 0 {
		_, err = c.rest.UpdateNamespaceProperties(transport.Repeatable(ctx), namespace, remove, set)
	}
	return explain(err)
}

// DropNamespace succeeds if the namespace is already gone.
func (c *Client) DropNamespace(ctx context.Context, namespace []string) error {
	if err := CheckNamespace(namespace); err != nil {
		return err
	}
	return c.drop(ctx, func(ctx context.Context) error { return c.rest.DropNamespace(ctx, namespace) }, func(ctx context.Context) error {
		_, err := c.Namespace(ctx, namespace)
		return err
	})
}

// MissingNamespaceError reports that a request failed because a namespace does not exist.
type MissingNamespaceError struct{ Namespace []string }

func (e *MissingNamespaceError) Error() string {
	return fmt.Sprintf("the namespace %s does not exist", strings.Join(e.Namespace, "."))
}

// Unwrap makes it an ErrNotFound.
func (e *MissingNamespaceError) Unwrap() error { return ErrNotFound }

// blameNamespace looks behind a refusal: for a missing namespace R2 answers 403, and SeaweedFS 500.
func (c *Client) blameNamespace(ctx context.Context, namespace []string, err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status != http.StatusUnauthorized && len(namespace) > 0 {
		if _, lookErr := c.Namespace(ctx, namespace); errors.Is(lookErr, ErrNotFound) {
			return &MissingNamespaceError{namespace}
		}
	}
	return err
}

// Namespaces lists the direct children of parent, or the top level if it is empty, sorted.
func (c *Client) Namespaces(ctx context.Context, parent []string) ([][]string, error) {
	if err := c.require("GET /v1/{prefix}/namespaces"); err != nil {
		return nil, err
	}
	listed, err := c.rest.ListNamespaces(c.rest.SetPageSize(ctx, pageSize), parent)
	if err != nil {
		return nil, c.blameNamespace(ctx, parent, explain(err))
	}
	var children [][]string
	for _, namespace := range listed {
		// Some catalogs ignore the parent and list every level.
		if len(namespace) > len(parent) && slices.EqualFunc(namespace[:len(parent)], parent, strings.EqualFold) {
			children = append(children, namespace[:len(parent)+1])
		}
	}
	slices.SortFunc(children, slices.Compare)
	return slices.CompactFunc(children, slices.Equal), nil
}

// Descendants lists the namespaces at every depth below parent, each before its children. It does not look inside one that CheckNamespace refuses.
func (c *Client) Descendants(ctx context.Context, parent []string) ([][]string, error) {
	var all [][]string
	level, err := c.Namespaces(ctx, parent)
	for ; len(level) > 0; level, err = ListEach(ctx, level, c.Namespaces) {
		all = append(all, level...)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, slices.Compare)
	return all, nil
}

// Tables lists a namespace's tables, sorted.
func (c *Client) Tables(ctx context.Context, namespace []string) ([]Ident, error) {
	return c.list(ctx, namespace, "GET /v1/{prefix}/namespaces/{namespace}/tables", c.rest.ListTables)
}

// Views lists a namespace's views, sorted.
func (c *Client) Views(ctx context.Context, namespace []string) ([]Ident, error) {
	return c.list(ctx, namespace, "GET /v1/{prefix}/namespaces/{namespace}/views", c.rest.ListViews)
}

func (c *Client) list(ctx context.Context, namespace []string, endpoint string,
	pages func(context.Context, table.Identifier) iter.Seq2[table.Identifier, error],
) ([]Ident, error) {
	if err := errors.Join(CheckNamespace(namespace), c.require(endpoint)); err != nil {
		return nil, err
	}
	var idents []Ident
	for parts, err := range pages(c.rest.SetPageSize(ctx, pageSize), namespace) {
		if err != nil {
			return nil, c.blameNamespace(ctx, namespace, explain(err))
		}
		idents = append(idents, Ident{Namespace: namespace, Name: parts[len(parts)-1]})
	}
	slices.SortFunc(idents, func(a, b Ident) int { return strings.Compare(a.Name, b.Name) })
	return idents, nil
}
