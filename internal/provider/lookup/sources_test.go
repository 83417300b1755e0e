package lookup_test

import (
	"fmt"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform-provider-lakehouse/internal/acctest"
)

// lake is a sandbox with the catalog "lake" and its namespace "sales".
type lake struct {
	*acctest.Sandbox
	*acctest.Catalog
}

func newLake(t *testing.T) lake {
	t.Helper()
	box := acctest.NewSandbox(t)
	l := lake{box, box.NewCatalog("lake")}
	l.CreateNamespace("sales")
	return l
}

// source declares a data source about a table in sales.
func source(catalog *acctest.Catalog, kind, label, table, arguments string) string {
	name := "table"
	if kind == "table" {
		name = "name"
	}
	return fmt.Sprintf("data \"lakehouse_%s\" %q {\ncatalog = %q\nnamespace = \"sales\"\n%s = %q\n%s\n}\n", kind, label, catalog.Warehouse, name, table, arguments)
}

func (l lake) source(kind, label, table, arguments string) string {
	return source(l.Catalog, kind, label, table, arguments)
}

// syntheticOrders is partitioned by day, and has a commit and a manifest for each of the first days of 2024, with so many files of 10 rows.
func syntheticOrders(t *testing.T, name string, days, files int) *acctest.Synthetic {
	t.Helper()
	s := acctest.NewSynthetic(t, name, 2, iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.Int64Type{}, Required: true},
		iceberg.NestedField{ID: 2, Name: "ordered_at", Type: iceberg.TimestampTzType{}},
		iceberg.NestedField{ID: 3, Name: "total", Type: iceberg.DecimalTypeOf(12, 2)},
	), iceberg.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "ordered_at_day", Transform: iceberg.DayTransform{}})
	const newYear = 19723
	for day := range int32(days) {
		added := make([]*iceberg.DataFileBuilder, files)
		for i := range added {
			added[i] = s.File(fmt.Sprintf("%d-%d.parquet", day, i), iceberg.EntryContentData, 10, 100, newYear+day)
		}
		s.Commit(table.OpAppend, s.Manifest(added...))
	}
	return s
}

func id(commit int64) string { return fmt.Sprint(acctest.SnapshotID(commit)) }
