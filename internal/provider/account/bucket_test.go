package account_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

const warehouse = sandbox.AccountID + "_lake"

func bucket(arguments string) string {
	return "resource \"lakehouse_bucket\" \"lake\" {\nname = \"lake\"\n" + arguments + "\n}\n"
}

func catalog(arguments string) string {
	return "resource \"lakehouse_catalog\" \"lake\" {\nbucket = lakehouse_bucket.lake.name\n" + arguments + "\n}\n"
}

func writes(box *acctest.Sandbox) (sent []string) {
	for _, request := range box.Requests() {
		if request.IsWrite() {
			sent = append(sent, request.String())
		}
	}
	return sent
}

func requireContainsAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		require.Contains(t, text, part)
	}
}

func TestBucketAndCatalogThroughDriftAndLoss(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	// A name that is used again keeps its first location, whatever the hint.
	box.API("POST", "/r2/buckets", `{"name":"lake","locationHint":"wnam"}`)
	box.API("DELETE", "/r2/buckets/lake", "")
	w := box.Workspace(acctest.Terraform)
	w.Config(bucket("location_hint = \"ENAM\"\nstorage_class = \"infrequent_access\""), catalog("")).Apply()
	require.Equal(t, "wnam", w.Resource("lakehouse_bucket.lake").Get("location").Str)
	require.Equal(t, "InfrequentAccess", box.API("GET", "/r2/buckets/lake", "").Get("storage_class").Str)
	require.Equal(t, warehouse, w.Resource("lakehouse_catalog.lake").Get("name").Str)
	require.Equal(t, box.CatalogURI("lake"), w.Resource("lakehouse_catalog.lake").Get("uri").Str)

	w.Config(bucket(`location_hint = "apac"`), catalog("")).PlanIsEmpty()

	box.Catalog("lake").CreateNamespace("sales")
	box.API("POST", "/basin-catalog/lake/disable", "")
	applied := w.Config(bucket(`storage_class = "Standard"`), catalog("")).Apply()
	requireContainsAll(t, applied, `"inactive" -> "active"`, "0 added, 2 changed, 0 destroyed")
	require.Equal(t, "Standard", box.API("GET", "/r2/buckets/lake", "").Get("storage_class").Str)
	box.Catalog("lake").Do("GET", acctest.NamespacePath("sales"), "")

	// The catalog outlives its bucket, so the new bucket's comes back with what it held.
	box.API("POST", "/basin-catalog/lake/disable", "")
	box.API("DELETE", "/r2/buckets/lake", "")
	requireContainsAll(t, w.Apply(), "2 added, 0 changed, 0 destroyed", "Bucket lake had a disabled catalog")
}

func TestDestroyIsGuarded(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	w := box.Workspace(acctest.Terraform)
	w.Config(bucket(""), catalog("")).Apply()
	lake := box.Catalog("lake")
	lake.CreateNamespace("sales")
	lake.CreateNamespace("sales.eu")
	lake.CreateTable("sales.eu", "orders", "id long")

	box.API("POST", "/basin-catalog/lake/disable", "")
	requireContainsAll(t, w.ApplyFails("-destroy"), "Bucket lake holds objects", "It holds 1 namespace (sales)", "force_destroy = true")
	require.Equal(t, "inactive", box.API("GET", "/basin-catalog/lake", "").Get("status").Str)

	w.Config(bucket("force_destroy = true"), `removed {
  from = lakehouse_catalog.lake
  lifecycle { destroy = false }
}`).Apply()
	requireContainsAll(t, w.ApplyFails("-destroy"), "may belong to tables", "The catalog is disabled")
	box.API("POST", "/basin-catalog/lake/enable", "")
	require.Contains(t, w.ApplyFails("-destroy"), "Its catalog holds 1 table (sales.eu.orders)")
	lake.Metadata("sales.eu", "orders")

	w.Config(bucket(""), catalog("force_destroy = true"), "import {\nto = lakehouse_catalog.lake\nid = \"lake\"\n}").Apply()
	requireContainsAll(t, w.ApplyFails("-destroy"), "deletes it with 1 table (sales.eu.orders)", "Cannot destroy bucket lake", "It holds objects, and nothing was deleted")
	files, err := box.Objects("lake", "")
	require.NoError(t, err)
	require.NotEmpty(t, files)

	w.Config(bucket("force_destroy = true")).Apply()
	require.Contains(t, w.Destroy(), "this apply deletes them for good")
	require.Empty(t, box.API("GET", "/r2/buckets", "").Get("buckets").Array())
	require.Empty(t, box.NewCatalog("lake").Do("GET", "/namespaces", "").Get("namespaces").Array())
}

func TestErrorsSayWhatToDo(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.NewCatalog("lake")
	w := box.Workspace(acctest.Terraform).Config(bucket(""), fmt.Sprintf(`
provider "lakehouse" {}
provider "lakehouse" {
  alias     = "weak"
  api_token = %q
}
provider "lakehouse" {
  alias     = "rejected"
  api_token = "not-a-real-token"
}
resource "lakehouse_catalog" "taken" { bucket = "lake" }
resource "lakehouse_catalog" "nowhere" {
  bucket = "no-such-bucket"
}
resource "lakehouse_bucket" "weak" {
  provider = lakehouse.weak
  name     = "weak"
}
resource "lakehouse_catalog" "weak" {
  provider = lakehouse.weak
  bucket   = "lake"
}
resource "lakehouse_token" "rejected" {
  provider = lakehouse.rejected
  name     = "t"
  access   = "read"
  buckets  = ["lake"]
}`, box.TokenWith(store.StorageRead)))
	requireContainsAll(t, w.ApplyFails(),
		"Bucket lake already exists", `to = lakehouse_bucket.<name> id = "lake"`, "The catalog of bucket lake already exists",
		"has no such bucket", `permission "Workers R2 Storage Write"`, `permission "Workers R2 Data Catalog Read"`,
		`CLOUDFLARE_API_TOKEN) must be valid and have the permission "Account API Tokens Read"`)
	require.Empty(t, w.Resources())

	w = box.Workspace(acctest.Terraform).Config(bucket(""))
	w.Env = append(w.Env, "CLOUDFLARE_API_TOKEN=", "CLOUDFLARE_ACCOUNT_ID=")
	requireContainsAll(t, w.ApplyFails(), "CLOUDFLARE_API_TOKEN", "CLOUDFLARE_ACCOUNT_ID")
}

func TestBadArgumentsFailAtValidate(t *testing.T) {
	t.Parallel()
	token := func(arguments string) string { return `lakehouse_token|name = "t"` + "\n" + arguments }
	reader := func(arguments string) string { return token("access = \"read\"\nbuckets = [\"lake\"]\n" + arguments) }
	jobs := func(arguments string) string {
		return "lakehouse_catalog_maintenance|catalog = \"" + warehouse + "\"\n" + arguments
	}
	cases := map[string]string{
		`Did you mean "my-lake"?`:                      `lakehouse_bucket|name = "My_Lake"`,
		`Did you mean "weur"?`:                         "lakehouse_bucket|name = \"lake\"\nlocation_hint = \"weu\"",
		"`Standard`, `InfrequentAccess`":               "lakehouse_bucket|name = \"lake\"\nstorage_class = \"glacier\"",
		`its bucket is "lake"`:                         `lakehouse_catalog|bucket = "` + warehouse + `"`,
		"no space at either end":                       "lakehouse_token|name = \"t \"\naccess = \"read\"\nbuckets = [\"lake\"]",
		"one of `read`, `write`":                       token("access = \"admin\"\nbuckets = [\"lake\"]"),
		"buckets set must contain at least 1":          token("access = \"read\"\nbuckets = []"),
		`"2030-01-31": a time needs`:                   reader(`expires_on = "2030-01-31"`),
		`"office": it must be an IP address`:           reader(`allowed_ips = ["office"]`),
		"target_size_mb is 100, and must be one of":    jobs("compaction = { target_size_mb = 100 }"),
		`Did you mean "enabled"?`:                      jobs(`snapshot_expiration = { enable = false, max_age = "1d" }`),
		`Did you mean "min_snapshots"?`:                jobs(`snapshot_expiration = { max_age = "1d", min_snapshots_to_keep = 500 }`),
		"min_snapshots is 0":                           jobs(`snapshot_expiration = { max_age = "1d", min_snapshots = 0 }`),
		"min_snapshots is 1.5":                         jobs(`snapshot_expiration = { max_age = "1d", min_snapshots = 1.5 }`),
		`max_age is "30"`:                              jobs(`snapshot_expiration = { max_age = 30 }`),
		"it has no default age":                        jobs(`snapshot_expiration = {}`),
		"it must be an object":                         jobs(`compaction = true`),
		`"token_wo_version" must be specified`:         jobs(`token_wo = "x"`),
		"maintenance is for R2's catalogs":             `lakehouse_catalog_maintenance|catalog = "lake"`,
		"configured: [compaction,snapshot_expiration]": "lakehouse_table_maintenance|catalog = \"" + warehouse + "\"\nnamespace = \"n\"\ntable = \"t\"",
	}
	var blocks, messages []string
	for message, text := range cases {
		resourceType, arguments, _ := strings.Cut(text, "|")
		blocks, messages = append(blocks, fmt.Sprintf("resource %q \"r%d\" {\n%s\n}", resourceType, len(blocks), arguments)), append(messages, message)
	}
	output := acctest.NewWorkspace(t, acctest.Terraform).Config(blocks...).Fail("validate")
	requireContainsAll(t, output, messages...)
	require.Equal(t, len(cases), strings.Count(output, "Error: "))
}
