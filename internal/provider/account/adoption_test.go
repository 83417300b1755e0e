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

// writerPolicies are a writer's, in an order and grouping of their own.
var writerPolicies = fmt.Sprintf(`[
  {"effect":"allow","permission_groups":[{"id":%q}],"resources":{"com.cloudflare.edge.r2.bucket.%s_default_lake":"*"}},
  {"effect":"allow","permission_groups":[{"id":%q}],"resources":{"com.cloudflare.api.account.%[2]s":"*"}}
]`, store.ItemWrite, sandbox.AccountID, store.CatalogWrite)

// buildByHand makes one of everything without Terraform, and returns the token.
func buildByHand(box *acctest.Sandbox) acctest.JSON {
	box.API("POST", "/r2/buckets", `{"name":"lake","locationHint":"enam","storageClass":"InfrequentAccess"}`)
	box.API("POST", "/basin-catalog/lake/enable", "")
	box.Catalog("lake").CreateNamespace("sales")
	box.Catalog("lake").CreateTable("sales", "orders", "id long")
	made := box.API("POST", "/tokens", `{"name":"job","expires_on":"2090-01-01T00:00:00Z","policies":`+writerPolicies+"}")
	box.API("POST", "/basin-catalog/lake/credential", `{"token":`+made.Get("value").Raw+"}")
	box.API("POST", catalogJobs, `{"compaction":{"state":"enabled"},"snapshot_expiration":{"state":"enabled","max_snapshot_age":"36h"}}`)
	box.API("POST", tableJobs("orders"), `{"compaction":{"state":"disabled"},"snapshot_expiration":{"state":"disabled"}}`)
	box.ResetRequests()
	return made
}

func TestImportGeneratesConfigurationThatPlansNothing(t *testing.T) {
	t.Parallel()
	for name, cli := range map[string]acctest.CLI{"id": acctest.OpenTofu, "identity": acctest.Terraform} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := acctest.NewSandbox(t)
			id := buildByHand(box).Get("id").Str
			var blocks []string
			for resourceType, parts := range map[string][]string{
				"bucket": {"name", "lake"}, "catalog": {"bucket", "lake"}, "token": {"id", id}, "catalog_maintenance": {"catalog", warehouse},
				"table_maintenance": {"catalog", warehouse, "namespace", "sales", "table", "orders"},
			} {
				var values, members []string
				for i := 0; i < len(parts); i += 2 {
					values, members = append(values, parts[i+1]), append(members, fmt.Sprintf("%s = %q", parts[i], parts[i+1]))
				}
				forms := map[string]string{"id": fmt.Sprintf("%q", strings.Join(values, "/")), "identity": "{" + strings.Join(members, ", ") + "}"}
				blocks = append(blocks, fmt.Sprintf("import {\nto = lakehouse_%s.it\n%s = %s\n}", resourceType, name, forms[name]))
			}
			w := box.Workspace(cli).Config(blocks...)
			w.Plan("-generate-config-out=generated.tf")
			require.Contains(t, w.Apply(), "5 imported, 0 added, 0 changed, 0 destroyed")
			requireContainsAll(t, strings.Join(strings.Fields(w.Read("generated.tf")), " "), `max_age = "36h"`, `access = "write"`, `"InfrequentAccess"`, "enabled = false")
			require.Empty(t, writes(box))

			box.ResetRequests()
			w.PlanIsEmpty()
			require.Len(t, box.Requests(sandbox.API), 5, "one call a resource")
		})
	}
}

func TestImportSaysWhyNot(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	wide := box.API("POST", "/tokens", `{"name":"wide","policies":`+strings.Replace(writerPolicies, string(store.CatalogWrite), string(store.StorageWrite), 1)+"}")
	w := box.Workspace(acctest.Terraform).Config(bucket(""), token("job", "write", ""), `
import {
  to = lakehouse_bucket.lake
  id = "lake"
}
import {
  to = lakehouse_token.job
  id = `+wide.Get("id").Raw+`
}`)
	requireContainsAll(t, w.PlanFails(), "no such bucket in the default jurisdiction", `it has "allow Workers R2 Storage Write`)
	for _, request := range box.Requests() {
		require.Equal(t, strings.Contains(request.Path, "/r2/"), request.Header.Get("Cf-R2-Jurisdiction") == "default", request.String())
	}
}

func TestQueryFindsBucketsAndCatalogs(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	buildByHand(box)
	box.NewCatalog("lake-off")
	box.API("POST", "/basin-catalog/lake-off/disable", "")
	// These come first by name, and push the others to a second page.
	for i := range 1000 {
		box.API("POST", "/r2/buckets", fmt.Sprintf(`{"name":"b-%d"}`, i))
	}
	box.ResetRequests()
	w := box.Workspace(acctest.Terraform).Config(`provider "lakehouse" {}`)
	w.Write("find.tfquery.hcl", `
list "lakehouse_bucket" "all" {
  provider = lakehouse
  config { prefix = "lake" }
}
list "lakehouse_catalog" "all" { provider = lakehouse }`)
	w.Run("query", "-generate-config-out=generated.tf")
	require.Len(t, box.Requests(sandbox.API), 3)
	require.Contains(t, w.Apply(), "3 imported, 0 added, 0 changed, 0 destroyed")
	require.Empty(t, writes(box))
}

// officialProvider stands in for the address of Cloudflare's provider, of which only the last part counts.
const officialProvider = "terraform.local/cloudflare/cloudflare"

// withOfficialState starts a workspace from a state file of Cloudflare's provider. Each resource is a type, a name, a schema version and attributes.
func withOfficialState(t *testing.T, w *acctest.Workspace, resources ...[4]string) *acctest.Workspace {
	t.Helper()
	entries := make([]string, len(resources))
	for i, r := range resources {
		entries[i] = fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"%s\"]",
  "instances":[{"schema_version":%s,"attributes":{"account_id":%q,%s},"sensitive_attributes":[]}]}`, r[0], r[1], officialProvider, r[2], sandbox.AccountID, r[3])
	}
	w.Write("terraform.tfstate", `{"version":4,"terraform_version":"1.11.0","serial":1,"lineage":"5d8f5a2c-0000-4000-8000-000000000000","outputs":{},"resources":[`+strings.Join(entries, ",")+"]}")
	w.AddProvider(officialProvider, acctest.ProviderBinary(t))
	return w
}

func moved(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}" }

// officialPolicies stores each policy's resources as a JSON string, as that provider does.
func officialPolicies(token acctest.JSON) string {
	var policies []string
	for _, policy := range token.Get("policies").Array() {
		policies = append(policies, fmt.Sprintf(`{"effect":"allow","permission_groups":[{"id":%s}],"resources":%q}`, policy.Get("permission_groups.0.id").Raw, policy.Get("resources").Raw))
	}
	return "[" + strings.Join(policies, ",") + "]"
}

func TestMovedFromCloudflaresProvider(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		box := acctest.NewSandbox(t)
		made := buildByHand(box)
		box.API("POST", "/r2/buckets", `{"name":"old"}`)
		box.ResetRequests()
		w := withOfficialState(t, box.Workspace(cli),
			[4]string{"cloudflare_r2_bucket", "lake", "500", `"id":"lake","name":"lake","location":"ENAM","jurisdiction":"default","storage_class":"InfrequentAccess","creation_date":"2026-01-01T00:00:00.000Z"`},
			[4]string{"cloudflare_r2_bucket", "old", "0", `"id":"old","name":"old","location":"wnam"`},
			[4]string{"cloudflare_r2_data_catalog", "lake", "500", `"id":"550e8400-e29b-41d4-a716-446655440000","bucket_name":"lake","name":"` + warehouse + `","bucket":null,"status":null,"credential_status":null,"maintenance_config":null`},
			[4]string{"cloudflare_account_token", "job", "501", fmt.Sprintf(`"id":%s,"name":"job","value":%s,"status":"active","expires_on":"2090-01-01T00:00:00Z","not_before":null,
  "issued_on":"2026-01-01T00:00:00Z","modified_on":"2026-01-01T00:00:00Z","last_used_on":null,"condition":null,"provisioner_id":null,"policies":%s`, made.Get("id").Raw, made.Get("value").Raw, officialPolicies(made))},
		)
		w.Config(bucket(`location_hint = "enam"`), catalog(""), token("job", "write", `expires_on = "2090-01-01T00:00:00Z"`), `resource "lakehouse_bucket" "old" { name = "old" }`,
			moved("cloudflare_r2_bucket.lake", "lakehouse_bucket.lake"), moved("cloudflare_r2_bucket.old", "lakehouse_bucket.old"),
			moved("cloudflare_r2_data_catalog.lake", "lakehouse_catalog.lake"), moved("cloudflare_account_token.job", "lakehouse_token.job"))
		require.Contains(t, w.Apply(), "0 added, 0 changed, 0 destroyed")
		require.Equal(t, made.Get("value").Str, w.Resource("lakehouse_token.job").Get("value").Str)
		require.Equal(t, box.CatalogURI("lake"), w.Resource("lakehouse_catalog.lake").Get("uri").Str)
		require.Empty(t, writes(box))
	})
}

func TestMovedSaysWhyNot(t *testing.T) {
	t.Parallel()
	w := withOfficialState(t, acctest.NewSandbox(t).Workspace(acctest.Terraform),
		[4]string{"cloudflare_r2_bucket", "lake", "500", `"id":"lake","name":"lake","jurisdiction":"eu"`},
		[4]string{"cloudflare_account_token", "job", "0", `"id":"1","name":"job","value":"the-secret","policies":` + strings.Replace(writerPolicies, string(store.ItemWrite), string(store.ItemRead), 1)},
		[4]string{"cloudflare_api_token", "user", "501", `"id":"2","name":"user"`},
	)
	w.Config(bucket(""), token("job", "write", ""), token("user", "read", ""), moved("cloudflare_r2_bucket.lake", "lakehouse_bucket.lake"),
		moved("cloudflare_account_token.job", "lakehouse_token.job"), moved("cloudflare_api_token.user", "lakehouse_token.user"))
	failed := w.PlanFails()
	requireContainsAll(t, failed, `jurisdiction "eu"`, `it lacks "allow Workers R2 Storage Bucket Item Write on bucket lake"`, "It belongs to a user")
	require.NotContains(t, failed, "the-secret")
}
