package tables_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/acctest/faults"
)

type stateGetter = func(path string) acctest.JSON

// operation runs in a catalog with the namespace sales. The bodies get the catalog argument.
func operation(name, resourceType, before, after string, check func(*testing.T, *acctest.Catalog, stateGetter)) faults.Operation {
	return faults.Operation{
		Name: name, Type: resourceType,
		Setup: func(t *testing.T, box *acctest.Sandbox) (string, string) {
			cat := box.NewCatalog("lake")
			cat.CreateNamespace("sales")
			if resourceType == "lakehouse_ref" {
				cat.CreateTable("sales", "orders", "id long")
				addSnapshots(t, cat, "orders", "main", 1, 2)
			}
			body := func(text string) string {
				if text == "" {
					return ""
				}
				return fmt.Sprintf("catalog = %q\n%s", cat.Warehouse, text)
			}
			return body(before), body(after)
		},
		Check: func(t *testing.T, box *acctest.Sandbox, state stateGetter) { check(t, box.Catalog("lake"), state) },
	}
}

func names(cat *acctest.Catalog, kind string) []string {
	return acctest.Strings(cat.Do("GET", "/namespaces/sales/"+kind, "").Get("identifiers.#.name"))
}

func operations() []faults.Operation {
	const (
		namespace      = "name = \"hr\"\nproperties = { owner = \"a\", old = \"x\" }"
		table          = "namespace = \"sales\"\nname = \"orders\"\n" + `columns = [{ name = "id", type = "int" }, { name = "amount", type = "int" }, { name = "fax", type = "string" }]`
		migratedTable  = "namespace = \"sales\"\nname = \"invoices\"\npartition_by = [\"id\"]\ndrop_columns = [\"fax\"]\n" + `columns = [{ name = "id", type = "long" }, { name = "total", type = "int", renamed_from = "amount" }, { name = "amount", type = "string" }]`
		view           = "namespace = \"sales\"\nname = \"recent\"\nsql = { trino = \"SELECT 1\" }\n" + `columns = [{ name = "id", type = "int" }]`
		editedView     = "namespace = \"sales\"\nname = \"latest\"\nsql = { trino = \"SELECT 2\" }\n" + `columns = [{ name = "n", type = "int" }]`
		tag            = "namespace = \"sales\"\ntable = \"orders\"\nname = \"v1\"\ntype = \"tag\"\nsnapshot_id = "
		unprotected    = "\ndeletion_protection = false"
		namespaceAfter = "name = \"hr\"\nproperties = { owner = \"b\" }"
	)
	owner := func(want string) func(*testing.T, *acctest.Catalog, stateGetter) {
		return func(t *testing.T, cat *acctest.Catalog, _ stateGetter) {
			live := cat.Try("GET", acctest.NamespacePath("hr"), "")
			require.Equal(t, want, live.Get("properties.owner").Str+live.Get("properties.old").Str)
		}
	}
	tagged := func(want string) func(*testing.T, *acctest.Catalog, stateGetter) {
		return func(t *testing.T, cat *acctest.Catalog, _ stateGetter) {
			refs := cat.Metadata("sales", "orders").Get("refs")
			require.Equal(t, want, refs.Get("v1.snapshot-id").String())
			require.EqualValues(t, 2, refs.Get("main.snapshot-id").Int())
		}
	}
	hasTable := func(name, ids string, schemas int) func(*testing.T, *acctest.Catalog, stateGetter) {
		return func(t *testing.T, cat *acctest.Catalog, state stateGetter) {
			require.Equal(t, []string{name}, names(cat, "tables"))
			metadata := cat.Metadata("sales", name)
			require.Equal(t, metadata.Get("table-uuid").Str, state("uuid").Str)
			require.Equal(t, ids, cat.Schema("sales", name).Get("fields.#.id").Raw)
			require.Len(t, metadata.Get("schemas").Array(), schemas, "the commit was made once")
		}
	}
	hasView := func(name string, versions int) func(*testing.T, *acctest.Catalog, stateGetter) {
		return func(t *testing.T, cat *acctest.Catalog, state stateGetter) {
			require.Equal(t, []string{name}, names(cat, "views"))
			metadata := cat.Do("GET", "/namespaces/sales/views/"+name, "").Get("metadata")
			require.Equal(t, metadata.Get("view-uuid").Str, state("uuid").Str)
			require.Len(t, metadata.Get("versions").Array(), versions)
		}
	}
	none := func(kind string) func(*testing.T, *acctest.Catalog, stateGetter) {
		return func(t *testing.T, cat *acctest.Catalog, _ stateGetter) { require.Empty(t, names(cat, kind)) }
	}
	return []faults.Operation{
		operation("create namespace", "lakehouse_namespace", "", namespace, owner("ax")),
		operation("update namespace", "lakehouse_namespace", namespace, namespaceAfter, owner("b")),
		operation("destroy namespace", "lakehouse_namespace", namespace, "", owner("")),
		operation("create table", "lakehouse_table", "", table, hasTable("orders", "[1,2,3]", 1)),
		operation("update table", "lakehouse_table", table, migratedTable, hasTable("invoices", "[1,2,4]", 2)),
		operation("destroy table", "lakehouse_table", table+unprotected, "", none("tables")),
		operation("create view", "lakehouse_view", "", view, hasView("recent", 1)),
		operation("update view", "lakehouse_view", view, editedView, hasView("latest", 2)),
		operation("destroy view", "lakehouse_view", view, "", none("views")),
		operation("create ref", "lakehouse_ref", "", tag+`"1"`, tagged("1")),
		operation("update ref", "lakehouse_ref", tag+`"1"`, tag+`"2"`, tagged("2")),
		operation("destroy ref", "lakehouse_ref", tag+`"1"`, "", tagged("")),
	}
}

func TestEveryFaultConverges(t *testing.T) {
	t.Parallel()
	faults.Matrix(t, operations()...)
}

func TestFaultsThroughTheCLI(t *testing.T) {
	t.Parallel()
	faults.Sample(t, 7, operations()...)
}
