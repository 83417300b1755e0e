package catalog

import (
	"context"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/view"
)

// LoadView asks the catalog.
func (c *Client) LoadView(ctx context.Context, id Ident) (view.Metadata, error) {
	if err := id.check(); err != nil {
		return nil, err
	}
	return viewMetadata(c.rest.LoadView(ctx, id.Parts()))
}

// LoadOwnView is LoadView, but fails with ErrReplaced if the view has another UUID.
func (c *Client) LoadOwnView(ctx context.Context, id Ident, uuid string) (view.Metadata, error) {
	loaded, err := c.LoadView(ctx, id)
	if err != nil {
		return nil, err
	}
	return loaded, checkUUID(id, loaded.ViewUUID().String(), uuid)
}

func viewMetadata(v *view.View, err error) (view.Metadata, error) {
	if err != nil {
		return nil, explain(err)
	}
	return v.Metadata(), nil
}

// CreateView fails with ErrExists rather than adopt one.
func (c *Client) CreateView(ctx context.Context, id Ident, version *view.Version, schema *iceberg.Schema, properties map[string]string) (view.Metadata, error) {
	var created view.Metadata
	exists := func(ctx context.Context) (found bool, err error) {
		created, err = c.LoadView(ctx, id)
		gone, err := absent(err)
		return err == nil && !gone, err
	}
	if taken, err := exists(ctx); err != nil || taken {
		return nil, errorIfTaken(err)
	}
	err := c.write(ctx, func(ctx context.Context) (err error) {
		created, err = viewMetadata(c.rest.CreateView(ctx, id.Parts(), version, schema, icebergcatalog.WithViewProperties(nonNil(properties))))
		return err
	}, exists)
	return created, c.blameNamespace(ctx, id.Namespace, err)
}

// ChangeView is ChangeTable for the view with that UUID.
func (c *Client) ChangeView(ctx context.Context, id Ident, uuid string, next func(view.Metadata) ([]view.Update, error)) (view.Metadata, error) {
	load := func(ctx context.Context) (view.Metadata, error) { return c.LoadOwnView(ctx, id, uuid) }
	current, err := load(ctx)
	if err != nil {
		return nil, err
	}
	return converge(ctx, c, current, func(v view.Metadata) (func() (view.Metadata, error), error) {
		updates, err := next(v)
		if err != nil || len(updates) == 0 {
			return nil, err
		}
		return func() (view.Metadata, error) {
			return viewMetadata(c.rest.UpdateView(ctx, id.Parts(), []view.Requirement{view.AssertViewUUID(v.ViewUUID())}, updates))
		}, nil
	}, load)
}

// RenameView moves the view with that UUID, and succeeds if it has moved already.
func (c *Client) RenameView(ctx context.Context, from, to Ident, uuid string) error {
	return c.rename(ctx, from, to, func(ctx context.Context) error {
		_, err := c.rest.RenameView(ctx, from.Parts(), to.Parts())
		return err
	}, func(ctx context.Context, id Ident) error {
		_, err := c.LoadOwnView(ctx, id, uuid)
		return err
	})
}

// DropView drops the view with that UUID. It fails with ErrReplaced if another has its name.
func (c *Client) DropView(ctx context.Context, id Ident, uuid string) error {
	load := func(ctx context.Context) error {
		_, err := c.LoadOwnView(ctx, id, uuid)
		return err
	}
	if gone, err := absent(load(ctx)); gone || err != nil {
		return err
	}
	return c.drop(ctx, func(ctx context.Context) error { return c.rest.DropView(ctx, id.Parts()) }, load)
}
