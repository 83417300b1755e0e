package lookup_test

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"terraform-provider-lakehouse/internal/acctest"
)

//go:embed testdata/write_and_inspect.py
var writeAndInspect string

// agree compares an engine's rows with ours, in any order, after picking from each of ours by a gjson path.
func agree(t *testing.T, theirs, ours acctest.JSON, pick string) {
	t.Helper()
	normal := func(row acctest.JSON) string { return gjson.Get(row.Get(`@pretty:{"sortKeys":true}`).Raw, "@ugly").Raw }
	var want, got []string
	for _, row := range theirs.Array() {
		want = append(want, normal(row))
	}
	for _, row := range ours.Array() {
		got = append(got, normal(row.Get(pick)))
	}
	require.Greater(t, len(want), 1)
	slices.Sort(want)
	slices.Sort(got)
	require.Equal(t, want, got)
}

func keys(object acctest.JSON) []string { return slices.Sorted(maps.Keys(object.Map())) }

func TestAgreesWithPyIceberg(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) (*acctest.Catalog, *acctest.Workspace){
		"vended credentials": func(t *testing.T) (*acctest.Catalog, *acctest.Workspace) {
			l := newLake(t)
			return l.Catalog, l.Workspace(acctest.Terraform)
		},
		"SeaweedFS and the s3 argument": func(t *testing.T) (*acctest.Catalog, *acctest.Workspace) {
			catalog, w := acctest.NewSeaweedFS(t), acctest.NewWorkspace(t, acctest.OpenTofu)
			catalog.CreateNamespace("sales")
			w.Write("provider.tf", catalog.ProviderBlock())
			return catalog, w
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			catalog, w := start(t)
			python := gjson.Parse(catalog.Python(writeAndInspect))
			statsFor := `stats_for = ["` + strings.Join(keys(python.Get("files.0.stats")), `", "`) + `"]`
			w.Config(
				source(catalog, "snapshots", "it", "orders", ""), source(catalog, "manifests", "it", "orders", ""),
				source(catalog, "files", "it", "orders", statsFor), source(catalog, "partitions", "it", "orders", ""),
				source(catalog, "files", "nested", "orders", `stats_for = ["address.city"]`+"\n"+`partition = { region = "a/b c" }`),
				source(catalog, "drift", "it", "orders", "verify_files = true\nmax_snapshot_age = \"1h\"\nmin_records = "+python.Get("rows").Raw),
			).Apply()
			for _, kind := range []string{"snapshots", "manifests", "files", "partitions"} {
				theirs := python.Get(kind)
				agree(t, theirs, w.Resource("data.lakehouse_"+kind+".it").Get(kind), "{"+strings.Join(keys(theirs.Get("0")), ",")+"}")
			}
			require.Equal(t, python.Get("rows").Int(), w.Resource("data.lakehouse_files.it").Get("totals.records").Int())
			require.Equal(t, `[0]`, w.Resource("data.lakehouse_files.nested").Get(`files.#.stats.address\.city.null_count`).Raw)
			require.Empty(t, w.Resource("data.lakehouse_drift.it").Get("findings").Array())
		})
	}
}

func TestAgreesWithTrino(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	trino := l.Trino()
	for _, statement := range []string{
		`CREATE TABLE sales.orders (id bigint, at timestamp(6) with time zone, name varchar, total decimal(12, 2), key uuid, address row(city varchar))
			WITH (partitioning = ARRAY['day(at)', 'bucket(id, 2)', 'truncate(name, 1)'])`,
		`INSERT INTO sales.orders SELECT n, date_add('hour', n, TIMESTAMP '2024-01-31 00:00:00 UTC'), nullif('n' || cast(n AS varchar), 'n7'), n - 9.5,
			UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7', row('c' || cast(n AS varchar)) FROM UNNEST(sequence(1, 30)) AS t(n)`,
		`INSERT INTO sales.orders SELECT id + 100, at, name, total, key, address FROM sales.orders`,
		`ALTER TABLE sales.orders EXECUTE optimize`,
		`DELETE FROM sales.orders WHERE id IN (3, 28)`,
	} {
		trino.Query(statement)
	}
	w := l.Workspace(acctest.Terraform).Config(
		l.source("snapshots", "it", "orders", ""), l.source("manifests", "it", "orders", ""), l.source("partitions", "it", "orders", ""),
		l.source("files", "it", "orders", `stats_for = ["id", "name", "total", "key", "address.city"]`),
		l.source("drift", "sure", "orders", "min_records = 58\nverify_files = true"), l.source("drift", "open", "orders", "min_records = 59\nmax_delete_files = 0"),
	)
	w.Apply()
	ours := func(kind string) acctest.JSON { return w.Resource("data.lakehouse_" + kind + ".it").Get(kind) }

	agree(t, trino.Query(`SELECT cast(snapshot_id AS varchar), cast(parent_id AS varchar), to_iso8601(committed_at), operation, summary FROM sales."orders$snapshots"`),
		ours("snapshots"), "[snapshot_id,parent_id,committed_at,operation,summary]")
	agree(t, trino.Query(`SELECT path, length, partition_spec_id, cast(added_snapshot_id AS varchar), added_data_files_count, added_rows_count, existing_rows_count,
		deleted_rows_count, partitions[1].lower_bound, partitions[2].upper_bound, partitions[3].contains_null FROM sales."orders$manifests"`),
		ours("manifests"), "[path,length,spec_id,added_snapshot_id,added_files,added_records,existing_records,deleted_records,"+
			"partition_bounds.at_day.lower,partition_bounds.id_bucket.upper,partition_bounds.name_trunc.contains_null]")
	agree(t, trino.Query(`SELECT file_path, lower(file_format), record_count, file_size_in_bytes, lower_bounds[1], element_at(upper_bounds, 3), null_value_counts[3],
		lower_bounds[4], upper_bounds[5], upper_bounds[7] FROM sales."orders$files" WHERE content = 0`),
		ours("files").Get(`#(content=="data")#`), `[path,format,records,bytes,stats.id.lower,stats.name.upper,stats.name.null_count,stats.total.lower,stats.key.upper,stats.address\.city.upper]`)
	agree(t, trino.Query(`SELECT cast(partition.at_day AS varchar), cast(partition.id_bucket AS varchar), partition.name_trunc, record_count, file_count, total_size FROM sales."orders$partitions"`),
		ours("partitions"), "[partition.at_day,partition.id_bucket,partition.name_trunc,records,data_files,bytes]")

	require.Equal(t, "[[58]]", trino.Query("SELECT count(*) FROM sales.orders").Raw)
	require.Equal(t, "[60,2,0]", w.Resource("data.lakehouse_files.it").Get("totals.[records,position_deletes,equality_deletes]").Raw)
	require.Empty(t, w.Resource("data.lakehouse_drift.sure").Get("findings").Array())
	require.Equal(t, []string{"indeterminate", "too_many_delete_files"}, acctest.Strings(w.Resource("data.lakehouse_drift.open").Get("findings.#.code")))
}
