package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

const (
	oneColumn = `"schema":{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","type":"long","required":false}]}`
	viewBody  = `{"name":"recent",` + oneColumn + `,"view-version":{"version-id":1,"schema-id":0,"timestamp-ms":1,"summary":{},
		"default-namespace":["sales"],"representations":[{"type":"sql","dialect":"trino","sql":"SELECT 1"}]}}`
)

func renameBody(from, to string) string {
	return fmt.Sprintf(`{"source":{"namespace":["sales"],"name":%q},"destination":{"namespace":["sales"],"name":%q}}`, from, to)
}

func commitBody(updates ...string) string {
	return `{"requirements":[],"updates":[` + strings.Join(updates, ",") + `]}`
}

func TestCatalogAnswersAsR2Does(t *testing.T) {
	t.Parallel()
	const tables = "/namespaces/sales/tables"
	play(t, sales(acctest.NewSandbox(t)).Try, []exchange{
		{"POST", "/namespaces", `{"namespace":["sales"]}`, "409/NamespaceAlreadyExists"},
		{"POST", "/namespaces", `{"namespace":["System"]}`, "400/ReservedNamespace"},
		{"POST", "/namespaces", `{"namespace":["a.b"]}`, "400/BadRequestException"},
		{"POST", "/namespaces", `{"namespace":["absent","child"]}`, "404/NamespaceActionForbidden"},
		{"POST", "/namespaces", `{"namespace":["a"],"properties":{"Owner":"x"}}`, "400/PropertyKeyNotLowercase"},
		{"POST", "/namespaces/sales/properties", `{"removals":["location"]}`, "400/LocationCannotBeUpdated"},
		{"DELETE", "/namespaces/sales", "", "409/NamespaceNotEmpty"},
		{"HEAD", "/namespaces/sales", "", "204"},
		{"GET", "/namespaces/absent", "", "404/NamespaceActionForbidden"},
		{"GET", "/namespaces/absent/tables", "", "403/NamespaceActionForbidden"},

		{"GET", tables + "/absent", "", "404/TableActionForbidden"},
		{"HEAD", tables + "/absent", "", "404"},
		{"DELETE", tables + "/absent?purgeRequested=false", "", "403/TableActionForbidden"},
		{"DELETE", orders + "?force=true", "", "400/BadRequestException"},
		{"POST", tables, `{"name":"orders",` + oneColumn + `}`, "409/EntityAlreadyExists"},
		{"POST", tables, `{"name":"t"}`, "400/BadRequestException"},
		{"POST", tables, `{"name":"t","location":"s3://lake/mine",` + oneColumn + `}`, "400/InvalidLocation"},
		{"POST", tables, `{"name":"t","properties":{"format-version":"4"},` + oneColumn + `}`, "400/InvalidFormatVersion"},
		{"POST", tables, `{"name":"t","properties":{"write.data.path":"x"},` + oneColumn + `}`, "409/FailedToSetProperties"},
		{"POST", tables, `{"name":"t","stage-create":true,` + oneColumn + `}`, "200"},
		{"GET", tables + "/t", "", "404/TableActionForbidden"},
		{"POST", "/namespaces/sales/register", `{"name":"t","metadata-location":"s3://other/x.json"}`, "400/InvalidLocation"},
		{"POST", orders, commitBody(`{"action":"remove-properties","removals":["write.metadata.metrics.default"]}`), "409/FailedToSetProperties"},
		{"POST", orders, commitBody(`{"action":"set-properties","updates":{"write.metadata.previous-versions-max":"3"}}`), "200"},
		{"POST", orders, commitBody(`{"action":"set-location","location":"s3://lake/__r2_data_catalog/x"}`), "400/BadRequestException"},
		{"POST", orders, commitBody(`{"action":"remove-encryption-key","key-id":"a"}`), "501/NotImplemented"},
		{"POST", orders, commitBody(`null`), "400/BadRequestException"},
		{"POST", orders, `{"requirements":[{"type":"assert-current-schema-id","current-schema-id":7}],"updates":[]}`, "409/CatalogCommitConflicts"},
		{"GET", orders + "/credentials", "", "200"},

		{"POST", "/namespaces/sales/views", viewBody, "200"},
		{"GET", tables + "/recent", "", "404/TableActionForbidden"},
		{"POST", "/tables/rename", renameBody("orders", "recent"), "409/EntityAlreadyExists"},
		{"POST", "/views/rename", renameBody("orders", "x"), "404/ViewActionForbidden"},
		{"POST", "/tables/rename", renameBody("orders", "a/b %ü"), "204"},
		{"DELETE", acctest.TablePath("sales", "a/b %ü") + "?purgeRequested=false", "", "204"},
		{"DELETE", "/namespaces/sales", "", "409/NamespaceNotEmpty"},
		{"DELETE", "/namespaces/sales/views/recent", "", "204"},
		{"DELETE", "/namespaces/sales", "", "204"},
	})
}

func TestListsArePaged(t *testing.T) {
	t.Parallel()
	catalog := acctest.NewSandbox(t).NewCatalog("lake")
	catalog.CreateNamespace("a")
	catalog.CreateNamespace("ab")
	var tables, children []table.Identifier
	for i := range 105 {
		name := fmt.Sprintf("n %03d", i)
		catalog.CreateTable("a", name, "id long")
		catalog.CreateNamespace("a." + name)
		tables, children = append(tables, table.Identifier{"a", name}), append(children, table.Identifier{"a", name})
	}
	assert.Len(t, catalog.Do("GET", "/namespaces/a/tables", "").Get("identifiers").Array(), 100)
	assert.JSONEq(t, `[["a"],["ab"]]`, catalog.Do("GET", "/namespaces", "").Get("namespaces").Raw)

	client := catalog.Client()
	listed, err := client.ListNamespaces(t.Context(), table.Identifier{"a"})
	require.NoError(t, err)
	assert.Equal(t, children, listed)
	listed = nil
	for id, err := range client.ListTables(t.Context(), table.Identifier{"a"}) {
		require.NoError(t, err)
		listed = append(listed, id)
	}
	assert.Equal(t, tables, listed)
}

func TestViewVersions(t *testing.T) {
	t.Parallel()
	catalog := sales(acctest.NewSandbox(t))
	created := catalog.Do("POST", "/namespaces/sales/views", viewBody).Get("metadata")
	replace := func(sql string) {
		catalog.Do("POST", "/namespaces/sales/views/recent", commitBody(
			`{"action":"add-view-version","view-version":{"version-id":2,"schema-id":0,"timestamp-ms":2,"summary":{},
				"default-namespace":["sales"],"representations":[{"type":"sql","dialect":"trino","sql":"`+sql+`"}]}}`,
			`{"action":"set-current-view-version","view-version-id":-1}`,
		))
	}
	replace("SELECT 2")
	replace("SELECT 1")
	replace("SELECT 2")
	catalog.Do("POST", "/views/rename", renameBody("recent", "latest"))
	view := catalog.Do("GET", "/namespaces/sales/views/latest", "").Get("metadata")
	assert.Equal(t, created.Get("view-uuid").Str, view.Get("view-uuid").Str)
	assert.EqualValues(t, 2, view.Get("current-version-id").Int())
	assert.Equal(t, []string{"SELECT 1", "SELECT 2"}, acctest.Strings(view.Get("versions.#.representations.0.sql")))
	assert.Equal(t, []string{"latest"}, acctest.Strings(catalog.Do("GET", "/namespaces/sales/views", "").Get("identifiers.#.name")))
}

func TestFilesGoOnlyAfterAPurgesGracePeriod(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := sales(box)
	box.API("POST", "/basin-catalog/lake/credential", `{"token":"`+box.Token+`"}`)
	drop := func(name, grace, purge string) (files func() []string) {
		location := catalog.CreateTable("sales", name, "id long").Get("location").Str
		catalog.Commit("sales", name, `{"action":"set-properties","updates":{"cloudflare-data-catalog.deletion.grace-period-seconds":"`+grace+`"}}`)
		catalog.Do("DELETE", acctest.TablePath("sales", name)+"?purgeRequested="+purge, "")
		return func() []string {
			keys, err := box.Objects("lake", strings.TrimPrefix(location, "s3://lake/"))
			assert.NoError(t, err)
			return keys
		}
	}
	kept, pending, purged := drop("kept", "0", "false"), drop("pending", "3600", "true"), drop("purged", "0", "True")
	require.Eventually(t, func() bool { return len(purged()) == 0 }, time.Minute, 50*time.Millisecond)
	assert.Len(t, kept(), 2)
	assert.Len(t, pending(), 2)
}

func TestOldMetadataFilesAreDeleted(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := sales(box)
	for i := range 6 {
		catalog.Commit("sales", "orders", fmt.Sprintf(`{"action":"set-properties","updates":{"write.metadata.previous-versions-max":"2","n":"%d"}}`, i))
	}
	files, err := box.Objects("lake", "")
	require.NoError(t, err)
	assert.Len(t, files, 3)
}
