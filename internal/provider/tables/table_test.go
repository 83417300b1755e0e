package tables_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

func TestLifecycle(t *testing.T) {
	config := func(columns string, protected bool) string {
		return fmt.Sprintf(`
resource "lakehouse_bucket" "lake" {
  name          = "lake"
  force_destroy = true
}
resource "lakehouse_catalog" "lake" { bucket = lakehouse_bucket.lake.name }
resource "lakehouse_namespace" "sales" {
  catalog = lakehouse_catalog.lake.name
  name    = "sales"
}
resource "lakehouse_table" "orders" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "orders"
  %s
  identifier_fields   = ["id"]
  partition_by        = ["bucket(16, id)"]
  deletion_protection = %t
}`, columns, protected)
	}
	acctest.RunCase(t, func(_ *testing.T, box *acctest.Sandbox) resource.TestCase {
		first := columnsHCL("id:long:required = true", "amount:decimal(10, 2)")
		return resource.TestCase{Steps: []resource.TestStep{
			{Config: config(first, true)},
			{
				ResourceName: orders, ImportState: true, ImportStateId: box.Catalog("lake").Warehouse + "/sales/orders",
				ImportStateVerify: true, ImportStateVerifyIdentifierAttribute: "uuid",
			},
			{Config: config(first, true), Destroy: true, ExpectError: regexp.MustCompile("Cannot destroy table sales.orders")},
			{
				Config: config(columnsHCL("id:long:required = true", "note:string", `total:decimal(12, 2):renamed_from = "amount"`), false),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
					plancheck.ExpectResourceAction(orders, plancheck.ResourceActionUpdate),
					plancheck.ExpectUnknownValue(orders, tfjsonpath.New("field_ids").AtMapKey("note")),
					plancheck.ExpectKnownValue(orders, tfjsonpath.New("last_migration"), knownvalue.ListExact([]knownvalue.Check{
						knownvalue.StringExact("rename column amount to total"),
						knownvalue.StringExact("add column note (string) after id"),
						knownvalue.StringExact("promote column total from decimal(10, 2) to decimal(12, 2)"),
					})),
				}},
				ConfigStateChecks: []statecheck.StateCheck{statecheck.ExpectKnownValue(orders, tfjsonpath.New("field_ids"), knownvalue.MapExact(map[string]knownvalue.Check{
					"id": knownvalue.Int64Exact(1), "total": knownvalue.Int64Exact(2), "note": knownvalue.Int64Exact(3),
				}))},
			},
		}}
	})
}

func TestEveryTypeAndSpelling(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		columns := cols("id:BIGINT:required = \"true\"", "b:bool", "i:integer", "f:real", "d:double precision", "dec:DECIMAL(10,2):initial_default = 12.5", "day:date",
			"t:time", "ts:timestamp with time zone", "local:timestamp", "ns:timestamp(9)", "s:varchar:doc = null", "u:uuid", "fx:fixed(16)", "bin:varbinary",
			"v:variant", "unk:unknown", "g:geometry", "big:long:initial_default = 9007199254740993", "tags:array<string>", "counts:map<string,int>",
			`items:list:element = { type = "struct<sku: string not null, 数量: map<int, list<date>>>", required = true }`,
			"a.b:struct:fields = [{ name = \"c d\", type = \"map\", key = \"string\", value = { type = \"long\" } }]")
		layout := []string{`partition_by = ["days(TS)", "bucket(id, 16) as shard"]`, `sort_by = ["ts DESC NULLS LAST"]`, `identifier_fields = ["id"]`}
		l.orders(columns, append(layout, "format_version = 3", `properties = { owner = "ops", unset = null }`)...).Apply()
		l.PlanIsEmpty()
		require.Equal(t, `["long","boolean","int","float","double","decimal(10, 2)","date","time","timestamptz","timestamp","timestamp_ns","string","uuid","fixed[16]","binary","variant","unknown","geometry","long"]`,
			strings.ReplaceAll(l.cat.Schema("sales", "orders").Get(`fields.#(type%"*")#.type`).Raw, "\n", ""))
		require.True(t, l.Resource(orders).Get("field_ids").Map()["`a.b`.c d.value"].Exists())

		// A later commit sends the whole schema again, and must not round a default.
		l.orders(append(columns, "more:int"), layout...).Apply()
		schema := l.cat.Schema("sales", "orders")
		require.Equal(t, "9007199254740993", schema.Get(`fields.#(name=="big").initial-default`).Raw)
		require.Equal(t, `"12.50"`, schema.Get(`fields.#(name=="dec").write-default`).Raw)
		require.Equal(t, []string{"add column more (int)", "remove property owner"}, acctest.Strings(l.Resource(orders).Get("last_migration")))

		// Other spellings of the same table reach the state, and not the catalog.
		columns[0], layout[0] = "id:long:required = true", `partition_by = ["day(ts)", "bucket(16, id)"]`
		l.box.ResetRequests()
		l.orders(append(columns, "more:INT"), layout...).Apply()
		require.Empty(t, l.writes())
		l.PlanIsEmpty()
	})
}

func TestBadInputFailsBeforeApply(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		id := cols("id:long")
		l.Config(
			l.table("keys", cols("id:long:requird = true", `s:struct:fields = [{ name = "x", type = "int", comment = "c" }]`, "n:strng", "small:smallint", "l:list")),
			l.table("cased", cols("id:long", "ID:long")),
			l.table("terms", id, `partition_by = ["dya(id)"]`),
			l.table("fit", cols("name:string"), `partition_by = ["day(name)"]`, `sort_by = ["nam"]`),
			l.table("reserved", id, `properties = { "format-version" = "3" }`),
			l.block("lakehouse_table", "escape", `name = "a%41"`, columnsHCL(id...)),
			l.block("lakehouse_table", "parent", `name = ".."`, columnsHCL(id...)),
			l.block("lakehouse_table", "yaml", `name = "yaml"`, `columns = yamldecode("[{name: no, type: int}, {name: 010, type: int}]")`),
		)
		containsAll(t, l.Fail("validate"),
			`Invalid column id`, `"requird" is not a key of a column. Did you mean "required"?`, `Invalid column s.x`, `"comment" is not a key of a column. Write "doc".`,
			`"strng" is not an Iceberg type. Did you mean "string"?`, `the nearest is "int"`, "A list needs element", `differs from "id" only by case`,
			`"dya" is not a transform`, "column name [invalid-term]", "does not fit a column of type string", `partition_by = ["bucket(16, name)"]`,
			`column nam [unknown-column]`, `Did you mean "name"?`, "Use the format_version argument", `"a%41": a name cannot hold %`, `a name cannot be "." or ".."`,
			"entry 1 is the boolean false", "entry 2 is the number 10")

		l.Config(
			l.table("blocked", id, `properties = { "write.metadata.metrics.default" = "full" }`),
			l.table("located", id, `location = "s3://lake/elsewhere"`),
			l.table("v3", cols("v:variant")),
			fmt.Sprintf("resource \"lakehouse_namespace\" \"system\" {\ncatalog = %q\nname = \"System\"\nproperties = { Owner = \"x\" }\n}", l.cat.Warehouse),
			`resource "lakehouse_namespace" "lost" { name = "lost" }`,
		)
		containsAll(t, l.PlanFails(), "Invalid property write.metadata.metrics.default of table sales.blocked", "must be under s3://lake/__r2_data_catalog/",
			"column v [needs-format-3]", "format_version = 3", "R2 reserves the name System", `Write "owner"`, "catalog is not set")
		require.Empty(t, l.writes()[1:], "nothing but the test's own namespace")
	})
}

func TestProtection(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		id, other := cols("id:long"), l.box.NewCatalog("other")
		l.orders(id).Apply()
		uuid := l.Resource(orders).Get("uuid").Str

		containsAll(t, l.PlanFails("-replace="+orders), "Cannot replace table sales.orders", "deletion_protection = false")
		containsAll(t, l.orders(id, "deletion_protection = false").PlanFails("-destroy"), "Cannot destroy table sales.orders")
		containsAll(t, l.Config("").PlanFails(), "Cannot destroy table sales.orders", "moved block")
		containsAll(t, l.Config(strings.Replace(l.table("orders", id), l.cat.Warehouse, other.Warehouse, 1)).PlanFails(), "Its catalog changes")
		l.orders(id).Run("taint", orders)
		containsAll(t, l.ApplyFails(), "terraform untaint")
		l.Run("untaint", orders)
		require.Equal(t, uuid, l.cat.Metadata("sales", "orders").Get("table-uuid").Str)

		// Protection does not stand in the way of a table that is gone.
		l.cat.Do("DELETE", acctest.TablePath("sales", "orders")+"?purgeRequested=false", "")
		containsAll(t, l.Apply(), "table sales.orders no longer exists", "will be empty")

		l.orders(id, "deletion_protection = false").Apply()
		l.box.ResetRequests()
		l.Apply("-replace=" + orders)
		require.Equal(t, "false", l.writes()[0].Query.Get("purgeRequested"))
		l.orders(id, "deletion_protection = false", "purge_on_destroy = true").Apply()
		l.box.ResetRequests()
		l.Destroy()
		require.Equal(t, "true", l.writes()[0].Query.Get("purgeRequested"))
		require.Empty(t, names(l.cat, "tables"))
	})
}

func TestRequestCounts(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	const count = 12
	config := func(extra string) {
		l.Config(l.block("lakehouse_table", "t", fmt.Sprint("count = ", count), `name = "t${count.index}"`,
			`columns = concat([{ name = "id", type = "long" }], count.index == 0 ? [`+extra+`] : [])`))
	}
	config("")
	l.box.ResetRequests()
	l.Apply()
	require.Len(t, l.box.Requests(), count+2, "config, one listing, and the creates")

	l.box.ResetRequests()
	l.PlanIsEmpty()
	require.Len(t, l.box.Requests(), count+1)
	require.Len(t, l.box.Requests(sandbox.Catalog), count+1)

	config(`{ name = "note", type = "string" }`)
	plan := l.Plan()
	l.box.ResetRequests()
	l.Apply(plan.File)
	require.Len(t, l.box.Requests(), 3, "config, a load and the commit")
}

func TestRenames(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		config := func(namespace, lifecycle, table string, columns ...string) *acctest.Workspace {
			return l.Config(fmt.Sprintf(`
resource "lakehouse_namespace" "n" {
  catalog = %q
  name    = %q
  %s
}
resource "lakehouse_table" "orders" {
  catalog   = lakehouse_namespace.n.catalog
  namespace = lakehouse_namespace.n.name
  name      = %q
  %s
}
resource "lakehouse_view" "v" {
  catalog   = lakehouse_namespace.n.catalog
  namespace = lakehouse_namespace.n.name
  name      = "v"
  columns   = [{ name = "n", type = "int" }]
  sql       = { trino = "SELECT 1" }
}`, l.cat.Warehouse, namespace, lifecycle, table, columnsHCL(columns...)))
		}
		config("sales.eu west", "", "orders", "a:int").Apply()
		uuid := l.Resource(orders).Get("uuid").Str

		containsAll(t, config("sales.EU west", "", "orders", "a:int").PlanFails(), "differs only by case")
		containsAll(t, config("sales.欧州", "", "orders", "a:int").ApplyFails(), "needs create_before_destroy", "still holds orders, v")

		config("sales.欧州", "lifecycle { create_before_destroy = true }", "注文 #1?", `b:int:renamed_from = "a"`).Apply()
		l.PlanIsEmpty()
		require.Equal(t, []string{"rename table sales.eu west.orders to sales.欧州.注文 #1?", "rename column a to b"}, acctest.Strings(l.Resource(orders).Get("last_migration")))
		require.Equal(t, uuid, l.cat.Metadata("sales.欧州", "注文 #1?").Get("table-uuid").Str)
		require.Equal(t, 404, l.cat.Try("GET", acctest.NamespacePath("sales.eu west"), "").Status)
		require.Equal(t, "sales.欧州", l.Resource("lakehouse_view.v").Get("default_namespace").Str)
	})
}

func TestExistingObjectsAreNeverAdopted(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	l.cat.CreateTable("sales", "orders", "id long")
	l.Config(l.table("orders", cols("id:long")),
		fmt.Sprintf("resource \"lakehouse_namespace\" \"sales\" {\ncatalog = %q\nname = \"sales\"\n}", l.cat.Warehouse),
		fmt.Sprintf("resource \"lakehouse_namespace\" \"orphan\" {\ncatalog = %q\nname = \"hr.eu\"\n}", l.cat.Warehouse),
		strings.Replace(l.table("lost", cols("id:long")), `"sales"`, `"nowhere"`, 1))
	containsAll(t, l.ApplyFails(), "table sales.orders already exists", fmt.Sprintf(`id = "%s/sales/orders"`, l.cat.Warehouse),
		fmt.Sprintf(`id = "%s/sales"`, l.cat.Warehouse), "namespace hr does not exist", "namespace nowhere does not exist")
	require.Empty(t, l.Resources())
}

func TestUnknownValues(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		run := 0
		// Each call makes the input unknown again.
		config := func(input, columns string, lines ...string) *acctest.Workspace {
			run++
			return l.Config(fmt.Sprintf("resource \"terraform_data\" \"late\" {\ninput = %s\ntriggers_replace = %d\n}\nlocals { late = terraform_data.late.output }", input, run),
				l.block("lakehouse_table", "orders", append(lines, `name = "orders"`, "columns = "+columns)...))
		}
		config(`"int"`, `[{ name = "a", type = local.late }, { name = "b", type = "long" }]`, `partition_by = ["a"]`).Apply()

		// What is known is judged at plan.
		containsAll(t, config(`"x"`, `[{ name = "a", type = "int", doc = local.late }]`).PlanFails(), "column b [column-removed]")
		containsAll(t, config(`"long"`, `[{ name = "a", type = local.late }, { name = "b", type = "int" }]`).PlanFails(), "column b [type-change]")

		plan := config(`"c"`, `[{ name = local.late, type = "int", renamed_from = "a" }, { name = "b", type = "long" }]`).Plan()
		require.False(t, plan.After(orders).Get("last_migration").Exists())
		l.Apply(plan.File)
		require.Equal(t, "c=1 b=2", fields(l.cat))
		require.Equal(t, []string{"c"}, acctest.Strings(l.Resource(orders).Get("partition_by")))

		// The rest is judged during apply, before anything is written.
		l.box.ResetRequests()
		containsAll(t, config(`[{ name = "c", type = "int" }]`, `local.late`).ApplyFails(), "column b [column-removed]")
		require.Empty(t, l.writes())
	})
}

func TestOnlyANewCatalogReplacesATable(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		w := acctest.NewSandbox(t).Workspace(cli)
		config := func(run int, protected bool) *acctest.Workspace {
			return w.Config(fmt.Sprintf(`
resource "lakehouse_bucket" "lake" { name = "lake" }
resource "lakehouse_catalog" "lake" { bucket = lakehouse_bucket.lake.name }
resource "terraform_data" "late" {
  input            = lakehouse_catalog.lake.name
  triggers_replace = %d
}
resource "lakehouse_namespace" "sales" {
  catalog = terraform_data.late.output
  name    = "sales"
}
resource "lakehouse_table" "orders" {
  catalog             = lakehouse_namespace.sales.catalog
  namespace           = lakehouse_namespace.sales.name
  name                = "orders"
  columns             = [{ name = "id", type = "long" }]
  deletion_protection = %t
}`, run, protected))
		}
		config(1, true).Apply()
		uuid := w.Resource(orders).Get("uuid").Str
		containsAll(t, w.PlanFails("-replace=lakehouse_catalog.lake"), "Cannot replace table sales.orders")
		config(2, false).Apply()
		containsAll(t, config(3, false).Apply(), "known only after apply")
		require.Equal(t, uuid, w.Resource(orders).Get("uuid").Str)

		w.Apply("-replace=lakehouse_catalog.lake")
		require.NotEqual(t, uuid, w.Resource(orders).Get("uuid").Str)
		w.PlanIsEmpty()
	})
}
