package tables_test

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

const makeTables = `
from pyiceberg.schema import Schema
from pyiceberg.transforms import BucketTransform, DayTransform, IdentityTransform, TruncateTransform
from pyiceberg.types import *
schema = Schema(
    NestedField(1, "id", LongType(), True, doc='the "key", ${not} a template'),
    NestedField(2, "at", TimestamptzType()),
    NestedField(3, "order date", StringType()),
    NestedField(4, "items", ListType(6, StructType(NestedField(7, "sku", FixedType(4), True), NestedField(8, "price", DecimalType(9, 2))))),
    NestedField(5, "by_day", MapType(9, DateType(), 10, ListType(11, UUIDType(), False), False)),
    identifier_field_ids=[1])
def make(name, i):
    table = catalog.create_table(name, schema, properties={"format-version": str(1 + i % 2), "team": "data"})
    with table.update_spec() as spec:
        spec.add_field("at", DayTransform()).add_field("order date", TruncateTransform(3), "prefix")
    if i % 5 == 0:
        with table.update_schema() as columns:
            columns.rename_column("order date", "day.of.order").add_column("n", IntegerType()).move_first("n").delete_column("by_day")
        with table.update_spec() as spec:
            spec.remove_field("prefix").add_field("id", BucketTransform(8))
        with table.update_sort_order() as order:
            order.desc("at", IdentityTransform())
`

func TestImportGeneratesCleanConfiguration(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		l.cat.Python(makeTables + `make("sales.orders", 0)`)
		l.box.ResetRequests()
		l.Config(fmt.Sprintf("import {\nto = %s\nid = \"%s/sales/orders\"\n}\nimport {\nto = lakehouse_namespace.sales\nid = \"%[2]s/sales\"\n}", orders, l.cat.Warehouse))
		containsAll(t, l.Plan("-generate-config-out=generated.tf").Text, "2 to import, 0 to add, 0 to change")
		l.Apply()
		l.PlanIsEmpty()
		require.Empty(t, l.writes())
		require.Equal(t, `[["day(at)","bucket(8, id)"],["at desc"],1,null,true]`, l.Resource(orders).Get("[partition_by,sort_by,format_version,properties,deletion_protection].@ugly").Raw)

		// The same text makes the same table in an empty catalog.
		replay := newLake(t, cli)
		replay.cat.Do("DELETE", acctest.NamespacePath("sales"), "")
		replay.Config(l.Read("generated.tf")).Apply("-target=lakehouse_namespace.sales")
		replay.Apply()
		require.Equal(t, "n=1 id=2 at=3 day.of.order=4 items=5", fields(replay.cat))

		for id, want := range map[string]string{"sales.orders": "is not of the form <catalog>/<namespace>/<name>", l.cat.Warehouse + "/sales/nope": "Cannot import table sales.nope"} {
			containsAll(t, l.Config(fmt.Sprintf("import {\nto = lakehouse_table.x\nid = %q\n}", id), l.table("x", cols("id:long"))).PlanFails(), want)
		}
	})
}

func TestAdoptAWholeCatalog(t *testing.T) {
	t.Parallel()
	const byPyIceberg, byTrino = 180, 20
	l := newLake(t, acctest.Terraform)
	l.cat.CreateNamespace("sales.eu")
	l.cat.Python(makeTables + fmt.Sprintf(`for i in range(%d): make(("sales", "eu", f"t{i}") if i < 30 else ("sales", f"t{i}"), i)`, byPyIceberg))
	trino := l.cat.Trino()
	for i := range byTrino {
		trino.Query(fmt.Sprintf(`CREATE TABLE sales.trino_%d (id bigint NOT NULL COMMENT 'key', at timestamp(6) with time zone, tags map(varchar, array(row(a int, b real))))
			WITH (partitioning = ARRAY['month(at)', 'bucket(id, 4)'], sorted_by = ARRAY['id DESC'], format_version = %d)`, i, 1+i%2))
		if i%4 < 2 {
			trino.Query(fmt.Sprintf("ALTER TABLE sales.trino_%d RENAME COLUMN at TO seen", i))
			trino.Query(fmt.Sprintf("ALTER TABLE sales.trino_%d SET PROPERTIES partitioning = ARRAY['bucket(id, 4)']", i))
		}
	}
	const tables = byPyIceberg + byTrino
	l.cat.Do("POST", "/namespaces/sales/views", `{"name":"v","properties":{},"schema":{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"n","type":"int","required":false}]},
		"view-version":{"version-id":1,"schema-id":0,"timestamp-ms":1,"summary":{},"default-namespace":["sales"],"representations":[{"type":"sql","sql":"SELECT 1\nFROM t","dialect":"trino"}]}}`)
	l.Env = append(l.Env, "LAKEHOUSE_CATALOG_BASE_URL="+withSmallPages(t, l.box.CatalogURL))
	l.box.ResetRequests()

	l.Env = append(l.Env, "TF_VAR_catalog="+l.cat.Warehouse)
	l.CopyFrom("examples/adopt/terraform")
	l.Run("query", "-generate-config-out=generated.tf")
	count := func(pattern string) int {
		return len(slices.DeleteFunc(l.box.Requests(sandbox.Catalog), func(r sandbox.Request) bool { return !regexp.MustCompile(pattern).MatchString(r.Path) }))
	}
	require.Equal(t, tables, count("/tables/[^/]+$"), "one request a table")
	require.Equal(t, 3, count("/tables$"), "one request a page")
	containsAll(t, l.Apply(), fmt.Sprint(tables+3, " imported, 0 added, 0 changed"))
	l.PlanIsEmpty()

	tofu := l.box.Workspace(acctest.OpenTofu).CopyFrom("examples/adopt/opentofu")
	tofu.Env = append(tofu.Env, "TF_VAR_catalog="+l.cat.Warehouse)
	tofu.Apply()
	adopted := l.box.Workspace(acctest.OpenTofu).Config(tofu.Output("imports").Str)
	containsAll(t, adopted.Plan("-generate-config-out=generated.tf").Text, fmt.Sprint(tables+2, " to import, 0 to add, 0 to change"))
	require.Empty(t, l.writes())

	l.Remove("generated.tf")
	l.Write("catalog.tfquery.hcl", fmt.Sprintf("list \"lakehouse_table\" \"all\" {\nprovider = lakehouse\nconfig { catalog = %q }\n}", l.cat.Warehouse))
	containsAll(t, l.Run("query").Text(), "Listed only 100 of 200 tables")
}

// withSmallPages is a proxy that makes a catalog give 100 names a page.
func withSmallPages(t *testing.T, catalogURL string) string {
	t.Helper()
	target, err := url.Parse(catalogURL)
	require.NoError(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.URL.RawQuery = strings.Replace(r.Out.URL.RawQuery, "pageSize=1000", "pageSize=100", 1)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// The state is as Apache's provider writes it, less the nulls of nested columns.
const apacheState = `{"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"6d0c1f6e-0c58-4a5c-9d0e-0d3f3c1f0a11","outputs":{},"resources":[
{"mode":"managed","type":"iceberg_namespace","name":"sales","provider":"provider[\"terraform.local/apache/iceberg\"]","instances":[{"schema_version":0,
 "attributes":{"id":"sales","name":["sales"],"user_properties":{"owner":"ops"},"server_properties":{"owner":"ops"}}}]},
{"mode":"managed","type":"iceberg_table","name":"orders","provider":"provider[\"terraform.local/apache/iceberg\"]","instances":[{"schema_version":0,
 "attributes":{"id":"sales.orders","namespace":["sales"],"name":"orders","partition_spec":null,"sort_order":null,
  "schema":{"id":0,"fields":[{"id":1,"name":"id","type":"long","required":false,"doc":null,"list_properties":null,"map_properties":null,"struct_properties":null}]},
  "user_properties":{"owner":"ops"},"server_properties":{"owner":"ops"}}}]}]}`

func TestMovedFromApachesProvider(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		l.cat.CreateTable("sales", "orders", "id long")
		l.cat.Commit("sales", "orders", `{"action":"set-properties","updates":{"owner":"ops"}}`)
		l.cat.Do("POST", "/namespaces/sales/properties", `{"updates":{"owner":"ops"}}`)
		l.box.ResetRequests()
		l.Write("terraform.tfstate", apacheState)
		l.AddProvider("terraform.local/apache/iceberg", acctest.ProviderBinary(t))
		config := func(catalog string) string {
			return fmt.Sprintf(`
moved {
  from = iceberg_namespace.sales
  to   = lakehouse_namespace.sales
}
moved {
  from = iceberg_table.orders
  to   = lakehouse_table.orders
}
resource "lakehouse_namespace" "sales" {
  %s
  name       = "sales"
  properties = { owner = "ops" }
}
resource "lakehouse_table" "orders" {
  %[1]s
  namespace  = lakehouse_namespace.sales.name
  name       = "orders"
  columns    = [{ name = "id", type = "long" }]
  properties = { owner = "ops" }
}`, catalog)
		}
		containsAll(t, l.Config(l.cat.ProviderBlock(), config("")).Apply(), "0 added, 0 changed, 0 destroyed")
		l.PlanIsEmpty()

		// On R2, naming the catalog then lets the provider do without rest.
		named := config(fmt.Sprintf("catalog = %q", l.cat.Warehouse))
		containsAll(t, l.Config(l.cat.ProviderBlock(), named).Apply(), "0 added, 2 changed, 0 destroyed")
		l.Config(named).PlanIsEmpty()
		require.Empty(t, l.writes())
	})
}
