package live_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/cloudflare"
)

const readAsEphemeral = `
ephemeral "lakehouse_token" "run" {
  name    = var.bucket
  access  = "read"
  buckets = [var.bucket]
}
provider "lakehouse" {
  alias     = "run"
  api_token = ephemeral.lakehouse_token.run.value
}
data "lakehouse_files" "customers" {
  provider  = lakehouse.run
  catalog   = lakehouse_table.customers.catalog
  namespace = "sales"
  table     = "customers"
}`

func TestProductionExampleFromApplyToDestroy(t *testing.T) {
	t.Parallel()
	a := openAccount(t)
	w := acctest.NewWorkspace(t, acctest.Terraform, a.env...).CopyFrom("examples/production")
	w.Env = append(w.Env, "TF_VAR_bucket="+a.run)
	w.Apply()

	python := func(role, script string) string {
		t.Helper()
		token := "LAKEHOUSE_TOKEN=" + w.Output("environment").Get(role+".LAKEHOUSE_TOKEN").Str
		result := acctest.Python(t, w.Output("engines").Get("pyiceberg").Str+"table = catalog.load_table('sales.customers')\n"+script, token)
		require.Zero(t, result.ExitCode, result.Output)
		return result.Stdout
	}
	python("writer", `table.append(pa.Table.from_pylist([{"id": 1, "name": "Ada"}], schema=table.schema().as_arrow()))`)
	w.PlanIsEmpty()

	// One apply enables the catalog again, rotates every token and renames a column.
	require.NoError(t, a.client.DisableCatalog(t.Context(), a.run))
	w.Write("rename_override.tf", `resource "lakehouse_table" "customers" {
  columns = [
    { name = "id", type = "long", required = true },
    { name = "full_name", type = "string", renamed_from = "name" },
  ]
  drop_columns = ["address"]
}`)
	w.Env = append(w.Env, "TF_VAR_token_generation=2", "TF_VAR_allow_destroy=true")
	w.Apply()
	require.Equal(t, "[{'id': 1, 'full_name': 'Ada'}]\n", python("reader", "print(table.scan().to_arrow().to_pylist())"))

	warehouse := cloudflare.Warehouse(a.id, a.run)
	imports := readAsEphemeral
	forget := []string{"state", "rm"}
	for address, id := range map[string]string{
		"lakehouse_table.orders": warehouse + "/sales/orders", "lakehouse_catalog.lake": a.run, "lakehouse_bucket.lake": a.run,
		"lakehouse_catalog_maintenance.lake": warehouse, "lakehouse_table_maintenance.clicks": warehouse + "/sales/clicks",
	} {
		imports, forget = imports+fmt.Sprintf("\nimport {\nto = %s\nid = %q\n}", address, id), append(forget, address)
	}
	w.Run(forget...)
	w.Write("imports.tf", imports)
	require.Regexp(t, `5 imported, 0 added, \d changed, 0 destroyed`, w.Apply())
	require.EqualValues(t, 1, w.Resource("data.lakehouse_files.customers").Get("totals.records").Int())

	w.Remove("imports.tf")
	w.Destroy()
	_, err := a.client.Bucket(t.Context(), a.run)
	require.ErrorIs(t, err, cloudflare.ErrNotFound)
}
