package account_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/tabledef"
)

// recordCalls runs Python settings against stand-ins for the engines' modules, and prints the arguments that they were given.
const recordCalls = `
from unittest import mock
engine = mock.MagicMock()
engine.SparkSession.builder.config.return_value = engine.SparkSession.builder
for module in ["pyiceberg.catalog", "pyspark", "pyspark.sql", "opteryx", "opteryx.connectors", "opteryx.connectors.opteryx_connector", "opteryx_iceberg"]:
    sys.modules[module] = engine
for name in ["pyiceberg", "opteryx", "spark"]:
    exec(json.loads(os.environ["CONNECTION"])[name], {})
print(json.dumps({
    "pyiceberg": engine.load_catalog.call_args.kwargs,
    "opteryx": engine.register_workspace.call_args.kwargs,
    "spark": {k.removeprefix("spark.sql.catalog.prod."): v for (k, v), _ in engine.SparkSession.builder.config.call_args_list},
}, default=str))
`

func TestConnectionToAnotherCatalogKeepsTextAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const odd = `it's "my" $HOME \n {0} 湖 🧊`
	w := acctest.NewWorkspace(t, acctest.Terraform).Config(`
provider "lakehouse" {
  rest = {
    uri       = "http://127.0.0.1:0/api"
    warehouse = ` + tabledef.QuoteHCL(odd) + `
    prefix    = "main"
    headers   = { X-Api-Key = "hidden-header" }
    oauth2    = { client_id = "me", client_secret = "hidden-client" }
  }
  s3 = { endpoint = "http://127.0.0.1:0", access_key_id = "hidden-id", secret_access_key = "hidden-key" }
}
data "lakehouse_connection" "c" {
  name      = "prod"
  token_env = "SECRET"
}`)
	w.Apply()
	connection := w.Resource("data.lakehouse_connection.c")
	require.NotContains(t, connection.Raw, "hidden")
	require.Equal(t, []string{"curral", "duckdb"}, acctest.Strings(connection.Get("unsupported.@keys")))
	require.Contains(t, connection.Get("trino").Str, "http-headers=X-Api-Key: ${ENV:SECRET_HEADER_X_API_KEY}\n")

	env := []string{"CONNECTION=" + connection.Raw}
	for variable := range connection.Get("environment").Map() {
		env = append(env, variable+"=<"+variable+">")
	}
	result := acctest.Python(t, recordCalls, env...)
	var given map[string]map[string]string
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &given), result.Output)
	require.Len(t, given, 3)
	for engine, properties := range given {
		require.Subset(t, properties, map[string]string{
			"uri": "http://127.0.0.1:0/api", "warehouse": odd, "prefix": "main", "credential": "me:<SECRET>",
			"header.X-Api-Key": "<SECRET_HEADER_X_API_KEY>", "s3.secret-access-key": "<SECRET_S3_SECRET>",
		}, engine)
	}
}
