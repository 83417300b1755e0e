package account_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

const (
	catalogJobs = "/basin-catalog/lake/maintenance-configs"
	withWriter  = "token = lakehouse_token.job.value\n"
)

func tableJobs(table string) string {
	return "/basin-catalog/lake/namespaces/sales/tables/" + table + "/maintenance-configs"
}

// jobsAt gives the settings at a path as "compaction size, expiration age count".
func jobsAt(box *acctest.Sandbox, path string) string {
	c := box.API("GET", path, "").Get("maintenance_config")
	return fmt.Sprintf("%s %s, %s %s %s", c.Get("compaction.state"), c.Get("compaction.target_size_mb"),
		c.Get("snapshot_expiration.state"), c.Get("snapshot_expiration.max_snapshot_age"), c.Get("snapshot_expiration.min_snapshots_to_keep"))
}

func catalogMaintenance(arguments string) string {
	return "resource \"lakehouse_catalog_maintenance\" \"lake\" {\ncatalog = lakehouse_catalog.lake.name\n" + arguments + "\n}\n"
}

func tableMaintenance(table, arguments string) string {
	return fmt.Sprintf("resource \"lakehouse_table_maintenance\" \"t\" {\ncatalog = lakehouse_catalog_maintenance.lake.catalog\nnamespace = \"sales\"\ntable = %s\n%s\n}\n", table, arguments)
}

// credentialsSent lists the tokens that were stored for maintenance since the request log was reset.
func credentialsSent(box *acctest.Sandbox) (sent []string) {
	for _, request := range box.Requests(sandbox.API) {
		if strings.HasSuffix(request.Path, "/credential") {
			sent = append(sent, strings.Split(request.Body, `"`)[3])
		}
	}
	return sent
}

func TestCatalogMaintenanceFollowsItsTokenAndDrift(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	w := box.Workspace(acctest.Terraform)
	stack := bucket("") + catalog("") + token("job", "write", "")
	secret := func() []string { return []string{w.Resource("lakehouse_token.job").Get("value").Str} }
	apply := func(hcl ...string) string {
		box.ResetRequests()
		return w.Config(hcl...).Apply()
	}

	jobs := "compaction = {}\nsnapshot_expiration = { max_age = \"48 hours\", min_snapshots = \"5\" }"
	apply(stack, catalogMaintenance(withWriter+jobs))
	require.Equal(t, "enabled 128, enabled 2d 5", jobsAt(box, catalogJobs))
	require.Equal(t, secret(), credentialsSent(box))

	box.API("POST", catalogJobs, `{"snapshot_expiration":{"max_snapshot_age":"2880m"}}`)
	w.PlanIsEmpty()

	// An omitted job is off, and changing settings does not send the token again.
	box.API("POST", catalogJobs, `{"compaction":{"target_size_mb":"512"}}`)
	require.Contains(t, apply(stack, catalogMaintenance(withWriter+"compaction = {}")), "512")
	require.Regexp(t, "^enabled 128, disabled", jobsAt(box, catalogJobs))
	require.Empty(t, credentialsSent(box))

	writeOnly := catalogMaintenance("token_wo = lakehouse_token.job.value\ntoken_wo_version = lakehouse_token.job.id\ncompaction = {}")
	apply(stack, writeOnly)
	require.NotContains(t, w.Resource("lakehouse_catalog_maintenance.lake").Raw, secret()[0])

	revoked := secret()
	box.API("DELETE", "/tokens/"+w.Resource("lakehouse_token.job").Get("id").Str, "")
	apply(stack, writeOnly)
	require.NotEqual(t, revoked, secret())
	require.Equal(t, secret(), credentialsSent(box), "a new token reaches the catalog in the same apply")

	box.API("POST", "/basin-catalog/lake/disable", "")
	require.Contains(t, apply(stack, writeOnly), "0 added, 2 changed, 0 destroyed")
	require.Equal(t, secret(), credentialsSent(box))

	apply(stack, `data "lakehouse_catalog" "lake" { bucket = "lake" }`)
	require.Regexp(t, "^disabled .*, disabled", jobsAt(box, catalogJobs))
	before := w.Resource("data.lakehouse_catalog.lake")
	require.JSONEq(t, `{"enabled": true, "target_size_mb": 128}`, before.Get("compaction").Raw)
	require.Equal(t, []string{warehouse, "active", "present", box.S3URL}, acctest.Strings(before.Get("[name,status,credential_status,s3_endpoint]")))
}

func TestMaintenanceRefusesTokensThatWouldNotWork(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.NewCatalog("lake")
	maintenance := func(label, arguments string) string {
		return fmt.Sprintf("resource \"lakehouse_catalog_maintenance\" %q {\ncatalog = %q\ncompaction = {}\n%s\n}\n", label, warehouse, arguments)
	}
	w := box.Workspace(acctest.Terraform)
	w.Config(ephemeralToken, maintenance("none", ""), maintenance("ephemeral", "token_wo = ephemeral.lakehouse_token.run.value\ntoken_wo_version = \"1\""))
	requireContainsAll(t, w.PlanFails(), "Maintenance needs a token", "This is an ephemeral lakehouse_token")

	// The refusal echoes the token, as a careless server might.
	const wrong = "not-a-real-token"
	box.SetFaults(func(request sandbox.Request) *sandbox.Fault {
		if !strings.Contains(request.Body, wrong) {
			return nil
		}
		return &sandbox.Fault{Status: http.StatusBadRequest, Body: `{"errors":[{"code":30004,"message":"Invalid credential ` + wrong + `"}]}`}
	})
	w.Env = append(w.Env, "TF_VAR_wrong="+wrong)
	w.Config(token("job", "read", ""), maintenance("reader", withWriter), `variable "wrong" {}`, maintenance("wrong", "token = var.wrong\ntimeouts = { create = \"1s\" }"))
	failed := w.ApplyFails()
	requireContainsAll(t, failed, `Token "job" may not write to bucket lake`, "refused as a maintenance credential")
	require.NotContains(t, failed, wrong)
	require.Equal(t, "absent", box.API("GET", catalogJobs, "").Get("credential_status").Str)
}

func TestTablesThatMaintenanceMissesAreNamedWithTheFix(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	w := box.Workspace(acctest.Terraform)
	stack := bucket("") + catalog("") + token("job", "write", "")
	w.Config(stack).Apply()
	lake := box.Catalog("lake")
	lake.CreateNamespace("sales")
	for i := range 51 {
		lake.CreateTable("sales", fmt.Sprintf("t%02d", i), "id long")
	}
	lake.CreateTable("sales", `z "${x}"`, "id long")

	stack += catalogMaintenance(withWriter + "compaction = { target_size_mb = 256 }")
	output := w.Config(stack).Run("apply", "-auto-approve").Output
	require.Contains(t, output, "Maintenance does not run on 2 of the tables in bucket lake")
	require.Regexp(t, "^disabled", jobsAt(box, tableJobs("t50")))

	fix := regexp.MustCompile(`(?s)resource "lakehouse_table_maintenance" "left_out".*?\n  }`).FindString(output)
	require.Contains(t, w.Config(stack, strings.ReplaceAll(fix, "<name>", "lake")).Apply(), "2 added")
	require.Regexp(t, "^enabled 256", jobsAt(box, tableJobs("t50")))
	require.Regexp(t, "^enabled 256", jobsAt(box, tableJobs("z%20%22$%7Bx%7D%22")))
}

func TestTableMaintenanceFollowsItsTable(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	w := box.Workspace(acctest.Terraform)
	stack := func(table, catalogJobs, tableJobs string) *acctest.Workspace {
		return w.Config(bucket(""), catalog(""), token("job", "write", ""), catalogMaintenance(withWriter+catalogJobs), tableJobs, `
resource "lakehouse_namespace" "sales" {
  catalog = lakehouse_catalog.lake.name
  name    = "sales"
}
resource "lakehouse_table" "t" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "`+table+`"
  columns   = [{ name = "id", type = "long" }]
}`)
	}
	const expiry = "compaction = {}\nsnapshot_expiration = { max_age = \"1d\" }"
	override := tableMaintenance("lakehouse_table.t.name", `snapshot_expiration = { max_age = "52w" }`)
	require.Contains(t, stack("orders", "", override).ApplyFails(), "Give the catalog a lakehouse_catalog_maintenance with snapshot_expiration")

	stack("orders", expiry, override).Apply()
	require.Equal(t, "enabled 128, enabled 364d 100", jobsAt(box, tableJobs("orders")))
	uuid := w.Resource("lakehouse_table.t").Get("uuid").Str

	// Compaction is not configured, so it is left alone; the age is put back.
	box.API("POST", tableJobs("orders"), `{"compaction":{"target_size_mb":"64"},"snapshot_expiration":{"max_snapshot_age":"2d"}}`)
	requireContainsAll(t, stack("sold", expiry, override).Apply(), `"2d" -> "52w"`, "0 added, 2 changed, 0 destroyed")
	require.Equal(t, "enabled 64, enabled 364d 100", jobsAt(box, tableJobs("sold")))
	require.Equal(t, uuid, w.Resource("lakehouse_table_maintenance.t").Get("table_uuid").Str)

	box.Catalog("lake").Do("DELETE", acctest.TablePath("sales", "sold")+"?purgeRequested=false", "")
	require.Contains(t, w.Apply(), "2 added, 0 changed, 0 destroyed")
	require.Equal(t, "enabled 128, enabled 364d 100", jobsAt(box, tableJobs("sold")))

	require.Contains(t, stack("sold", expiry, "").Apply(), "The maintenance settings of table sales.sold stay in force")
	require.Equal(t, "enabled 128, enabled 364d 100", jobsAt(box, tableJobs("sold")))
}
