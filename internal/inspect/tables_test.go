package inspect_test

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/tabledef"
)

const (
	data      = iceberg.EntryContentData
	positions = iceberg.EntryContentPosDeletes
	equality  = iceberg.EntryContentEqDeletes
)

var (
	id  = acctest.SnapshotID
	all = inspect.Query{Limit: 1 << 30}
)

// fields reads columns such as "id: long, city: string", and numbers them from 1, parents first.
func fields(t testing.TB, columns string) []*tabledef.Field {
	t.Helper()
	root, err := tabledef.ParseType("struct<" + columns + ">")
	require.NoError(t, err)
	next := 0
	for _, field := range tabledef.Walk(root.Children) {
		next++
		field.ID = next
	}
	return root.Children
}

func schema(t testing.TB, schemaID int, columns string) *iceberg.Schema {
	t.Helper()
	return tabledef.Schema(schemaID, fields(t, columns), nil)
}

func partitionField(fieldID, sourceID int, name string, transform tabledef.Transform) iceberg.PartitionField {
	return iceberg.PartitionField{SourceIDs: []int{sourceID}, FieldID: fieldID, Name: name, Transform: transform.Iceberg()}
}

// orders is partitioned by region.
func orders(t testing.TB, version int) *acctest.Synthetic {
	t.Helper()
	return acctest.NewSynthetic(t, "orders", version, schema(t, 0, "id: long, region: string"), partitionField(1000, 2, "region", tabledef.Identity))
}

func open(t testing.TB, s *acctest.Synthetic) *inspect.Reader {
	t.Helper()
	return openAt(t, s, inspect.Selector{})
}

func openAt(t testing.TB, s *acctest.Synthetic, selector inspect.Selector) *inspect.Reader {
	t.Helper()
	reader, err := inspect.NewReader(s.Metadata(), selector, s, inspect.NewCache())
	require.NoError(t, err)
	return reader
}

func files(t testing.TB, r *inspect.Reader, query inspect.Query, statsFor ...string) *inspect.Listing[inspect.File] {
	t.Helper()
	listing, err := r.Files(t.Context(), query, statsFor)
	require.NoError(t, err)
	return listing
}

func where(field string, value *string) inspect.Query {
	return inspect.Query{Partition: inspect.PartitionValues{field: value}, Limit: all.Limit}
}
