package lookup_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

func TestPinExample(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	syntheticOrders(t, "orders", 3, 1).Register(l.Sandbox, "sales", "orders")
	w := l.Workspace(acctest.Terraform).CopyFrom("examples/pipelines/pin")
	w.Apply("-var=catalog="+l.Warehouse, "-var=cutoff=2024-01-01T00:02:30Z")
	require.Equal(t, id(2), w.Output("snapshot_id").Str)
	require.Equal(t, id(2), l.Metadata("sales", "orders").Get("refs.monthly-report.snapshot-id").Raw)
}

func TestNightlyExample(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t)
		s := syntheticOrders(t, "orders", 2, 20)
		s.Clock = time.Now().Add(-time.Hour)
		s.Commit(table.OpAppend)
		for i := range 40 {
			s.Files[fmt.Sprintf("%s/data/%d-%d.parquet", s.Location, i/20, i%20)] = []byte("rows")
		}
		s.Register(l.Sandbox, "sales", "orders")
		w := l.Workspace(cli).CopyFrom("examples/pipelines/nightly")
		variables := []string{"-var=catalog=" + l.Warehouse, "-var=last_read_snapshot_id=" + id(2)}
		l.ResetRequests()
		w.PlanIsEmpty(variables...)
		require.Len(t, l.Requests(sandbox.S3), 4, "the manifest list, two manifests and one listing")

		require.NoError(t, l.DeleteObject("lake", "orders/data/0-7.parquet"))
		l.Commit("sales", "orders", `{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": `+id(1)+`}`)
		output := w.PlanFails(variables...)
		require.Contains(t, output, "stale: Nothing has been written since 2024-01-01T00:01:00.000Z")
		require.Contains(t, output, "rolled_back: Snapshot "+id(2))
		require.Contains(t, output, "file_missing: The live data file s3://lake/orders/data/0-7.parquet is missing")
	})
}

func TestCompareExample(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	l.CreateTable("sales", "orders", "id long", "total decimal(12, 2)")
	staging := l.NewCatalog("staging")
	staging.CreateNamespace("sales")
	staging.CreateTable("sales", "orders", "id long", "total decimal(14, 2)", "coupon string")
	w := l.Workspace(acctest.Terraform).CopyFrom("examples/pipelines/compare")
	w.Apply("-var=production="+l.Warehouse, "-var=staging="+staging.Warehouse)
	require.Equal(t, []string{
		`The type of column total is "decimal(14, 2)", not "decimal(12, 2)".`, "Column coupon is in the table, but is not expected.",
	}, acctest.Strings(w.Output("differences")))
}

// The examples of the data sources' own pages run together, and the check block among them warns without failing.
func TestReferenceExamples(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	s := syntheticOrders(t, "orders", 1, 1)
	s.Commit(table.OpAppend, s.Manifest(s.File("last.parquet", iceberg.EntryContentData, 1, 1, int32(19753)).UpperBoundValues(map[int][]byte{1: {9, 0, 0, 0}})))
	s.Register(l.Sandbox, "sales", "orders")
	w := l.Workspace(acctest.Terraform)
	for _, kind := range []string{"namespaces", "tables", "table", "snapshots", "snapshot", "manifests", "files", "partitions", "drift"} {
		example, err := os.ReadFile(acctest.Path(t, "examples/data-sources/lakehouse_"+kind, "data-source.tf"))
		require.NoError(t, err)
		w.Write(kind+".tf", strings.ReplaceAll(string(example), "023e105f4ecef8ad9ca31a8372d0c353_acme-lake", l.Warehouse))
	}
	output := w.Apply()
	require.Contains(t, output, "Check block assertion failed")
	require.Contains(t, output, "Nothing has been written since")
	require.JSONEq(t, `{"s3://lake/orders/data/last.parquet": "9"}`, w.Output("highest_id_by_file").Raw)
	require.Equal(t, id(1), w.Output("snapshot_id").Str)
}
