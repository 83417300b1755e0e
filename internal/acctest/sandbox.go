package acctest

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"terraform-provider-lakehouse/internal/sandbox"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

// Sandbox is one test's own sandbox. It logs requests, the test's own included.
type Sandbox struct {
	*sandbox.Sandbox
	t testing.TB
}

// NewSandbox starts a sandbox with no limits, delays or faults.
func NewSandbox(t testing.TB) *Sandbox {
	t.Helper()
	return NewSandboxWith(t, sandbox.Options{})
}

// NewSandboxWith starts a sandbox with options.
func NewSandboxWith(t testing.TB, options sandbox.Options) *Sandbox {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	options.KeepRequests = true
	box, err := sandbox.Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, box.Close()) })
	return &Sandbox{box, t}
}

// Workspace makes a workspace whose provider needs no configuration to use the sandbox.
func (s *Sandbox) Workspace(cli CLI) *Workspace {
	s.t.Helper()
	return NewWorkspace(s.t, cli, s.Env()...)
}

// TokenWith makes a token with only the given account-wide permissions.
func (s *Sandbox) TokenWith(permissions ...store.Permission) string {
	s.t.Helper()
	token, err := s.NewToken(permissions...)
	require.NoError(s.t, err)
	return token
}

// API calls Cloudflare's API at a path under the account, such as "/r2/buckets". The call must succeed; its result is returned.
func (s *Sandbox) API(method, path, body string) JSON {
	s.t.Helper()
	return s.TryAPI(s.Token, method, path, body).ok(s.t).Get("result")
}

// TryAPI is API with any token and any outcome.
func (s *Sandbox) TryAPI(token, method, path, body string) Response {
	s.t.Helper()
	return HTTP(s.t, token, method, s.APIURL+"/accounts/"+sandbox.AccountID+path, body)
}

// NewCatalog makes a bucket and enables its catalog.
func (s *Sandbox) NewCatalog(bucket string) *Catalog {
	s.t.Helper()
	s.API("POST", "/r2/buckets", `{"name":"`+bucket+`"}`)
	s.API("POST", "/basin-catalog/"+bucket+"/enable", "")
	return s.Catalog(bucket)
}

// Catalog is the way to a bucket's catalog, whoever made it. It makes no request.
func (s *Sandbox) Catalog(bucket string) *Catalog {
	s.t.Helper()
	keyID, secret, err := s.VendedKeys(s.Token)
	require.NoError(s.t, err)
	return &Catalog{
		URI: s.CatalogURI(bucket), Warehouse: sandbox.AccountID + "_" + bucket, Token: s.Token, Bucket: bucket,
		S3: S3{Endpoint: s.S3URL, AccessKeyID: keyID, SecretAccessKey: secret}, vends: true, t: s.t,
	}
}

// Response is an HTTP response.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Get picks from a JSON body by path.
func (r Response) Get(path string) JSON { return gjson.Get(r.Body, path) }

func (r Response) ok(t testing.TB) JSON {
	t.Helper()
	require.Less(t, r.Status, 300, r.Body)
	return gjson.Parse(r.Body)
}

// HTTP makes a request with a JSON body and a bearer token, either of which may be empty.
func HTTP(t testing.TB, token, method, url, body string) Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return do(t, request)
}

func do(t testing.TB, request *http.Request) Response {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return Response{response.StatusCode, response.Header, string(content)}
}
