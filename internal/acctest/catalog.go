package acctest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/rest"
	_ "github.com/apache/iceberg-go/io/gocloud/s3" // Lets Client's tables read and write files.
	"github.com/stretchr/testify/require"
)

// Catalog is an Iceberg REST catalog, for acting on it from outside Terraform.
type Catalog struct {
	URI, Warehouse, Token, Bucket string
	S3                            S3

	vends bool
	t     testing.TB
}

// S3 is full access to a catalog's storage.
type S3 struct{ Endpoint, AccessKeyID, SecretAccessKey string }

// WithToken is the same catalog as another token's holder sees it.
func (c *Catalog) WithToken(token string) *Catalog {
	other := *c
	other.Token = token
	return &other
}

// ProviderBlock configures the provider to use the catalog through `rest`.
func (c *Catalog) ProviderBlock() string {
	token := "null"
	if c.Token != "" {
		token = strconv.Quote(c.Token)
	}
	return fmt.Sprintf(`provider "lakehouse" {
  rest = { uri = %q, warehouse = %q, token = %s }
  s3   = { endpoint = %q, region = "us-east-1", access_key_id = %q, secret_access_key = %q, path_style = true }
}
`, c.URI, c.Warehouse, token, c.S3.Endpoint, c.S3.AccessKeyID, c.S3.SecretAccessKey)
}

// storage is what a client must be told because the catalog does not vend it.
func (c *Catalog) storage() iceberg.Properties {
	if c.vends {
		return iceberg.Properties{}
	}
	return iceberg.Properties{
		"s3.endpoint": c.S3.Endpoint, "s3.region": "us-east-1",
		"s3.access-key-id": c.S3.AccessKeyID, "s3.secret-access-key": c.S3.SecretAccessKey,
	}
}

// Client connects iceberg-go.
func (c *Catalog) Client() *rest.Catalog {
	c.t.Helper()
	client, err := rest.NewCatalog(c.t.Context(), "test", c.URI,
		rest.WithWarehouseLocation(c.Warehouse), rest.WithOAuthToken(c.Token), rest.WithAdditionalProps(c.storage()))
	require.NoError(c.t, err)
	return client
}

// Try makes a request at a path under the catalog's prefix, such as "/namespaces", with any outcome.
func (c *Catalog) Try(method, path, body string) Response {
	c.t.Helper()
	config := HTTP(c.t, c.Token, "GET", c.URI+"/v1/config?warehouse="+url.QueryEscape(c.Warehouse), "")
	if config.Status != http.StatusOK {
		return config
	}
	base := strings.TrimSuffix(c.URI+"/v1/"+config.Get("overrides.prefix").Str, "/")
	return HTTP(c.t, c.Token, method, base+path, body)
}

// Do is Try for a request that must succeed.
func (c *Catalog) Do(method, path, body string) JSON {
	c.t.Helper()
	return c.Try(method, path, body).ok(c.t)
}

// NamespacePath is the path of a dotted namespace, for Do and Try.
func NamespacePath(namespace string) string {
	return "/namespaces/" + url.PathEscape(strings.ReplaceAll(namespace, ".", "\x1f"))
}

// TablePath is the path of a table, for Do and Try.
func TablePath(namespace, table string) string {
	return NamespacePath(namespace) + "/tables/" + url.PathEscape(table)
}

// CreateNamespace creates a dotted namespace.
func (c *Catalog) CreateNamespace(namespace string) {
	c.t.Helper()
	c.Do("POST", "/namespaces", `{"namespace":`+encode(c.t, strings.Split(namespace, "."))+`}`)
}

// CreateTable creates an unpartitioned table with optional columns such as "id long", and returns its metadata.
func (c *Catalog) CreateTable(namespace, table string, columns ...string) JSON {
	c.t.Helper()
	fields := make([]string, len(columns))
	for i, column := range columns {
		name, typ, _ := strings.Cut(column, " ")
		fields[i] = fmt.Sprintf(`{"id":%d,"name":%s,"type":%q,"required":false}`, i+1, encode(c.t, name), typ)
	}
	body := fmt.Sprintf(`{"name":%s,"schema":{"type":"struct","fields":[%s]}}`, encode(c.t, table), strings.Join(fields, ","))
	return c.Do("POST", NamespacePath(namespace)+"/tables", body).Get("metadata")
}

// Metadata loads a table's metadata.
func (c *Catalog) Metadata(namespace, table string) JSON {
	c.t.Helper()
	return c.Do("GET", TablePath(namespace, table), "").Get("metadata")
}

// Schema loads a table's current schema.
func (c *Catalog) Schema(namespace, table string) JSON {
	c.t.Helper()
	metadata := c.Metadata(namespace, table)
	return metadata.Get("schemas.#(schema-id==" + metadata.Get("current-schema-id").Raw + ")")
}

// Commit sends updates, each a JSON object, with no requirements.
func (c *Catalog) Commit(namespace, table string, updates ...string) {
	c.t.Helper()
	c.Do("POST", TablePath(namespace, table), `{"requirements":[],"updates":[`+strings.Join(updates, ",")+`]}`)
}

func encode[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
