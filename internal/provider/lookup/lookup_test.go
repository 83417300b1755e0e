package lookup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

func TestSelectorsAndLimits(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	s := syntheticOrders(t, "orders", 3, 2)
	s.SetCurrent(acctest.SnapshotID(2))
	s.Schemas = append(s.Schemas, iceberg.NewSchema(1, s.Schemas[0].Fields()[:2]...))
	s.Commit(table.OpReplace).Summary.Properties["total-records"] = "40"
	s.Refs["v1"] = table.SnapshotRef{SnapshotID: acctest.SnapshotID(1), SnapshotRefType: table.TagRef, MaxRefAgeMs: new(int64(1<<63 - 1))}
	s.Register(l.Sandbox, "sales", "orders")
	l.CreateTable("sales", "empty", "id long")

	config := []string{
		l.source("table", "it", "orders", ""),
		l.source("snapshots", "all", "orders", "limit = 3"),
		l.source("snapshots", "filtered", "orders", `ref = "main"`+"\n"+`operation = " APPEND"`+"\n"+`since = "2024-01-01 01:02:00+01:00"`),
		l.source("snapshots", "after", "orders", "since_snapshot_id = "+id(1)+"\nlimit = 0"),
		l.source("snapshot", "current", "orders", ""),
		l.source("snapshot", "rolled_back", "orders", `as_of = "2024-01-01T00:04:30Z"`),
		l.source("snapshot", "stepped", "orders", fmt.Sprintf("snapshot_id = %q\nprevious = 2", id(3))),
		l.source("manifests", "tag", "orders", `ref = "v1"`),
		l.source("files", "limited", "orders", "limit = 1"),
		l.source("partitions", "one", "orders", `partition = { ordered_at_day = "2024-01-03" }`+"\nsnapshot_id = "+id(3)),
		l.source("partitions", "null", "orders", `partition = { ordered_at_day = null }`),
		l.source("drift", "it", "orders", `partition_by = ["DAYS( ordered_at )"]`+"\n"+`properties = { owner = "sales", unset = null }`+"\nmax_small_files = 4"),
	}
	for _, kind := range []string{"table", "snapshot", "snapshots", "manifests", "files", "partitions"} {
		config = append(config, l.source(kind, "empty", "empty", ""))
	}
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		w := l.Workspace(cli).Config(config...)
		w.Apply()
		state := w.Resources()
		for _, c := range [][3]string{
			{"table.it", "[current_snapshot_id,refs.v1.type,refs.v1.max_ref_age,partition_by,field_ids.ordered_at,columns.value.#]", `["` + id(4) + `","tag","9223372036854775807ms",["day(ordered_at)"],2,2]`},
			{"snapshots.all", "[total,snapshots.#.snapshot_id]", fmt.Sprintf(`[4,[%q,%q,%q]]`, id(4), id(3), id(2))},
			{"snapshots.filtered", "snapshots.#.snapshot_id", `["` + id(2) + `"]`},
			{"snapshots.after", "[total,snapshots]", `[2,[]]`},
			{"snapshot.current", "[parent_id,operation,committed_at,total_records,added_records,columns.value.#]", `["` + id(2) + `","replace","2024-01-01T00:05:00.000Z",40,null,2]`},
			{"snapshot.rolled_back", "[snapshot_id,columns.value.2.type]", `["` + id(2) + `","decimal(12, 2)"]`},
			{"snapshot.stepped", "[snapshot_id,parent_id]", `["` + id(1) + `",null]`},
			{"manifests.tag", "[total,manifests.0.added_records,manifests.0.partition_bounds.ordered_at_day.upper]", `[1,20,"2024-01-01"]`},
			{"files.limited", "[snapshot_id,total,totals.records,files.#.path]", `["` + id(4) + `",4,40,["s3://lake/orders/data/1-0.parquet"]]`},
			{"partitions.one", "[total,totals.bytes,partitions.0.partition]", `[1,200,{"ordered_at_day":"2024-01-03"}]`},
			{"partitions.null", "[total,partitions]", `[0,[]]`},
			{"drift.it", "[ok,findings.#.code,findings.0.path]", `[false,["property"],"owner"]`},
			{"table.empty", "[current_snapshot_id,refs,sort_by]", `[null,{},[]]`},
			{"snapshot.empty", "[snapshot_id,summary,total_records,columns]", `[null,null,null,null]`},
			{"snapshots.empty", "[total,snapshots]", `[0,[]]`},
			{"manifests.empty", "[snapshot_id,total,manifests]", `[null,0,[]]`},
			{"files.empty", "[totals.records,files]", `[0,[]]`},
			{"partitions.empty", "[totals.data_files,partitions]", `[0,[]]`},
		} {
			require.JSONEq(t, c[2], state["data.lakehouse_"+c[0]].Get(c[1]).Raw, c[0])
		}
	})
}

func TestSteppingBackFromAnIDDuringApply(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	syntheticOrders(t, "orders", 2, 1).Register(l.Sandbox, "sales", "orders")
	selector := "depends_on = [terraform_data.job]\nprevious = 1\nsnapshot_id = " + id(2)
	w := l.Workspace(acctest.Terraform).Config(l.source("snapshot", "it", "orders", selector), l.source("files", "it", "orders", selector), `
resource "terraform_data" "job" {}
resource "terraform_data" "pins" {
  input = "${data.lakehouse_snapshot.it.selected_snapshot_id} ${data.lakehouse_files.it.selected_snapshot_id}"
}`)
	w.Apply()
	require.Equal(t, id(1)+" "+id(1), w.Resources()["terraform_data.pins"].Get("output.value").Str)
}

// failures plans a configuration of which every block must fail, each with its own message.
func failures(t *testing.T, w *acctest.Workspace, blocks map[string]string) {
	t.Helper()
	var config []string
	for _, block := range blocks {
		config = append(config, strings.Replace(block, `"_"`, fmt.Sprintf(`"n%d"`, len(config)), 1))
	}
	output := w.Config(config...).PlanFails()
	for message := range blocks {
		require.Contains(t, output, message)
	}
}

func TestBadArgumentsFailBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	l.ResetRequests()
	failures(t, l.Workspace(acctest.Terraform), map[string]string{
		`"3.05e18" is not a snapshot id`:                l.source("snapshot", "_", "t", `snapshot_id = "3.05e18"`),
		`"as_of" cannot be specified when "ref" is`:     l.source("files", "_", "t", `ref = "a"`+"\n"+`as_of = "2024-01-01T00:00:00Z"`),
		`as_of = "2024-01-01": a time needs`:            l.source("snapshot", "_", "t", `as_of = "2024-01-01"`),
		`previous value must be at least 0`:             l.source("manifests", "_", "t", `previous = -1`),
		`operation = "insert": it must be one of`:       l.source("snapshots", "_", "t", `operation = "insert"`),
		`"requird" is not a key of a column`:            l.source("drift", "_", "t", `columns = [{ name = "a", type = "int", requird = true }]`),
		`"weeks" is not a transform`:                    l.source("drift", "_", "t", `partition_by = ["weeks(ts)"]`),
		`match = "loose": it must be "exact"`:           l.source("drift", "_", "t", `match = "loose"`+"\nmin_records = 1"),
		`max_snapshot_age = "36": a duration is`:        l.source("drift", "_", "t", `max_snapshot_age = "36"`),
		`lakehouse_drift needs at least one of columns`: l.source("drift", "_", "t", `min_records = null`),
	})
	require.Empty(t, l.Requests())
}

func TestReadErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	syntheticOrders(t, "orders", 1, 10_001).Register(l.Sandbox, "sales", "orders")
	for name, damage := range map[string]func([]byte) []byte{
		"cut":       func(whole []byte) []byte { return whole[:len(whole)-20] },
		"garbage":   func([]byte) []byte { return []byte("<html>") },
		"oversized": func([]byte) []byte { return make([]byte, 1<<20) },
		"missing":   nil,
	} {
		s := syntheticOrders(t, name, 3, 1)
		if location := s.Location + "/metadata/m2.avro"; damage == nil {
			delete(s.Files, location)
		} else {
			s.Files[location] = damage(s.Files[location])
		}
		s.Register(l.Sandbox, "sales", name)
	}
	local := syntheticOrders(t, "local", 1, 1)
	local.Snapshots[0].ManifestList = "versions.tf"
	local.Register(l.Sandbox, "sales", "local")

	failures(t, l.Workspace(acctest.Terraform), map[string]string{
		`Cannot read table sales.ordrs`:                      l.source("snapshots", "_", "ordrs", ""),
		`Did you mean "orders", without the namespace?`:      l.source("table", "_", "sales.orders", ""),
		`no branch or tag "v2"`:                              l.source("snapshot", "_", "orders", `ref = "v2"`),
		`before the table's retained history`:                l.source("files", "_", "orders", `as_of = "2020-01-01T00:00:00Z"`),
		`"ordered_at" is not a partition field`:              l.source("files", "_", "orders", `partition = { ordered_at = "2024-01-01" }`),
		`it must look like "2024-01-31"`:                     l.source("partitions", "_", "orders", `partition = { ordered_at_day = "01/02/2024" }`),
		`10001 files match`:                                  l.source("files", "_", "orders", ""),
		`s3://lake/cut/metadata/m2.avro: it is truncated`:    l.source("partitions", "_", "cut", ""),
		`s3://lake/garbage/metadata/m2.avro: it is not an A`: l.source("files", "_", "garbage", "limit = 0"),
		`s3://lake/oversized/metadata/m2.avro: reply refuse`: l.source("files", "_", "oversized", ""),
		`s3://lake/missing/metadata/m2.avro: it is missing`:  l.source("drift", "_", "missing", "verify_files = true"),
		`versions.tf: only s3:// and gs:// locations`:        l.source("manifests", "_", "local", ""),
	})
}

func TestMetadataNeedsNoStorageAccess(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	s := syntheticOrders(t, "orders", 2, 1)
	s.Snapshots[1].Summary.Properties = iceberg.Properties{"total-records": "20", "total-delete-files": "0"}
	s.Register(l.Sandbox, "sales", "orders")
	w := l.Workspace(acctest.Terraform).Config(
		l.source("table", "it", "orders", ""), l.source("snapshot", "it", "orders", ""), l.source("snapshots", "it", "orders", ""),
		l.source("drift", "it", "orders", "min_records = 20\nmax_delete_files = 0\nsince_snapshot_id = "+id(1)),
	)
	w.Env = append(w.Env, "CLOUDFLARE_ACCOUNT_ID=", "CLOUDFLARE_API_TOKEN="+l.TokenWith(store.CatalogRead))
	l.ResetRequests()
	w.Apply()
	require.True(t, w.Resource("data.lakehouse_drift.it").Get("ok").Bool())
	require.Empty(t, l.Requests(sandbox.S3, sandbox.API))
	require.Contains(t, w.Config(l.source("manifests", "it", "orders", "")).PlanFails(), "the token needs object read access")
}

func (l lake) paths(service sandbox.Service, containing string) (paths []string) {
	for _, request := range l.Requests(service) {
		if strings.Contains(request.Path, containing) {
			paths = append(paths, request.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func TestOnePlanSharesItsReadsAndApplySeesWrites(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t)
		syntheticOrders(t, "orders", 3, 2).Register(l.Sandbox, "sales", "orders")
		resource := func(extra string) string {
			return fmt.Sprintf(`
import {
  to = lakehouse_table.orders
  id = "%s/sales/orders"
}
resource "lakehouse_table" "orders" {
  catalog   = %[1]q
  namespace = "sales"
  name      = "orders"
  columns   = [{ name = "id", type = "long", required = true }, { name = "ordered_at", type = "timestamptz" }, { name = "total", type = "decimal(12, 2)" }%s]
}`, l.Warehouse, extra)
		}
		const after = "depends_on = [lakehouse_table.orders]\n"
		sources := l.source("table", "it", "orders", after) + l.source("files", "it", "orders", after) +
			l.source("partitions", "it", "orders", after) + l.source("drift", "it", "orders", after+"max_small_files = 9")
		w := l.Workspace(cli).Config(resource(""), sources)
		w.Apply()

		l.ResetRequests()
		w.PlanIsEmpty()
		require.Len(t, l.paths(sandbox.Catalog, "/tables/orders"), 1)
		require.Equal(t, []string{
			"/lake/orders/metadata/m0.avro", "/lake/orders/metadata/m2.avro", "/lake/orders/metadata/m4.avro", "/lake/orders/metadata/snap-3.avro",
		}, l.paths(sandbox.S3, ""))

		w.Config(resource(`, { name = "coupon", type = "string" }`), sources).Apply()
		require.Equal(t, "coupon", w.Resource("data.lakehouse_table.it").Get("columns.value.3.name").Str)
	})
}

// Here the write is not the provider's: an engine commits while an apply is between two reads of the table.
func TestApplySeesAnotherWritersCommit(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	l.CreateTable("sales", "orders", "id long")
	w := l.Workspace(acctest.Terraform).Config(`
resource "terraform_data" "start" {}
resource "terraform_data" "job" {
  depends_on = [data.lakehouse_table.before]
  provisioner "local-exec" {
    command = "echo job-is-running; until [ -e committed ]; do sleep 0.05; done"
  }
}`, l.source("table", "before", "orders", "depends_on = [terraform_data.start]"), l.source("table", "after", "orders", "depends_on = [terraform_data.job]"))
	apply := w.Start("apply", "-auto-approve")
	apply.AwaitOutput("job-is-running")
	l.Commit("sales", "orders", `{"action": "set-properties", "updates": {"loaded": "yes"}}`)
	w.Write("committed", "")
	apply.Succeed()
	require.False(t, w.Resource("data.lakehouse_table.before").Get("properties.loaded").Exists())
	require.Equal(t, "yes", w.Resource("data.lakehouse_table.after").Get("properties.loaded").Str)
}

func TestWholeCatalogImportsThroughTheDataSources(t *testing.T) {
	t.Parallel()
	l := newLake(t)
	l.CreateNamespace("sales.eu")
	l.CreateNamespace("hr")
	l.CreateNamespace("a+b")
	l.CreateTable("hr", "100%", "id long")
	l.CreateTable("sales.eu", "orders", "id long", "a.b string")
	l.CreateTable("hr", "people v2", "id long", "a.b string")
	syntheticOrders(t, "orders", 1, 1).Register(l.Sandbox, "sales", "orders")
	config := fmt.Sprintf(`
locals {
  catalog = %q
  tables  = { for t in data.lakehouse_tables.all.tables : t.full_name => t }
}
data "lakehouse_namespaces" "all" { catalog = local.catalog }
data "lakehouse_namespaces" "top" {
  catalog   = local.catalog
  recursive = false
}
data "lakehouse_namespaces" "below" {
  catalog = local.catalog
  parent  = "sales"
}
data "lakehouse_tables" "all" { catalog = local.catalog }
data "lakehouse_tables" "sales" {
  catalog   = local.catalog
  namespace = "sales"
}
data "lakehouse_table" "live" {
  for_each  = local.tables
  catalog   = local.catalog
  namespace = each.value.namespace
  name      = each.value.name
}
import {
  for_each = local.tables
  to       = lakehouse_table.all[each.key]
  id       = each.value.import_id
}
resource "lakehouse_table" "all" {
  for_each          = data.lakehouse_table.live
  catalog           = local.catalog
  namespace         = each.value.namespace
  name              = each.value.name
  columns           = each.value.columns
  identifier_fields = each.value.identifier_fields
  partition_by      = each.value.partition_by
  sort_by           = each.value.sort_by
  format_version    = each.value.format_version
}`, l.Warehouse)
	l.ResetRequests()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		w := l.Workspace(cli).Config(config)
		output := w.Apply()
		for _, shown := range []string{"3 imported, 0 added, 0 changed, 0 destroyed", "Left out the namespace a+b", "Left out the table hr.100%"} {
			require.Contains(t, output, shown)
		}
		require.False(t, slices.ContainsFunc(l.Requests(), sandbox.Request.IsWrite))
		list := func(address, path string) []string {
			return acctest.Strings(w.Resource("data.lakehouse_" + address).Get(path))
		}
		require.Equal(t, []string{"hr", "sales", "sales.eu"}, list("namespaces.all", "names"))
		require.Equal(t, []string{"hr", "sales"}, list("namespaces.top", "names"))
		require.Equal(t, []string{l.Warehouse + "/sales.eu"}, list("namespaces.below", "namespaces.#.import_id"))
		require.Equal(t, []string{"hr.people v2", "sales.orders", "sales.eu.orders"}, list("tables.all", "tables.#.full_name"))
		require.Equal(t, []string{"orders"}, list("tables.sales", "names"))

		fingerprint := func(key string) string {
			return w.Resource(`data.lakehouse_table.live["` + key + `"]`).Get("schema_fingerprint").Str
		}
		require.Equal(t, fingerprint("hr.people v2"), fingerprint("sales.eu.orders"))
		require.NotEqual(t, fingerprint("sales.orders"), fingerprint("sales.eu.orders"))
	})
}
