package live_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/cloudflare"
)

// probe settles one thing that Cloudflare does not document.
type probe struct {
	question string
	// sandbox is the sandbox's answer.
	sandbox string
	ask     func(*lab) string
}

// TestProbes fails if the sandbox does not give its recorded answer. Where a real account gives another, it prints both.
func TestProbes(t *testing.T) {
	t.Parallel()
	a := openAccount(t)
	var differences []string
	probes := slices.Concat(catalogProbes, maintenanceProbes, tokenProbes, icebergProbes)
	for i, p := range probes {
		t.Run(p.question, func(t *testing.T) {
			answer := p.ask(newLab(t, a, strconv.Itoa(i)))
			t.Log(answer)
			if !a.real {
				require.Equal(t, p.sandbox, answer)
			} else if answer != p.sandbox {
				differences = append(differences, fmt.Sprintf("\n%s\n  account: %s\n  sandbox: %s", p.question, answer, p.sandbox))
			}
		})
	}
	t.Logf("The sandbox differs from the account on %d of %d probes.%s", len(differences), len(probes), strings.Join(differences, ""))
}

// lab is a probe's own bucket and catalog. Its requests are raw, since the provider's clients would smooth over the answers.
type lab struct {
	*account
	t              *testing.T
	bucket, prefix string
}

func newLab(t *testing.T, a *account, suffix string) *lab {
	t.Helper()
	l := &lab{account: a, t: t, bucket: a.run + "-" + suffix}
	_, err := a.client.CreateBucket(t.Context(), cloudflare.BucketSpec{Name: l.bucket})
	require.NoError(t, err)
	require.NoError(t, a.client.EnableCatalog(t.Context(), l.bucket))
	l.prefix = l.must(l.config(a.token)).Get("overrides.prefix").Str
	return l
}

// send waits out R2's write limits.
func (l *lab) send(token, method, url, body string) acctest.Response {
	for {
		response := acctest.HTTP(l.t, token, method, url, body)
		if response.Status != http.StatusTooManyRequests {
			return response
		}
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		time.Sleep(time.Duration(cmp.Or(seconds, 60)) * time.Second)
	}
}

func (l *lab) api(method, path, body string) acctest.Response {
	return l.apiAs(l.token, method, path, body)
}

func (l *lab) apiAs(token, method, path, body string) acctest.Response {
	return l.send(token, method, l.apiURL+"/accounts/"+l.id+path, body)
}

// control calls the catalog's control plane.
func (l *lab) control(method, path, body string) acctest.Response {
	return l.api(method, "/basin-catalog/"+l.bucket+path, body)
}

func (l *lab) uri() string { return l.catalogURL + "/" + l.id + "/" + l.bucket + "/v1/" }

func (l *lab) config(token string) acctest.Response {
	return l.send(token, "GET", l.uri()+"config?warehouse="+cloudflare.Warehouse(l.id, l.bucket), "")
}

func (l *lab) iceberg(method, path, body string) acctest.Response {
	return l.send(l.token, method, l.uri()+l.prefix+path, body)
}

// must stops a probe whose preparation failed.
func (l *lab) must(response acctest.Response) acctest.Response {
	l.t.Helper()
	require.Less(l.t, response.Status, http.StatusMultipleChoices, outcome(response))
	return response
}

// outcome leaves the body out, since it may hold a token or storage keys.
func outcome(response acctest.Response) string {
	if response.Status < http.StatusMultipleChoices {
		return "ok"
	}
	return strings.TrimSpace(fmt.Sprint(response.Status, " ", cmp.Or(response.Get("errors.0.code").String(), response.Get("error.type").Str)))
}

func (l *lab) createNamespace(levels string) acctest.Response {
	return l.iceberg("POST", "/namespaces", `{"namespace":[`+levels+`]}`)
}

func (l *lab) createTable(name, columnType, formatVersion string) acctest.Response {
	return l.iceberg("POST", "/namespaces/n/tables", fmt.Sprintf(
		`{"name":%q,"properties":{"format-version":%q},"schema":{"type":"struct","fields":[{"id":1,"name":"c","type":%q,"required":false}]}}`, name, formatVersion, columnType))
}

// withTable creates the table n.t.
func (l *lab) withTable() acctest.Response {
	l.must(l.createNamespace(`"n"`))
	return l.must(l.createTable("t", "long", "2"))
}

func (l *lab) tokenSpec(write bool) cloudflare.TokenSpec {
	return cloudflare.TokenSpec{Name: l.bucket, Policies: cloudflare.Grant{Write: write, Buckets: []string{l.bucket}}.Policies(l.id)}
}

func (l *lab) createToken(spec cloudflare.TokenSpec) cloudflare.Token {
	token, err := l.client.CreateToken(l.t.Context(), spec)
	require.NoError(l.t, err)
	return token
}

// withCredential stores a writer's token for maintenance.
func (l *lab) withCredential() cloudflare.Token {
	token := l.createToken(l.tokenSpec(true))
	require.NoError(l.t, l.client.StoreCredential(l.t.Context(), l.bucket, token.Value))
	return token
}

// onceSpread repeats a request that is refused for as long as a real token's permissions may take to spread.
func (l *lab) onceSpread(request func() acctest.Response) acctest.Response {
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(5 * time.Second) {
		if response := request(); outcome(response) == "ok" || !l.real || time.Now().After(deadline) {
			return response
		}
	}
}
