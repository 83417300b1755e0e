package engines_test

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"terraform-provider-lakehouse/internal/engines"
)

func r2() engines.Connection {
	return engines.Connection{
		Name: "lake", TokenEnv: "TOKEN", Bearer: true, Namespace: []string{"sales"},
		URI: "https://catalog.example/acct/lake", Warehouse: "acct_lake",
		S3: engines.S3{Endpoint: "https://acct.r2.example", Region: "auto", PathStyle: true, Keys: true, Vended: true},
	}
}

// written holds every engine's settings that could be written.
func written(c engines.Connection) map[string]string {
	all := map[string]string{"pyiceberg": c.PyIceberg(), "opteryx": c.Opteryx(), "spark": c.Spark(nil)}
	all["trino"], _ = c.Trino()
	all["duckdb"], _ = c.DuckDB()
	all["curral"], _ = c.Curral(30 * time.Second)
	return all
}

func TestR2SettingsHaveTheKeysOfCloudflaresExamples(t *testing.T) {
	all := written(r2())
	require.Equal(t, map[string]string{
		"connector.name": "iceberg", "iceberg.catalog.type": "rest",
		"iceberg.rest-catalog.uri": "https://catalog.example/acct/lake", "iceberg.rest-catalog.warehouse": "acct_lake",
		"iceberg.rest-catalog.security": "OAUTH2", "iceberg.rest-catalog.oauth2.token": "${ENV:TOKEN}",
		"fs.native-s3.enabled": "true", "s3.region": "auto", "s3.endpoint": "https://acct.r2.example", "s3.path-style-access": "true",
		"s3.aws-access-key": "${ENV:TOKEN_S3_KEY_ID}", "s3.aws-secret-key": "${ENV:TOKEN_S3_SECRET}",
	}, readProperties(all["trino"]))

	require.Equal(t, `INSTALL httpfs; LOAD httpfs;
INSTALL avro; LOAD avro;
INSTALL iceberg; LOAD iceberg;
CREATE SECRET lake_catalog (
    TYPE iceberg,
    TOKEN getenv('TOKEN')
);
ATTACH 'acct_lake' AS "lake" (
    TYPE iceberg,
    SECRET lake_catalog,
    ENDPOINT 'https://catalog.example/acct/lake'
);
USE "lake"."sales";
`, all["duckdb"])

	require.YAMLEq(t, `
extensions: [httpfs, avro, iceberg]
secrets: [{name: lake_catalog, type: iceberg, params: {TOKEN: "${TOKEN}"}}]
databases:
  - {name: lake, path: acct_lake, schema: sales, cache_ttl: 30s,
     options: {TYPE: iceberg, SECRET: lake_catalog, ENDPOINT: "https://catalog.example/acct/lake"}}
default: lake`, all["curral"])

	for _, line := range []string{
		`lake", "org.apache.iceberg.spark.SparkCatalog"`, `lake.type", "rest"`, `lake.warehouse", "acct_lake"`,
		`lake.uri", "https://catalog.example/acct/lake"`, `lake.token", os.environ["TOKEN"]`,
		`lake.header.X-Iceberg-Access-Delegation", "vended-credentials"`, `lake.s3.remote-signing-enabled", "false"`,
	} {
		require.Contains(t, all["spark"], `.config("spark.sql.catalog.`+line+")\n")
	}
	require.Contains(t, all["opteryx"], `catalog_type="rest"`)
	for _, engine := range []string{"pyiceberg", "opteryx", "spark"} {
		require.NotContains(t, all[engine], "_S3_", "%s takes vended keys", engine)
	}
}

func TestEachWayToAuthenticate(t *testing.T) {
	for name, c := range map[string]struct {
		connection engines.Connection
		want       map[string]string
	}{
		"none": {engines.Connection{}, map[string]string{"duckdb": "AUTHORIZATION_TYPE 'none'", "trino": "vended-credentials-enabled=true"}},
		"oauth2": {
			engines.Connection{OAuth2: &engines.OAuth2{ClientID: "me", ServerURI: "https://idp.example", Scope: "all"}, Headers: []string{"Polaris-Realm"}},
			map[string]string{
				"pyiceberg": `"credential": "me:" + os.environ["T"]`, "spark": `lake.header.Polaris-Realm", os.environ["T_HEADER_POLARIS_REALM"]`,
				"trino": "oauth2.credential=me:${ENV:T}\n", "duckdb": "CLIENT_SECRET getenv('T')",
			},
		},
		"sigv4": {
			engines.Connection{SigV4: &engines.SigV4{Region: "eu-west-1", Service: "glue"}},
			map[string]string{"pyiceberg": `"rest.signing-name": "glue"`, "trino": "s3.region=eu-west-1\n", "curral": "SECRET: lake_storage", "duckdb": "SIGV4_SERVICE 'glue'"},
		},
		"google": {
			engines.Connection{Google: &engines.Google{Scopes: []string{"cloud"}, Project: "p"}},
			map[string]string{
				"opteryx": `"auth": {"type": "google", "google": {"scopes": ["cloud"]}}`, "spark": "iceberg-gcp-bundle",
				"trino": "google-project-id=p\n", "duckdb": "MAP {'x-goog-user-project': 'p'}",
			},
		},
		"keys": {
			engines.Connection{Bearer: true, S3: engines.S3{Endpoint: "http://minio:9000", PathStyle: true, Keys: true, SessionToken: true}},
			map[string]string{"pyiceberg": `"s3.endpoint": "http://minio:9000"`, "duckdb": "ENDPOINT 'minio:9000',\n    USE_SSL 'false'", "spark": "s3.path-style-access"},
		},
	} {
		connection := c.connection
		connection.Name, connection.TokenEnv, connection.URI, connection.Warehouse = "lake", "T", "https://catalog.example", "w"
		all := written(connection)
		for engine, want := range c.want {
			require.Contains(t, all[engine], want, "%s: %s", name, engine)
		}
		named := map[string]bool{}
		for _, variable := range regexp.MustCompile(`\bT(_[A-Z0-9_]+)?\b`).FindAllString(strings.Join(slices.Collect(maps.Values(all)), "\n"), -1) {
			named[variable] = true
		}
		require.Equal(t, slices.Sorted(maps.Keys(named)), slices.Sorted(maps.Keys(connection.Environment())), name)
	}
}

func TestWhatAnEngineCannotBeToldIsAnError(t *testing.T) {
	c := r2()
	c.Prefix = "main"
	_, err := c.DuckDB()
	require.ErrorContains(t, err, "rest.prefix")

	c = r2()
	c.Warehouse = "a${ENV:HOME}"
	_, err = c.Trino()
	require.ErrorContains(t, err, "iceberg.rest-catalog.warehouse")

	c = r2()
	c.Headers = []string{"X-Realm"}
	_, err = c.Curral(0)
	require.ErrorContains(t, err, "headers")
}

// Each engine's text is read back here the way that engine reads it.
func TestNamesStayText(t *testing.T) {
	pieces := []string{"'", `"`, " ", "$", "${", "}", "${HOME}", `\`, "\n", "#", ": ", "é", "表", "🧊", "--", ");", "a", "`", "no"}
	random := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		picked := make([]string, 1+random.IntN(6))
		for i := range picked {
			picked[i] = pieces[random.IntN(len(pieces))]
		}
		name := strings.Join(picked, "")
		c := r2()
		c.Warehouse, c.Namespace = name, []string{name}
		all := written(c)

		if strings.Contains(name, "${") {
			require.Empty(t, all["trino"])
		} else {
			require.Equal(t, name, readProperties(all["trino"])["iceberg.rest-catalog.warehouse"])
		}

		sql := regexp.MustCompile(`(?s)ATTACH '((?:[^']|'')*)' AS "lake" \(.*\);\nUSE "lake"\."((?:[^"]|"")*)";\n$`).FindStringSubmatch(all["duckdb"])
		require.NotNil(t, sql, all["duckdb"])
		require.Equal(t, name, strings.ReplaceAll(sql[1], "''", "'"))
		require.Equal(t, name, strings.ReplaceAll(sql[2], `""`, `"`))

		var file struct {
			Databases []struct{ Path, Schema string }
		}
		require.NoError(t, yaml.Unmarshal([]byte(all["curral"]), &file), "%q", name)
		unsetVariable := regexp.MustCompile(`\$\{\w+(?::-([^}]*))?\}`)
		require.Equal(t, name, unsetVariable.ReplaceAllString(file.Databases[0].Path, "$1"))
		require.Equal(t, name, unsetVariable.ReplaceAllString(file.Databases[0].Schema, "$1"))
	}
}

// readProperties follows java.util.Properties, for the syntax that a Trino catalog file needs.
func readProperties(text string) map[string]string {
	properties := map[string]string{}
	for line := range strings.Lines(text) {
		key, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		var units []uint16
		for rest = strings.TrimLeft(rest, " "); rest != ""; rest = rest[1:] {
			if strings.HasPrefix(rest, `\u`) {
				unit, _ := strconv.ParseUint(rest[2:6], 16, 16)
				units, rest = append(units, uint16(unit)), rest[5:]
			} else if rest[0] != '\\' {
				units = append(units, uint16(rest[0]))
			}
		}
		properties[key] = string(utf16.Decode(units))
	}
	return properties
}
