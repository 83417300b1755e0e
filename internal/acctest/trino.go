package acctest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Trino is a running Trino, which carries Iceberg's Java library. It reads formats 1 and 2.
type Trino struct {
	url string
	t   testing.TB
}

// TrinoStorage is the lines of a catalog's properties that give Trino keys: this version takes no vended ones.
func (c *Catalog) TrinoStorage() string {
	return fmt.Sprintf(`fs.native-s3.enabled=true
s3.endpoint=%s
s3.region=us-east-1
s3.path-style-access=true
s3.aws-access-key=%s
s3.aws-secret-key=%s
`, c.S3.Endpoint, c.S3.AccessKeyID, c.S3.SecretAccessKey)
}

// TrinoProperties is a whole catalog properties file.
func (c *Catalog) TrinoProperties() string {
	properties := fmt.Sprintf("connector.name=iceberg\niceberg.catalog.type=rest\niceberg.rest-catalog.uri=%s\niceberg.rest-catalog.warehouse=%s\n", c.URI, c.Warehouse)
	if c.Token != "" {
		properties += "iceberg.rest-catalog.security=OAUTH2\niceberg.rest-catalog.oauth2.token=" + c.Token + "\n"
	}
	return properties + c.TrinoStorage()
}

// Trino starts a Trino whose catalog "lake" is this one.
func (c *Catalog) Trino() *Trino {
	c.t.Helper()
	return NewTrino(c.t, map[string]string{"lake": c.TrinoProperties()})
}

// NewTrino starts Trino with properties files by catalog name; "lake" is the default. Starting is slow, so share one.
func NewTrino(t testing.TB, catalogs map[string]string, env ...string) *Trino {
	t.Helper()
	launcher, err := filepath.EvalSymlinks(Tool(t, "trino-server"))
	require.NoError(t, err)
	prefix, dir, port := filepath.Dir(filepath.Dir(launcher)), t.TempDir(), freePorts(t, 1)[0]
	home := filepath.Join(prefix, "opt", "trino-server")
	trino := &Trino{url: fmt.Sprintf("http://127.0.0.1:%d", port), t: t}

	require.NoError(t, os.Mkdir(filepath.Join(dir, "plugin"), 0o750))
	require.NoError(t, os.Symlink(filepath.Join(home, "plugin", "iceberg"), filepath.Join(dir, "plugin", "iceberg")))
	// With static catalogs, writes fail for some seconds after the start, until the node has announced them.
	writeFile(t, filepath.Join(dir, "etc", "config.properties"), fmt.Sprintf(`coordinator=true
node-scheduler.include-coordinator=true
http-server.http.port=%d
http-server.log.enabled=false
discovery.uri=%s
node.environment=test
node.internal-address=127.0.0.1
node.external-address=127.0.0.1
node.bind-ip=127.0.0.1
plugin.dir=plugin
catalog.management=dynamic
`, port, trino.url))
	for name, properties := range catalogs {
		writeFile(t, filepath.Join(dir, "etc", "catalog", name+".properties"), properties)
	}
	server := Start(t, dir, append(cleanEnv(dir), env...), filepath.Join(prefix, "bin", "java"),
		"-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseG1GC", "-Djdk.attach.allowAttachSelf=true", "-Duser.timezone=UTC",
		"-Dconfig=etc/config.properties", "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	server.AwaitOutput("SERVER STARTED")
	server.Await(func() bool {
		_, err := trino.Try("SELECT count(*) FROM system.runtime.tasks") // Needs a worker to have joined.
		return err == nil
	})
	return trino
}

// Query runs a statement that must succeed, and returns a JSON list of rows, such as [[1,"a"]] in its Raw.
func (tr *Trino) Query(sql string) JSON {
	tr.t.Helper()
	rows, err := tr.Try(sql)
	require.NoError(tr.t, err, sql)
	return rows
}

// Try is Query with any outcome.
func (tr *Trino) Try(sql string) (JSON, error) {
	tr.t.Helper()
	var rows []string
	for method, url := http.MethodPost, tr.url+"/v1/statement"; url != ""; {
		request, err := http.NewRequestWithContext(tr.t.Context(), method, url, strings.NewReader(sql))
		require.NoError(tr.t, err)
		request.Header.Set("X-Trino-User", "test")
		request.Header.Set("X-Trino-Catalog", "lake")
		page := do(tr.t, request).ok(tr.t)
		if failure := page.Get("error.message"); failure.Exists() {
			return JSON{}, errors.New(failure.Str)
		}
		for _, row := range page.Get("data").Array() {
			rows = append(rows, row.Raw)
		}
		method, url, sql = http.MethodGet, page.Get("nextUri").Str, ""
	}
	return gjson.Parse("[" + strings.Join(rows, ",") + "]"), nil
}
