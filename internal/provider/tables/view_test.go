package tables_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

const recent = "lakehouse_view.recent"

func TestViews(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		view := func(name, sql string, columns []string, lines ...string) *acctest.Workspace {
			return l.Config(l.block("lakehouse_view", "recent", append(lines, fmt.Sprintf("name = %q", name), "sql = "+sql, columnsHCL(columns...))...))
		}
		metadata := func(name string) acctest.JSON {
			return l.cat.Do("GET", "/namespaces/sales/views/"+name, "").Get("metadata")
		}
		const first, second = `{ Spark = "SELECT 1 AS id", trino = "SELECT '$${x}' AS \"id\"" }`, `{ spark = "SELECT 2", trino = "SELECT 2" }`

		view("recent", first, cols(`id:BIGINT:doc = "key"`), `properties = { comment = "c" }`).Apply()
		l.PlanIsEmpty()
		require.Equal(t, `[["sales"],[{"type":"sql","sql":"SELECT 1 AS id","dialect":"spark"},{"type":"sql","sql":"SELECT '${x}' AS \"id\"","dialect":"trino"}]]`,
			metadata("recent").Get("versions.0.[default-namespace,representations].@ugly").Raw)
		uuid := metadata("recent").Get("view-uuid").Str

		view("latest", second, cols("id:long", "tags:list<string>")).Apply()
		require.Equal(t, uuid, metadata("latest").Get("view-uuid").Str)
		require.False(t, metadata("latest").Get("properties.comment").Exists())
		view("latest", first, cols(`id:long:doc = "key"`)).Apply()
		require.Equal(t, `[3,[0,1,0]]`, metadata("latest").Get("[current-version-id,versions.#.schema-id]").Raw, "going back is a new version of the first schema")
		require.EqualValues(t, 3, l.Resource(recent).Get("version_id").Int())

		l.cat.Do("POST", "/namespaces/sales/views/latest", `{"updates":[{"action":"set-current-view-version","view-version-id":2}]}`)
		l.Apply()
		require.Equal(t, "SELECT 1 AS id", metadata("latest").Get("versions.#(version-id==4).representations.0.sql").Str)

		containsAll(t, view("latest", `{ spark = "SELECT 3" }`, cols("id:long")).PlanFails(), "Cannot take the dialect trino out", `"replace.drop-dialect.allowed" = "true"`)
		view("latest", `{ spark = "SELECT 3" }`, cols("id:long"), `properties = { "replace.drop-dialect.allowed" = "true" }`).Apply()
		l.Destroy()
		require.Empty(t, names(l.cat, "views"))
		containsAll(t, view("bad", `{ spark = "1", SPARK = "2", trino = " " }`, cols(`id:long:renamed_from = "x"`)).PlanFails(), "same dialect", "needs both", "A view stores no data")
	})
}

func TestPublicViewMetadata(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	serve := func(file string) {
		metadata, err := os.ReadFile(acctest.PublicData(t, "apache-iceberg", file))
		require.NoError(t, err)
		l.box.SetFaults(func(r sandbox.Request) *sandbox.Fault {
			if !strings.HasSuffix(r.Path, "/views/public") {
				return nil
			}
			return &sandbox.Fault{Status: 200, ContentType: "application/json", Body: `{"metadata-location":"s3://bucket/v.json","metadata":` + string(metadata) + `}`}
		})
	}
	l.Config(fmt.Sprintf("import {\nto = %s\nid = \"%s/sales/public\"\n}", recent, l.cat.Warehouse))
	for _, invalid := range []string{"ViewMetadataInvalidCurrentSchema.json", "ViewMetadataInvalidCurrentVersion.json", "ViewMetadataMissingCurrentVersion.json"} {
		serve(invalid)
		containsAll(t, l.PlanFails("-generate-config-out=unused.tf"), "Cannot import view sales.public")
	}
	serve("ValidViewMetadata.json")
	containsAll(t, l.Plan("-generate-config-out=view.tf").Text, "1 to import, 0 to add, 0 to change")
	l.Apply()
	l.PlanIsEmpty()
	require.Equal(t, `[{"spark-sql":"select 1 id, 'abc' data"},["x","y","z"],"",2]`, l.Resource(recent).Get("[sql,columns.value.#.name,default_namespace,version_id].@ugly").Raw)
}
