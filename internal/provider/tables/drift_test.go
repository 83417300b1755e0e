package tables_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/acctest/faults"
	"terraform-provider-lakehouse/internal/sandbox"
)

func TestEnginesChangeTheTable(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		columns, owned := cols("id:BIGINT:required = true", "a:int", "b:string"), `properties = { owner = "ops" }`
		l.orders(columns, owned).Apply()

		// What is not declared never dirties a plan, and survives the next migration.
		setSchema(l.cat, "1 id long required", "2 a int", "4 theirs string", "3 b string")
		l.cat.Python(`
table = catalog.load_table("sales.orders")
with table.transaction() as change:
    change.set_properties(codec="zstd")
    with change.update_schema() as schema:
        schema.set_identifier_fields("id")
    change.update_spec().add_identity("a").commit()
table.append(pa.Table.from_pylist([{"id": 1, "a": 2, "theirs": "kept", "b": "x"}], schema=table.schema().as_arrow()))`)
		containsAll(t, l.PlanIsEmpty(), "column theirs [undeclared-column]", `{ name = "theirs", type = "string" }`)
		containsAll(t, l.orders(columns, owned, `on_undeclared_column = "error"`).PlanFails(), "column theirs [undeclared-column]")
		columns = append(columns, "c:int")
		l.orders(columns, owned, `keep_columns = ["theirs"]`, `on_undeclared_column = "error"`).Apply()
		require.Equal(t, "id=1 a=2 theirs=4 b=3 c=5", fields(l.cat))
		require.Equal(t, `[["theirs"],["id"],["a"]]`, l.Resource(orders).Get("[undeclared_columns,identifier_fields,partition_by].@ugly").Raw)

		// What is declared is put back: by id, never by an add beside it.
		setSchema(l.cat, "3 renamed string", "1 id long required", "2 a int", "4 theirs string")
		l.cat.Commit("sales", "orders", `{"action":"set-properties","updates":{"owner":"else"}}`)
		containsAll(t, l.Apply(), "column c [dropped-outside]")
		require.Equal(t, []string{"rename column renamed to b", "add column c (int)", "move column b after a", "set property owner"}, acctest.Strings(l.Resource(orders).Get("last_migration")))
		require.Equal(t, "id=1 a=2 theirs=4 b=3 c=6", fields(l.cat))
		require.Equal(t, "zstd", l.cat.Metadata("sales", "orders").Get("properties.codec").Str)
		require.Equal(t, "BIGINT", l.Resource(orders).Get("columns.value.0.type").Str)

		// Widening cannot be put back, but it never traps the table.
		setSchema(l.cat, "1 id long required", "2 a long", "4 theirs string", "3 b string", "6 c int")
		containsAll(t, l.PlanFails(), "column a [widened-outside]", `type = "long"`, "-refresh=false")
		containsAll(t, l.orders(columns, owned, "deletion_protection = false").Apply(), "column a [widened-outside]")
		containsAll(t, l.PlanFails(), "column a [widened-outside]")
		l.Destroy("-refresh=false")
		require.Empty(t, names(l.cat, "tables"))
	})
}

func TestReplacedTableIsNotOurs(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	l.orders(cols("id:long"), "deletion_protection = false").Apply()
	destroy, rename := l.Plan("-destroy"), l.Config(strings.Replace(l.table("orders", cols("id:long")), `name = "orders"`, `name = "other"`, 1)).Plan()
	state := l.Read("terraform.tfstate")
	l.cat.Do("DELETE", acctest.TablePath("sales", "orders")+"?purgeRequested=false", "")
	theirs := l.cat.CreateTable("sales", "orders", "x int").Get("table-uuid").Str

	containsAll(t, l.ApplyFails(rename.File), "belongs to another object")
	l.Write("terraform.tfstate", state)
	containsAll(t, l.Apply(destroy.File), "was not dropped")
	l.Write("terraform.tfstate", state)
	containsAll(t, l.orders(cols("id:long")).ApplyFails(), "was replaced", "already exists", "import {")
	require.Equal(t, theirs, l.cat.Metadata("sales", "orders").Get("table-uuid").Str)
}

// instance drives one table in process.
func instance(t *testing.T) (*faults.Instance, *acctest.Sandbox, *acctest.Catalog, func(columns []string, lines ...string) string) {
	t.Helper()
	box := acctest.NewSandbox(t)
	cat := box.NewCatalog("lake")
	cat.CreateNamespace("sales")
	return faults.NewInstance(t, box, "lakehouse_table"), box, cat, func(columns []string, lines ...string) string {
		return fmt.Sprintf("catalog = %q\nnamespace = \"sales\"\nname = \"orders\"\n%s\n%s", cat.Warehouse, columnsHCL(columns...), strings.Join(lines, "\n"))
	}
}

func TestChangesBetweenPlanAndApply(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		outside     []string
		want, fails string
	}{
		"another column":           {outside: cols("1 id long", "2 a int", "3 b int", "4 theirs int"), want: "id=1 x=2 theirs=4 ours=5"},
		"the same migration":       {outside: cols("1 id long", "2 x int", "4 ours string"), want: "id=1 x=2 ours=4"},
		"a rename":                 {outside: cols("1 key long", "2 a int", "3 b int"), fails: "no longer be those that were shown"},
		"a namesake of our drop":   {outside: cols("1 id long", "2 a int", "4 b int"), fails: "no longer be those that were shown"},
		"a namesake of our add":    {outside: cols("1 id long", "2 a int", "3 b int", "4 ours int"), fails: "[type-change]"},
		"a namesake of our column": {outside: cols("4 id long", "2 a int", "3 b int"), fails: "no longer be those that were shown"},
	} {
		for _, moment := range []string{"before the apply", "just before the commit"} {
			t.Run(name+" "+moment, func(t *testing.T) {
				t.Parallel()
				table, box, cat, body := instance(t)
				require.NoError(t, table.Apply(body(cols("id:long", "a:int", "b:int"))))
				plan, err := table.Plan(body(cols("id:long", `x:int:renamed_from = "a"`, "ours:string"), `drop_columns = ["b"]`))
				require.NoError(t, err)
				var theirs string
				change := func() {
					addSnapshots(t, cat, "orders", "main", 1)
					setSchema(cat, c.outside...)
					theirs = fields(cat)
				}
				if moment == "before the apply" {
					change()
				} else {
					beforeFirstCommit(box, change)
				}

				if err = table.ApplyPlan(plan); c.fails != "" {
					require.ErrorContains(t, err, c.fails)
					require.Equal(t, theirs, fields(cat))
					return
				}
				require.NoError(t, err)
				require.Equal(t, c.want, fields(cat))
				require.Contains(t, c.want, "ours="+table.Get("field_ids.ours").Raw)
			})
		}
	}
}

func beforeFirstCommit(box *acctest.Sandbox, race func()) {
	var raced atomic.Bool
	box.SetFaults(func(r sandbox.Request) *sandbox.Fault {
		if r.IsWrite() && r.Service == sandbox.Catalog && raced.CompareAndSwap(false, true) {
			race()
		}
		return nil
	})
}

func TestRenameWithUnknownOutcomeIsFoundLater(t *testing.T) {
	t.Parallel()
	table, box, cat, body := instance(t)
	require.NoError(t, table.Apply(body(cols("id:long"))))
	var down atomic.Bool
	box.SetFaults(func(r sandbox.Request) *sandbox.Fault {
		if r.IsWrite() && down.CompareAndSwap(false, true) {
			return new(sandbox.Faults["cut"].AfterLanding())
		} else if down.Load() {
			return new(sandbox.Faults["403"])
		}
		return nil
	})
	renamed := strings.Replace(body(cols("id:long")), `"orders"`, `"invoices"`, 1)
	require.Error(t, table.Apply(renamed))
	box.SetFaults(nil)
	plan, err := table.Plan(renamed)
	require.NoError(t, err)
	require.True(t, plan.Empty)
	require.Equal(t, []string{"invoices"}, names(cat, "tables"))
}

func TestFailedRefreshForgetsNothing(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	l.cat.CreateTable("sales", "tagged", "id long")
	addSnapshots(t, l.cat, "tagged", "main", 1)
	l.Config(l.table("orders", cols("id:long")),
		l.block("lakehouse_view", "v", `name = "v"`, columnsHCL("n:int"), `sql = { trino = "SELECT 1" }`),
		l.block("lakehouse_ref", "r", `table = "tagged"`, `name = "v1"`, `type = "tag"`, `snapshot_id = "1"`),
		fmt.Sprintf("resource \"lakehouse_namespace\" \"hr\" {\ncatalog = %q\nname = \"hr\"\n}", l.cat.Warehouse)).Apply()

	routeMissing := sandbox.Fault{Status: 404, ContentType: "application/json", Body: `{"error":{"type":"NotFound","message":"no route","code":404}}`}
	for want, fault := range map[string]sandbox.Fault{
		"CLOUDFLARE_API_TOKEN": sandbox.Faults["401"], "Workers R2 Data Catalog Read": sandbox.Faults["403"], "with HTTP 404. Either": sandbox.Faults["html-404"],
		"HTTP 404 NotFound": routeMissing, "is not an Iceberg REST catalog's": sandbox.Faults["success-false"],
	} {
		for _, configToo := range []bool{false, true} {
			l.box.SetFaults(func(r sandbox.Request) *sandbox.Fault {
				if configToo || !strings.HasSuffix(r.Path, "/config") {
					return &fault
				}
				return nil
			})
			containsAll(t, l.ApplyFails("-refresh-only"), want)
			require.Len(t, l.Resources(), 4, want)
		}
	}
	l.box.SetFaults(nil)
	l.box.API("POST", "/basin-catalog/lake/disable", "")
	containsAll(t, l.Apply("-refresh-only"), "The catalog is disabled")
	require.Len(t, l.Resources(), 4)

	l.Env = append(l.Env, "CLOUDFLARE_API_TOKEN=")
	containsAll(t, l.PlanFails(), "set the environment variable CLOUDFLARE_API_TOKEN")
	l.Env = l.Env[:len(l.Env)-1]

	// Only Cloudflare's own word that the catalog is gone does.
	l.box.API("POST", "/basin-catalog/lake/delete?force=true", "")
	l.Apply("-refresh-only")
	require.Empty(t, l.Resources())
}

func TestAcceptedRenameIsRemembered(t *testing.T) {
	t.Parallel()
	table, _, cat, body := instance(t)
	require.NoError(t, table.Apply(body(cols("id:long", "email:string"))))
	setSchema(cat, "1 id long", "2 contact string")
	require.NoError(t, table.Apply(body(cols("id:long", "contact:string"))))
	require.NoError(t, table.Apply(body(cols("id:long", "contact:string", "email:string"))))
	require.Equal(t, "id=1 contact=2 email=3", fields(cat))
}

func TestLeftoverSwapEntryDropsNothingMore(t *testing.T) {
	t.Parallel()
	table, _, _, body := instance(t)
	const leftover = `drop_columns = ["zip"]`
	require.NoError(t, table.Apply(body(cols("id:long", `zip:string:renamed_from = "zip_new"`), leftover)))
	require.ErrorContains(t, table.Apply(body(cols("id:long", "postcode:string"), leftover)), "left over from an earlier swap")
}

// Terraform composes every string, so the configuration can only spell this name the other way.
func TestDecomposedNameIsKept(t *testing.T) {
	t.Parallel()
	table, _, cat, body := instance(t)
	cat.CreateTable("sales", "orders", "cafe\u0301 int")
	table.Import(cat.Warehouse + "/sales/orders")
	require.NoError(t, table.Apply(body(cols("caf\u00e9:long"))))
	require.Equal(t, "cafe\u0301=1", fields(cat))
}

func TestAnotherRestCatalogIsNoDeletion(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	table := strings.Replace(l.table("orders", cols("id:long")), "catalog = ", "# ", 1)
	l.Config(l.cat.ProviderBlock(), table).Apply()
	containsAll(t, l.Config(l.box.NewCatalog("other").ProviderBlock(), table).PlanFails(), "now set to another catalog")
}

// R2 reports a race that it lost itself with 400, and a property that it will never accept with 409.
func TestOnlyALostRaceIsCommittedAgain(t *testing.T) {
	t.Parallel()
	for kind, status := range map[string]int{"ConcurrentUpdateError": 400, "FailedToSetProperties": 409} {
		table, box, cat, body := instance(t)
		require.NoError(t, table.Apply(body(cols("id:long"))))
		box.FailOnce(sandbox.Fault{Status: status, ContentType: "application/json", Body: fmt.Sprintf(`{"error":{"type":%q}}`, kind)}, sandbox.Request.IsWrite)
		if err := table.Apply(body(cols("id:long", "n:int"))); status == 400 {
			require.NoError(t, err)
			require.Equal(t, "id=1 n=2", fields(cat))
		} else {
			require.ErrorContains(t, err, kind)
		}
	}
}
