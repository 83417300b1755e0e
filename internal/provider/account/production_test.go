package account_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// environmentOf is what the production example tells a role's engines to export.
func environmentOf(w *acctest.Workspace, role string) (env []string) {
	for name, value := range w.Output("environment").Get(role).Map() {
		env = append(env, name+"="+value.Str)
	}
	return env
}

const (
	appendCustomer = `
customers = catalog.load_table("sales.customers")
customers.append(pa.Table.from_pylist([{"id": 1, "name": "Zoë"}], schema=customers.schema().as_arrow()))
`
	readAndTryToWrite = `
customers = catalog.load_table("sales.customers")
print(customers.scan().to_arrow()["name"].to_pylist())
for write in [lambda: customers.append(customers.scan().to_arrow()), lambda: catalog.drop_table("sales.customers")]:
    try:
        write()
    except Exception as refusal:
        print(type(refusal).__name__)
`
)

func TestProductionExample(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		box := acctest.NewSandbox(t)
		w := box.Workspace(cli).CopyFrom("examples/production")
		w.Env = append(w.Env, "TF_VAR_bucket=lake")
		w.Env = append(w.Env, "TF_LOG=TRACE", "TF_LOG_PATH="+filepath.Join(w.Dir, "trace.log"))
		shown := w.Apply()
		require.Contains(t, shown, "11 added")
		require.Equal(t, "enabled 256, enabled 90d 10", jobsAt(box, tableJobs("orders")))
		require.Equal(t, "enabled 64, enabled 3d 10", jobsAt(box, tableJobs("clicks")))

		if cli == acctest.Terraform {
			requireEnginesConnect(t, w)
		}
		box.ResetRequests()
		shown += w.PlanIsEmpty()
		require.Len(t, box.Requests(sandbox.API), 7, "one call for each bucket, catalog, token and maintenance")

		shown += w.Read("trace.log")
		require.Contains(t, shown, "HTTP request")
		vended := box.Catalog("lake").S3.SecretAccessKey
		secrets := []string{box.Token, vended}
		for _, role := range []string{"reader", "writer", "maintenance"} {
			secrets = append(secrets, acctest.Strings(w.Resource(`lakehouse_token.role["`+role+`"]`).Get("[value,s3_secret_access_key]"))...)
		}
		for _, secret := range secrets {
			require.NotContains(t, shown, secret)
		}
		require.NotContains(t, w.State().Raw, vended)

		box.ResetRequests()
		w.Env = append(w.Env, "TF_LOG=", "TF_VAR_token_generation=2", "TF_VAR_allow_destroy=true")
		w.Apply()
		require.Equal(t, []string{w.Resource(`lakehouse_token.role["maintenance"]`).Get("value").Str}, credentialsSent(box))
		require.Len(t, tokensNamed(box, "lake "), 3)

		require.Contains(t, w.Destroy(), "11 destroyed")
		require.Empty(t, tokensNamed(box, "lake "))
		require.Empty(t, box.API("GET", "/r2/buckets", "").Get("buckets").Array())
	})
}

// requireEnginesConnect gives each engine nothing but the example's outputs.
func requireEnginesConnect(t *testing.T, w *acctest.Workspace) {
	t.Helper()
	connect := w.Output("engines").Get("pyiceberg").Str
	written := acctest.Python(t, connect+appendCustomer, environmentOf(w, "writer")...)
	require.Zero(t, written.ExitCode, written.Output)
	read := acctest.Python(t, connect+readAndTryToWrite, environmentOf(w, "reader")...)
	require.Equal(t, "['Zoë']\nOSError\nForbiddenError\n", read.Stdout, read.Output)

	trino := acctest.NewTrino(t, map[string]string{"lake": w.Output("engines").Get("trino").Str}, environmentOf(w, "writer")...)
	trino.Query("INSERT INTO sales.orders VALUES (7, 1, TIMESTAMP '2030-01-01 00:00:00 UTC', 9.50)")
	require.JSONEq(t, `[["Zoë", "9.50"]]`, trino.Query("SELECT name, total FROM sales.orders o JOIN sales.customers c ON c.id = o.customer_id").Raw)
}
