package provider_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

// gate stands before a sandbox catalog, and lets through only what its check accepts.
type gate struct {
	*acctest.Workspace
	url string
	cat *acctest.Catalog

	mu sync.Mutex
	// uses counts the requests made with each token that was issued.
	uses map[string]int
	// usesPerToken ends a token early, and lifetime is what it is said to last.
	usesPerToken, lifetime int
}

const clientSecret = "s3cret&with=odd chars"

func newGate(t *testing.T, check func(*gate, *http.Request) bool) *gate {
	t.Helper()
	box := acctest.NewSandbox(t)
	g := &gate{Workspace: box.Workspace(acctest.Terraform), cat: box.NewCatalog("lake"), uses: map[string]int{}, usesPerToken: 1000, lifetime: 3600}
	target, err := url.Parse(g.cat.URI)
	require.NoError(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Bearer "+g.cat.Token)
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		switch {
		case strings.Contains(fmt.Sprint(r.Header), g.cat.Token):
			t.Error("Cloudflare's token was sent to a rest catalog")
		case strings.HasSuffix(r.URL.Path, "/tokens") && r.PostFormValue("client_secret") == clientSecret:
			token := fmt.Sprintf("issued-token-%d", len(g.uses))
			g.uses[token] = 0
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%d}`, token, g.lifetime)
		case check(g, r):
			proxy.ServeHTTP(w, r)
		default:
			// A careless server echoes what it was sent.
			http.Error(w, fmt.Sprint("refused: ", r.Header, r.PostForm.Encode()), http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	g.url = server.URL
	g.Env = append(g.Env, "TF_LOG=TRACE", "TF_LOG_PATH=trace.log")
	return g
}

func (g *gate) issued(r *http.Request) bool {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	uses, ok := g.uses[token]
	if ok {
		g.uses[token]++
	}
	return ok && uses < g.usesPerToken
}

func (g *gate) configure(rest string) *acctest.Workspace {
	return g.Config(fmt.Sprintf(`
provider "lakehouse" {
  rest = {
    uri       = %q
    warehouse = %q
    %s
  }
}
resource "lakehouse_namespace" "sales" { name = "sales" }
resource "lakehouse_table" "orders" {
  namespace = lakehouse_namespace.sales.name
  name      = "orders 1"
  columns   = [{ name = "id", type = "long" }]
}`, g.url, g.cat.Warehouse, rest))
}

func (g *gate) requireNoLeak(t *testing.T, output string, secrets ...string) {
	t.Helper()
	log := g.Read("trace.log")
	require.Contains(t, log, "HTTP request", "the provider's own log is in the trace")
	require.True(t, g.cat.Metadata("sales", "orders 1").Exists())
	for _, secret := range append(secrets, "issued-token-", g.cat.Token, g.cat.S3.SecretAccessKey) {
		for name, text := range map[string]string{"log": log, "output": output, "state": g.Read("terraform.tfstate")} {
			require.False(t, strings.Contains(text, secret) || strings.Contains(text, url.QueryEscape(secret)), "%q is in the %s", secret, name)
		}
	}
}

func TestStaticTokenAndHeaders(t *testing.T) {
	t.Parallel()
	g := newGate(t, func(_ *gate, r *http.Request) bool {
		return r.Header.Get("Authorization") == "Bearer static-token" && r.Header.Get("X-Tenant-Key") == "tenant-secret"
	})
	g.configure(`headers = { "x-tenant-key" = var.key }`).Write("key.tf", `variable "key" { sensitive = true }`)
	g.Env = append(g.Env, "TF_VAR_key=tenant-secret", "LAKEHOUSE_REST_TOKEN=wrong-token")
	refusal := g.ApplyFails()
	require.Contains(t, refusal, "LAKEHOUSE_REST_TOKEN")
	g.Env = append(g.Env, "LAKEHOUSE_REST_TOKEN=static-token\r\n")
	g.requireNoLeak(t, refusal+g.Apply(), "static-token", "wrong-token", "tenant-secret")
}

func TestOAuth2(t *testing.T) {
	t.Parallel()
	g := newGate(t, (*gate).issued)
	g.usesPerToken = 2
	g.configure(`oauth2 = { client_id = "ci" }`)
	g.Env = append(g.Env, "LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET=a wrong secret")
	refusal := g.ApplyFails()
	require.Contains(t, refusal, "check client_id, client_secret and scope")

	g.Env = append(g.Env, "LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET="+clientSecret)
	g.requireNoLeak(t, refusal+g.Apply(), clientSecret, "a wrong secret")
	require.Len(t, g.uses, 3, "five requests, on tokens that are rejected after two")

	g.usesPerToken = 1000
	g.PlanIsEmpty()
	require.Len(t, g.uses, 4, "one token serves a whole run")
}

func TestGoogle(t *testing.T) {
	t.Parallel()
	g := newGate(t, func(g *gate, r *http.Request) bool {
		return r.Header.Get("X-Goog-User-Project") == "billed" && g.issued(r)
	})
	// Each token has all but expired when it is issued.
	g.usesPerToken, g.lifetime = 1, 1
	g.Write("adc.json", fmt.Sprintf(`{"type":"authorized_user","client_id":"ci","client_secret":%q,"refresh_token":"refresh-secret","quota_project_id":"billed","token_uri":"%s/tokens"}`, clientSecret, g.url))
	g.Env = append(g.Env, "GOOGLE_APPLICATION_CREDENTIALS="+filepath.Join(g.Dir, "adc.json"))
	g.requireNoLeak(t, g.configure(`google = {}`).Apply(), clientSecret, "refresh-secret")
	require.Len(t, g.uses, 5)
}

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]+)`)

func TestSigV4(t *testing.T) {
	t.Parallel()
	// The process hands out credentials that have already expired, so each request needs new ones.
	const script = `#!/bin/sh
echo x >> "$(dirname "$0")/calls"
printf '{"Version":1,"AccessKeyId":"AKIDTEST","SecretAccessKey":"aws-secret-key","SessionToken":"aws-session-token","Expiration":"2001-01-01T00:00:00Z"}'`
	g := newGate(t, func(_ *gate, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		names := signedHeaders.FindStringSubmatch(r.Header.Get("Authorization"))
		at, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		if names == nil || err != nil {
			return false
		}
		expected := &http.Request{Method: r.Method, URL: r.URL, Host: r.Host, ContentLength: r.ContentLength, Header: http.Header{}}
		for name := range strings.SplitSeq(names[1], ";") {
			expected.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
		hash, keys := sha256.Sum256(body), aws.Credentials{AccessKeyID: "AKIDTEST", SecretAccessKey: "aws-secret-key", SessionToken: "aws-session-token"}
		delete(expected.Header, "Host")
		err = v4.NewSigner().SignHTTP(r.Context(), keys, expected, hex.EncodeToString(hash[:]), "s3tables", "eu-west-1", at)
		return err == nil && expected.Header.Get("Authorization") == r.Header.Get("Authorization")
	})
	g.Write("credentials.sh", script)
	g.Write("aws.ini", "[default]\ncredential_process = sh "+filepath.Join(g.Dir, "credentials.sh"))
	g.Env = append(g.Env, "AWS_CONFIG_FILE="+filepath.Join(g.Dir, "aws.ini"))
	refusal := g.configure(`sigv4 = { region = "us-east-1", service = "s3tables" }`).ApplyFails()
	require.Contains(t, refusal, "HTTP 401")
	g.Remove("calls")
	g.requireNoLeak(t, refusal+g.configure(`sigv4 = { region = "eu-west-1", service = "s3tables" }`).Apply(), "aws-secret-key", "aws-session-token")
	require.GreaterOrEqual(t, strings.Count(g.Read("calls"), "x"), 5)
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	g := newGate(t, (*gate).issued)
	g.Env = append(g.Env, "CLOUDFLARE_ACCOUNT_ID=cfat_a_token_by_mistake", "LAKEHOUSE_S3_ENDPOINT=localhost:9000")
	text := g.configure("token = \"t\"\noauth2 = {}\nheaders = { \"X-A\" = \"a\\r\\nX-B: b\" }").PlanFails()
	for _, want := range []string{"32 hexadecimal digits", "LAKEHOUSE_S3_ENDPOINT) must be a URL", "rest has oauth2 and token", "rest.oauth2 has no secret", `"X-A" in rest.headers`} {
		require.Contains(t, text, want)
	}
	require.NotContains(t, text, "by_mistake")
}

// A provider whose token is made in the same apply plans without a request, and never falls back on the environment.
func TestSettingsKnownOnlyAfterApply(t *testing.T) {
	t.Parallel()
	g := newGate(t, func(_ *gate, r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer late" })
	for run := range 2 {
		g.configure("token = terraform_data.token.output").Write("token.tf", fmt.Sprintf("resource \"terraform_data\" \"token\" {\ninput = \"late\"\ntriggers_replace = %d\n}", run))
		g.Apply()
		require.Len(t, g.Resources(), 3)
	}
}
