package sandbox_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

// outcome is "404/10006" for Cloudflare's errors, "404/Type" for Iceberg's, and otherwise the status alone.
func outcome(response acctest.Response) string {
	if detail := response.Get("errors.0.code").String() + response.Get("error.type").Str; detail != "" {
		return fmt.Sprintf("%d/%s", response.Status, detail)
	}
	return strconv.Itoa(response.Status)
}

type exchange struct{ method, path, body, outcome string }

func play(t *testing.T, send func(method, path, body string) acctest.Response, exchanges []exchange) {
	t.Helper()
	for _, e := range exchanges {
		response := send(e.method, e.path, e.body)
		assert.Equal(t, e.outcome, outcome(response), "%s %s %s: %s", e.method, e.path, e.body, response.Body)
	}
}

func as(box *acctest.Sandbox, token string) func(method, path, body string) acctest.Response {
	return func(method, path, body string) acctest.Response { return box.TryAPI(token, method, path, body) }
}

func TestBuckets(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	play(t, as(box, box.Token), []exchange{
		{"POST", "/r2/buckets", `{"name":"Lake"}`, "400/10005"},
		{"POST", "/r2/buckets", `{"name":`, "400/6007"},
		{"GET", "/r2/buckets/lake", "", "404/10006"},
		{"POST", "/r2/buckets", `{"name":"lake","locationHint":"weur"}`, "200"},
		{"POST", "/r2/buckets", `{"name":"lake"}`, "409/10004"},
		{"POST", "/r2/buckets", `{"name":"lake-2"}`, "200"},
		{"PUT", "/r2/buckets/lake/objects/a/b", "content", "200"},
		{"PUT", "/r2/buckets/lake/objects/c", "content", "200"},
		{"PUT", "/r2/buckets/lake-2/objects/a/b", "content", "200"},
		{"DELETE", "/r2/buckets/lake", "", "409/10008"},
	})
	first := box.TryAPI(box.Token, "GET", "/r2/buckets?per_page=1", "")
	second := box.TryAPI(box.Token, "GET", "/r2/buckets?per_page=1&cursor="+first.Get("result_info.cursor").Str, "")
	assert.Equal(t, []string{"lake-2"}, acctest.Strings(second.Get("result.buckets.#.name")))
	assert.False(t, second.Get("result_info.cursor").Exists())

	job := box.API("POST", "/r2/buckets/lake/jobs", `{"jobType":"prefixDelete","prefix":"a/"}`)
	assert.Equal(t, "COMPLETED", box.API("GET", "/r2/buckets/lake/jobs/"+job.Get("id").Str, "").Get("status").Str)
	assert.Equal(t, []string{"c"}, acctest.Strings(box.API("GET", "/r2/buckets/lake/objects", "").Get("#.key")))
	assert.Len(t, box.API("GET", "/r2/buckets/lake-2/objects", "").Array(), 1)
	box.API("DELETE", "/r2/buckets/lake/objects", `["c"]`)
	box.API("DELETE", "/r2/buckets/lake", "")
	assert.Equal(t, "WEUR", box.API("POST", "/r2/buckets", `{"name":"lake","locationHint":"oc"}`).Get("location").Str)
}

func TestCatalogOutlivesItsBucket(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := sales(box)
	play(t, as(box, box.Token), []exchange{
		{"POST", "/basin-catalog/absent/enable", "", "404/40406"},
		{"POST", "/basin-catalog/lake/delete", "", "409/40901"},
		{"POST", "/basin-catalog/lake/disable", "", "204"},
		{"GET", "/basin-catalog/lake", "", "200"},
		{"GET", "/basin-catalog/lake/namespaces", "", "404/40402"},
	})
	assert.Equal(t, "404/WarehouseNotFound", outcome(catalog.Try("GET", orders, "")))
	box.API("POST", "/r2/buckets/lake/jobs", `{"jobType":"prefixDelete","prefix":""}`)
	box.API("DELETE", "/r2/buckets/lake", "")

	box.NewCatalog("lake")
	assert.Equal(t, "200", outcome(catalog.Try("GET", orders, "")))
	box.API("POST", "/basin-catalog/lake/delete?force=true", "")
	assert.Equal(t, "404/40401", outcome(box.TryAPI(box.Token, "GET", "/basin-catalog/lake", "")))
	box.API("POST", "/basin-catalog/lake/enable", "")
	assert.Empty(t, catalog.Do("GET", "/namespaces", "").Get("namespaces").Array())
}

func TestMaintenance(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := box.NewCatalog("lake")
	catalog.CreateNamespace("a")
	for i := range 52 {
		catalog.CreateTable("a", fmt.Sprintf("t%02d", i), "id long")
	}
	const (
		settings = "/basin-catalog/lake/maintenance-configs"
		compact  = `{"compaction":{"state":"enabled","target_size_mb":"256"}}`
		expire   = `{"snapshot_expiration":{"state":"enabled","max_snapshot_age":"36h"}}`
	)
	of := func(table string) string {
		return "/basin-catalog/lake/namespaces/a/tables/" + table + "/maintenance-configs"
	}
	play(t, as(box, box.Token), []exchange{
		{"POST", settings, compact, "400/40010"},
		{"POST", "/basin-catalog/lake/credential", `{"token":"wrong"}`, "400/30004"},
		{"POST", "/basin-catalog/lake/credential", `{"token":"` + box.TokenWith() + `"}`, "400/30005"},
		{"POST", "/basin-catalog/lake/credential", `{"token":"` + box.Token + `"}`, "200"},
		{"POST", settings, `{"compaction":{"target_size_mb":128}}`, "400/6007"},
		{"POST", settings, `{"compaction":{"target_size_mb":"100"}}`, "400/40001"},
		{"POST", settings, `{"snapshot_expiration":{"max_snapshot_age":"1w"}}`, "400/40001"},
		{"POST", of("t00"), expire, "400/40013"},
		{"POST", settings, compact, "200"},
		{"POST", settings, expire, "200"},
		{"POST", of("t00"), `{"snapshot_expiration":{"min_snapshots_to_keep":5}}`, "200"},
		{"POST", of("t51"), compact, "200"},
		{"GET", of("absent"), "", "404/40403"},
	})
	catalog.CreateTable("a", "u", "id long")
	for table, state := range map[string]string{"t49": "enabled", "t50": "disabled", "t51": "enabled", "u": "enabled"} {
		assert.Equal(t, state, box.API("GET", of(table), "").Get("maintenance_config.compaction.state").Str, table)
	}
	catalog.Do("POST", "/tables/rename", `{"source":{"namespace":["a"],"name":"t00"},"destination":{"namespace":["a"],"name":"z"}}`)
	assert.JSONEq(t, `{"state":"enabled","max_snapshot_age":"36h","min_snapshots_to_keep":5}`, box.API("GET", of("z"), "").Get("maintenance_config.snapshot_expiration").Raw)

	page := box.API("GET", "/basin-catalog/lake/namespaces/a/tables?page_size=51", "")
	require.Len(t, page.Get("identifiers").Array(), 51)
	rest := box.API("GET", "/basin-catalog/lake/namespaces/a/tables?return_uuids=true&page_token="+page.Get("next_page_token").Str, "")
	assert.Equal(t, []string{"u", "z"}, acctest.Strings(rest.Get("identifiers.#.name")))
	assert.Equal(t, catalog.Metadata("a", "z").Get("table-uuid").Str, rest.Get("table_uuids.1").Str)
}
