package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
)

// Table is a table as one reply gave it. It is shared, and must not be changed.
type Table struct {
	Ident            Ident
	Metadata         table.Metadata
	MetadataLocation string

	client *Client
	reply  tableReply
}

// Warehouse names the table's catalog.
func (t *Table) Warehouse() string { return t.client.warehouse }

// LoadTable asks the catalog.
func (c *Client) LoadTable(ctx context.Context, id Ident) (*Table, error) {
	return c.fetch(ctx, id, func(ctx context.Context) (*table.Table, error) { return c.rest.LoadTable(ctx, id.Parts()) })
}

// LoadOwnTable is LoadTable, but fails with ErrReplaced if the table has another UUID.
func (c *Client) LoadOwnTable(ctx context.Context, id Ident, uuid string) (*Table, error) {
	loaded, err := c.LoadTable(ctx, id)
	if err != nil {
		return nil, err
	}
	return loaded, loaded.CheckUUID(uuid)
}

// CheckUUID fails with ErrReplaced if the table has another UUID.
func (t *Table) CheckUUID(uuid string) error {
	return checkUUID(t.Ident, t.Metadata.TableUUID().String(), uuid)
}

func (c *Client) fetch(ctx context.Context, id Ident, send func(context.Context) (*table.Table, error)) (*Table, error) {
	if err := id.check(); err != nil {
		return nil, err
	}
	t := &Table{Ident: id, client: c}
	if _, err := send(withReplyHook(ctx, t.take)); !errors.Is(err, errReplyTaken) {
		return nil, explain(cmp.Or(err, errors.New("the catalog's reply holds no table")))
	}
	return t, nil
}

// NewTable is what a table is created with.
type NewTable struct {
	Schema     *iceberg.Schema
	Spec       *iceberg.PartitionSpec
	Order      table.SortOrder
	Location   string
	Properties map[string]string
}

// CreateTable fails with ErrExists rather than adopt one.
func (c *Client) CreateTable(ctx context.Context, id Ident, t NewTable) (*Table, error) {
	if taken, err := c.tableExists(ctx, id); err != nil || taken {
		return nil, errorIfTaken(err)
	}
	var created *Table
	err := c.write(ctx, func(ctx context.Context) (err error) {
		created, err = c.fetch(ctx, id, func(ctx context.Context) (*table.Table, error) {
			return c.rest.CreateTable(ctx, id.Parts(), t.Schema, icebergcatalog.WithPartitionSpec(t.Spec), icebergcatalog.WithSortOrder(t.Order),
				icebergcatalog.WithLocation(t.Location), icebergcatalog.WithProperties(t.Properties))
		})
		return err
	}, func(ctx context.Context) (bool, error) {
		loaded, err := c.LoadTable(ctx, id)
		if gone, err := absent(err); gone || err != nil {
			return false, err
		}
		// One that has data, or other columns, is somebody else's.
		created = loaded
		sameName := func(a, b iceberg.NestedField) bool { return a.Name == b.Name }
		return loaded.Metadata.CurrentSnapshot() == nil && slices.EqualFunc(loaded.Metadata.CurrentSchema().Fields(), t.Schema.Fields(), sameName), nil
	})
	if err != nil {
		return nil, c.blameNamespace(ctx, id.Namespace, err)
	}
	c.names.add(id)
	return created, nil
}

// knownNames holds the tables that may exist in the namespaces that were listed.
type knownNames struct {
	mu     sync.Mutex
	listed map[string]bool
	tables map[string]bool
}

func (n *knownNames) add(id Ident) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.addLocked(id)
}

func (n *knownNames) addLocked(id Ident) {
	if n.tables == nil {
		n.tables = map[string]bool{}
	}
	n.tables[strings.ToLower(id.String())] = true
}

// tableExists looks before a create, because some catalogs answer 200 for a taken name, and because a lost
// reply would leave no way to tell whose table it is. One listing serves all the creates in a namespace.
func (c *Client) tableExists(ctx context.Context, id Ident) (bool, error) {
	if err := id.check(); err != nil {
		return false, err
	}
	if listed, err := c.mayExist(ctx, id); err != nil || !listed {
		return false, err
	}
	_, err := c.LoadTable(ctx, id)
	gone, err := absent(err)
	return err == nil && !gone, err
}

func (c *Client) mayExist(ctx context.Context, id Ident) (bool, error) {
	n := &c.names
	n.mu.Lock()
	defer n.mu.Unlock()
	if namespace := strings.Join(id.Namespace, "/"); !n.listed[namespace] {
		tables, err := c.Tables(ctx, id.Namespace)
		if err != nil {
			return false, err
		}
		for _, listed := range tables {
			n.addLocked(listed)
		}
		if n.listed == nil {
			n.listed = map[string]bool{}
		}
		n.listed[namespace] = true
	}
	return n.tables[strings.ToLower(id.String())], nil
}

// RenameTable moves the table with that UUID, and succeeds if it has moved already.
func (c *Client) RenameTable(ctx context.Context, from, to Ident, uuid string) error {
	c.names.add(to)
	return c.rename(ctx, from, to, func(ctx context.Context) error {
		_, err := c.fetch(ctx, to, func(ctx context.Context) (*table.Table, error) {
			return c.rest.RenameTable(ctx, from.Parts(), to.Parts())
		})
		return err
	}, func(ctx context.Context, id Ident) error {
		_, err := c.LoadOwnTable(ctx, id, uuid)
		return err
	})
}

// DropTable drops the table with that UUID. It fails with ErrReplaced if another has its name.
func (c *Client) DropTable(ctx context.Context, id Ident, uuid string, purge bool) error {
	load := func(ctx context.Context) error {
		_, err := c.LoadOwnTable(ctx, id, uuid)
		return err
	}
	if gone, err := absent(load(ctx)); gone || err != nil {
		return err
	}
	// Both calls state purgeRequested, which some catalogs default to true.
	send := c.rest.DropTable
	if purge {
		send = c.rest.PurgeTable
	}
	return c.drop(ctx, func(ctx context.Context) error { return send(ctx, id.Parts()) }, load)
}

// Commit is one atomic change to a table.
type Commit struct {
	Requirements []table.Requirement
	Updates      []table.Update
}

// ErrNotApplied reports a catalog that accepted a commit and did not carry all of it out.
var ErrNotApplied = errors.New("the catalog accepted the commit, but the table does not show all of it")

// ChangeTable commits what next asks of the table, until it asks for nothing more. After a conflict
// or a lost reply the table is loaded again, so next must notice a change that has already been made.
func (c *Client) ChangeTable(ctx context.Context, current *Table, next func(*Table) (Commit, error)) (*Table, error) {
	id, uuid := current.Ident, current.Metadata.TableUUID()
	return converge(ctx, c, current, func(t *Table) (func() (*Table, error), error) {
		commit, err := next(t)
		if err != nil || len(commit.Updates) == 0 {
			return nil, err
		}
		return func() (*Table, error) {
			committed := &Table{Ident: id, client: c}
			requirements := append([]table.Requirement{table.AssertTableUUID(uuid)}, commit.Requirements...)
			committed.Metadata, committed.MetadataLocation, err = c.rest.CommitTable(withReplyHook(ctx, committed.reply.read), id.Parts(), requirements, commit.Updates)
			committed.reply.vended = t.reply.vended
			return committed, err
		}, nil
	}, func(ctx context.Context) (*Table, error) { return c.LoadOwnTable(ctx, id, uuid.String()) })
}
