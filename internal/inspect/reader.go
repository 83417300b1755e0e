package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform-provider-lakehouse/internal/inspect/avro"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Reader reads the manifests and files of one snapshot.
type Reader struct {
	// Snapshot is nil for a table that has none.
	Snapshot *table.Snapshot

	meta    table.Metadata
	table   *tabledef.Table
	storage Storage
	cache   *Cache
	// schemas are where columns are looked up: the one that an engine would read the snapshot with, then all, newest first.
	schemas [][]*tabledef.Field
	// specs hold each spec's fields without its void slots.
	specs map[int][]partitionField
}

type partitionField struct {
	tabledef.PartitionField
	// position counts void slots too.
	position int
	values   valueType
	// dropped marks a field whose source is not in the current schema.
	dropped bool
}

// NewReader selects a snapshot. It touches no storage.
func NewReader(meta table.Metadata, selector Selector, storage Storage, cache *Cache) (*Reader, error) {
	snapshot, err := Select(meta, selector)
	if err != nil {
		return nil, err
	}
	r := &Reader{Snapshot: snapshot, meta: meta, table: tabledef.FromMetadata(meta), storage: storage, cache: cache, specs: map[int][]partitionField{}}
	r.schemas = [][]*tabledef.Field{r.table.Columns}
	if snapshot != nil && !selector.followsBranch(meta) {
		if schema := SchemaOf(meta, snapshot); schema != nil {
			r.schemas = slices.Insert(r.schemas, 0, tabledef.Fields(schema))
		}
	}
	for _, schema := range slices.SortedFunc(slices.Values(meta.Schemas()), func(a, b *iceberg.Schema) int { return cmp.Compare(b.ID, a.ID) }) {
		r.schemas = append(r.schemas, tabledef.Fields(schema))
	}
	for _, spec := range r.table.Specs {
		fields := []partitionField{}
		for i, field := range spec.Fields {
			if field.Transform != tabledef.Void {
				values := partitionValueType(field.Transform, r.columnByID(field.SourceID))
				fields = append(fields, partitionField{field, i, values, tabledef.FindID(r.table.Columns, field.SourceID) == nil})
			}
		}
		r.specs[spec.ID] = fields
	}
	return r, nil
}

// followsBranch tells the head of a branch, which engines read with the current schema, from a fixed point in history.
func (s Selector) followsBranch(meta table.Metadata) bool {
	for name, ref := range meta.Refs() {
		if name == s.Ref && ref.SnapshotRefType == table.TagRef {
			return false
		}
	}
	return s.ID == nil && s.AsOf == nil && s.Previous == 0
}

func (r *Reader) columnByID(id int) *tabledef.Field {
	for _, schema := range r.schemas {
		if lineage := tabledef.FindID(schema, id); lineage != nil {
			return lineage.Field()
		}
	}
	return nil
}

// statsColumn also finds a column by a former name, or after it was dropped: files keep statistics by field id.
func (r *Reader) statsColumn(name string) (*tabledef.Field, error) {
	path, err := tabledef.ParsePath(name)
	if err != nil {
		return nil, fmt.Errorf("%q in stats_for is not a column path: %w", name, err)
	}
	for _, schema := range r.schemas {
		lineage := tabledef.Find(schema, path)
		if lineage == nil {
			continue
		}
		column := r.columnByID(lineage.Field().ID)
		if column.Type.Nested() {
			return nil, fmt.Errorf("%q in stats_for is a %s, and only its parts have statistics; name those, as in %q", name, column.Type, firstLeaf(path, column))
		}
		return column, nil
	}
	var paths []string
	for path := range tabledef.Walk(r.schemas[0]) {
		paths = append(paths, path.String())
	}
	return nil, fmt.Errorf("%q in stats_for is not a column of the table.%s", name, tabledef.Suggest(name, paths))
}

func firstLeaf(path tabledef.Path, column *tabledef.Field) tabledef.Path {
	for len(column.Children) > 0 {
		column = column.Children[0]
		path = path.Child(column.Name)
	}
	return path
}

// read fetches a file, or takes it from the cache, and decodes it as soon as a core is free.
func (r *Reader) read(ctx context.Context, location string, maxBytes int64, decode func(*avro.File) error) error {
	data, err := r.cache.files.get(ctx, r.table.UUID+location, func() ([]byte, error) {
		// Others may be waiting for this fetch, so it outlives the read that started it.
		data, err := r.storage.Read(context.WithoutCancel(ctx), location, maxBytes)
		r.cache.noteFetched(int64(len(data)))
		return data, err
	})
	if err != nil {
		return err
	}
	return r.cache.decode(ctx, data, decode)
}

func requireFields(record *avro.Node, what string, ids ...int) error {
	for _, id := range ids {
		if record.Field(id) == nil {
			return fmt.Errorf("it is not a %s: it lacks field %d", what, id)
		}
	}
	return nil
}

func optional(n int64, ok bool) *int64 {
	if !ok {
		return nil
	}
	return &n
}
