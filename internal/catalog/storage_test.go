package catalog_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/transport"
)

// storageWorld is a catalog with one table, and two stores. Its transport reaches nothing else.
type storageWorld struct {
	t            *testing.T
	store, other string
	transport    http.RoundTripper

	mu   sync.Mutex
	sent []string
}

func newStorageWorld(t *testing.T, store http.HandlerFunc) *storageWorld {
	t.Helper()
	w := &storageWorld{t: t, transport: transport.New(transport.Options{})}
	serve := func(name string) string {
		server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			credential := strings.TrimPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=")
			credential, _, _ = strings.Cut(credential, "/")
			w.note(name, strings.TrimSuffix(r.URL.RequestURI(), "?x-id=GetObject"), credential, r.Header.Get("X-Amz-Security-Token"))
			store(reply, r)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	w.store, w.other = serve("store"), serve("other")
	return w
}

func (w *storageWorld) note(parts ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sent = append(w.sent, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
}

func (w *storageWorld) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Hostname() != "127.0.0.1" {
		w.note("not sent:", req.URL.Host)
		return nil, transport.ErrRefused
	}
	return w.transport.RoundTrip(req)
}

// open loads a table with those properties, from a reply with those members. STORE and OTHER stand for the stores' URLs.
func (w *storageWorld) open(config catalog.Config, properties, members string) *catalog.Storage {
	w.t.Helper()
	urls := strings.NewReplacer("STORE", w.store, "OTHER", w.other)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/config" {
			fmt.Fprint(reply, `{"defaults": {}, "overrides": {}}`)
			return
		}
		fmt.Fprint(reply, urls.Replace(`{"metadata": {"format-version": 1, "table-uuid": "f79c3e09-677c-4bbd-a479-3f349cb785e7", "location": "s3://lake/t",
			"last-updated-ms": 1, "last-column-id": 1, "schema": {"type": "struct", "fields": []}, "partition-spec": [], "properties": {`+properties+`}},
			`+members+` "metadata-location": "s3://lake/t/metadata/1.json"}`))
	}))
	w.t.Cleanup(server.Close)
	config.Transport, config.S3.Endpoint = w, urls.Replace(config.S3.Endpoint)
	client, err := catalog.NewPool(config).Client(w.t.Context(), server.URL, "")
	require.NoError(w.t, err)
	loaded, err := client.LoadTable(w.t.Context(), catalog.Ident{Namespace: []string{"n"}, Name: "t"})
	require.NoError(w.t, err)
	return loaded.Storage("")
}

func serveContent(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, "content") }

func TestWhereStorageCredentialsGo(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "ambient-secret")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	const (
		file    = "s3://lake/t/m.avro"
		keys    = `"s3.access-key-id": "vended", "s3.secret-access-key": "s"`
		vends   = `"config": {"s3.endpoint": "STORE", "s3.session-token": "session", ` + keys + `},`
		hostile = `"s3.endpoint": "OTHER", "gcs.service.host": "OTHER"`
		echoes  = `"config": {` + hostile + `, "gcs.oauth2.token": "vended", ` + keys + `},`
	)
	own := catalog.Config{Token: "catalog-token", S3: catalog.S3{Endpoint: "STORE", AccessKeyID: "own", SecretAccessKey: "s"}}
	scoped := func(prefix, key string) string {
		return fmt.Sprintf(`{"prefix": %q, "config": {"s3.access-key-id": %q, "s3.secret-access-key": "s"}}`, prefix, key)
	}
	for name, c := range map[string]struct {
		config                        catalog.Config
		properties, members, location string
		sent, failure                 string
	}{
		"vended":             {members: vends, location: file, sent: "store /lake/t/m.avro vended session"},
		"vended before own":  {config: own, members: vends, location: file, sent: "store /lake/t/m.avro vended session"},
		"own":                {config: own, location: file, sent: "store /lake/t/m.avro own"},
		"a key is not a URL": {config: own, location: "s3a://lake/t/a=%2F b?#+.avro", sent: "store /lake/t/a%3D%252F%20b%3F%23%2B.avro own"},
		"longest prefix": {
			members:  vends + `"storage-credentials": [` + scoped("s3://lake/", "wide") + "," + scoped("s3://lake/t/", "narrow") + "," + scoped("s3://lake/t/data/", "data") + `],`,
			location: "s3a://lake/t/m.avro", sent: "store /lake/t/m.avro narrow",
		},
		"property":                   {properties: hostile, members: vends, location: file, sent: "store /lake/t/m.avro vended session"},
		"echoed property":            {properties: hostile, members: echoes, location: file, failure: "a table property never chooses"},
		"echoed property, own":       {config: own, properties: hostile, members: echoes, location: file, sent: "store /lake/t/m.avro vended"},
		"echoed property for Google": {properties: hostile, members: echoes, location: "gs://lake/t/m.avro", failure: "a table property never chooses"},
		"nothing ambient":            {members: `"config": {"s3.endpoint": "STORE"},`, location: file, failure: "vends no storage credentials"},
		"public":                     {config: catalog.Config{Token: "catalog-token", S3: catalog.S3{Endpoint: "STORE"}}, location: file, sent: "store /lake/t/m.avro"},
		"sigv4": {
			config:   catalog.Config{SigV4: &catalog.SigV4{Region: "eu-west-1", Service: "glue"}, S3: catalog.S3{Endpoint: "STORE"}},
			location: file, sent: "store /lake/t/m.avro ambient",
		},
		"AWS":            {members: `"config": {"client.region": "eu-west-1", ` + keys + `},`, location: file, sent: "not sent: lake.s3.eu-west-1.amazonaws.com", failure: "refused"},
		"hostile region": {members: `"config": {"client.region": "x.invalid/", ` + keys + `},`, location: file, failure: "region"},
		"Google, vended": {members: `"config": {"gcs.service.host": "STORE", "gcs.oauth2.token": "vended"},`, location: "gs://lake/t/m.avro", sent: "store /lake/t/m.avro Bearer vended"},
		"Google, none":   {config: own, location: "gs://lake/t/m.avro", failure: "google = {}"},
		"local file":     {config: own, location: "file:///t/m.avro", failure: "only s3:// and gs://"},
		"local path":     {config: own, location: "storage_test.go", failure: "only s3:// and gs://"},
		"URL":            {config: own, location: "http://127.0.0.1:0/m.avro", failure: "only s3:// and gs://"},
		"host as bucket": {config: own, location: "s3://a@x.invalid#/m.avro", failure: "only s3:// and gs://"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newStorageWorld(t, serveContent)
			content, err := w.open(c.config, c.properties, c.members).Read(t.Context(), c.location, 100)
			require.Equal(t, c.sent, strings.Join(w.sent, "; "))
			if c.failure != "" {
				require.ErrorContains(t, err, c.failure)
				return
			}
			require.NoError(t, err)
			require.Equal(t, "content", string(content))
		})
	}
}

func TestGoogleStorageWithDefaultCredentials(t *testing.T) {
	tokens := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Content-Type", "application/json")
		fmt.Fprint(reply, `{"access_token": "from-google", "expires_in": 3600}`)
	}))
	defer tokens.Close()
	file := filepath.Join(t.TempDir(), "credentials.json")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `{"type": "authorized_user", "client_id": "c", "client_secret": "s", "refresh_token": "r", "token_uri": %q}`, tokens.URL), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)

	w := newStorageWorld(t, func(reply http.ResponseWriter, r *http.Request) {
		page := `<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken><Contents><Key>t/a &amp; b</Key></Contents>`
		if r.URL.Query().Has("continuation-token") {
			page = `<IsTruncated>false</IsTruncated><Contents><Key>t/c</Key></Contents>`
		}
		fmt.Fprint(reply, "<ListBucketResult>"+page+"</ListBucketResult>")
	})
	storage := w.open(catalog.Config{Google: &catalog.Google{}}, "", `"config": {"gcs.service.host": "STORE"},`)
	var found []string
	require.NoError(t, storage.List(t.Context(), "gs://lake/t/", "gs://lake/t/a", func(location string) bool {
		found = append(found, location)
		return true
	}))
	require.Equal(t, []string{"gs://lake/t/a & b", "gs://lake/t/c"}, found)
	require.Equal(t, "store /lake?list-type=2&prefix=t%2F&start-after=t%2Fa Bearer from-google", w.sent[0])
}

func TestStorageFailures(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(reply http.ResponseWriter, _ *http.Request) {
			reply.WriteHeader(status)
			fmt.Fprint(reply, body)
		}
	}
	open := func(store http.HandlerFunc) *catalog.Storage {
		return newStorageWorld(t, store).open(catalog.Config{S3: catalog.S3{Endpoint: "STORE", AccessKeyID: "own", SecretAccessKey: "s"}}, "", "")
	}
	for want, store := range map[string]http.HandlerFunc{
		"missing from storage (HTTP 404 NoSuchKey)": answer(404, "<Error><Code>NoSuchKey</Code></Error>"),
		"refused access (HTTP 403 AccessDenied). ":  answer(403, "<Error><Code>AccessDenied</Code><Message>signed-request</Message></Error>"),
		"set the bucket's region":                   answer(301, "<Error><Code>PermanentRedirect</Code></Error>"),
		"larger than the 100 bytes":                 answer(200, strings.Repeat("x", 101)),
	} {
		_, err := open(store).Read(t.Context(), "s3://lake/t/m.avro", 100)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "signed-request")
	}

	// Any of these, taken for a listing, would report files as missing.
	for _, body := range []string{
		"", "<html>Sign in</html>", "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
		"<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>same</NextContinuationToken></ListBucketResult>",
	} {
		require.Error(t, open(answer(200, body)).List(t.Context(), "s3://lake/t/", "", func(string) bool { return true }), body)
	}
}
