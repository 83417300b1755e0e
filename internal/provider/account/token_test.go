package account_test

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

func token(label, access, arguments string) string {
	return fmt.Sprintf("resource \"lakehouse_token\" %q {\nname = %[1]q\naccess = %q\nbuckets = [\"lake\"]\n%s\n}\n", label, access, arguments)
}

// tokensNamed lists the sandbox's tokens whose names start with prefix.
func tokensNamed(box *acctest.Sandbox, prefix string) (tokens []acctest.JSON) {
	for _, token := range box.API("GET", "/tokens?include_expired=true&per_page=50", "").Array() {
		if strings.HasPrefix(token.Get("name").Str, prefix) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// editToken sends a token back with the given JSON members laid over it, as the dashboard would.
func editToken(box *acctest.Sandbox, id, members string) {
	box.API("PUT", "/tokens/"+id, strings.TrimSuffix(box.API("GET", "/tokens/"+id, "").Raw, "}")+","+members+"}")
}

func statusWith(box *acctest.Sandbox, token string) int {
	return box.TryAPI(token, "GET", "/basin-catalog/lake", "").Status
}

func TestTokenKeepsItsSecretUntilItIsRotatedOrDead(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.NewCatalog("lake")
	w := box.Workspace(acctest.Terraform)
	state := func(attribute string) string { return w.Resource("lakehouse_token.job").Get(attribute).Str }

	box.SetTokenDelay(time.Second)
	applied := w.Config(token("job", "Read", `expires_on = "2090-01-01T02:00:00.5+02:00"`)).Apply()
	id, secret := state("id"), state("value")
	require.Equal(t, http.StatusOK, statusWith(box, secret), "create returns once the token works")
	require.NotContains(t, applied, "every catalog")
	require.Equal(t, "2090-01-01T00:00:00Z", box.API("GET", "/tokens/"+id, "").Get("expires_on").Str)
	box.SetTokenDelay(0)
	w.PlanIsEmpty()

	changed := strings.Replace(token("job", "write", "sql = true\nallowed_ips = [\"127.0.0.1\", \"192.0.2.7/24\"]\nkeepers = {}"), `name = "job"`, `name = "job 2"`, 1)
	requireContainsAll(t, w.Config(changed).Apply(), "0 added, 1 changed", "A write token can change every catalog in the account")
	live := box.API("GET", "/tokens/"+id, "")
	require.False(t, live.Get("expires_on").Exists())
	require.Equal(t, []string{"127.0.0.1/32", "192.0.2.0/24"}, acctest.Strings(live.Get("condition.request_ip.in")))
	require.Equal(t, []string{
		"allow Workers R2 Data Catalog Write on the account", "allow Workers R2 SQL Read on the account", "allow Workers R2 Storage Bucket Item Write on bucket lake",
	}, acctest.Strings(w.Resource("lakehouse_token.job").Get("permissions")))
	w.PlanIsEmpty()

	wider := fmt.Sprintf(`{"effect":"allow","permission_groups":[{"id":%q}],"resources":{"com.cloudflare.api.account.%s":"*"}}`, store.StorageWrite, sandbox.AccountID)
	box.API("PUT", "/tokens/"+id, `{"name":"job 2","policies":[`+wider+","+live.Get("policies").Raw[1:]+"}")
	require.Equal(t, http.StatusOK, box.TryAPI(secret, "GET", "/r2/buckets", "").Status)
	requireContainsAll(t, w.Apply(), `- "allow Workers R2 Storage Write`, "0 added, 1 changed")
	require.Equal(t, http.StatusForbidden, box.TryAPI(secret, "GET", "/r2/buckets", "").Status)
	require.Equal(t, secret, state("value"))

	for cause, change := range map[string]func(){
		"disabled": func() { editToken(box, id, `"status":"disabled"`) },
		"expired":  func() { editToken(box, id, `"expires_on":"2020-01-01T00:00:00Z"`) },
		"deleted":  func() { box.API("DELETE", "/tokens/"+id, "") },
		"rotated":  func() { w.Config(token("job", "write", "keepers = { generation = 2 }")) },
	} {
		change()
		w.Apply()
		require.Equal(t, http.StatusUnauthorized, statusWith(box, secret), cause)
		id, secret = state("id"), state("value")
		require.Equal(t, http.StatusOK, statusWith(box, secret), cause)
		require.Len(t, tokensNamed(box, "job"), 1, cause)
	}

	w.Config(token("past", "read", `expires_on = "2020-01-01T00:00:00Z"`),
		token("never", "read", "not_before = \"2091-01-01T00:00:00Z\"\nexpires_on = \"2090-01-01T00:00:00Z\""))
	requireContainsAll(t, w.PlanFails(), "Token expiry is in the past", "Token would never work")
	w.Destroy("-refresh=false")
	require.Empty(t, tokensNamed(box, "job"))
}

func TestAnExpiryThatCloudflareKeepsIsAnError(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	w := box.Workspace(acctest.Terraform)
	w.Config(token("job", "read", `expires_on = "2090-01-01T00:00:00Z"`)).Apply()
	unchanged := box.TryAPI(box.Token, "GET", "/tokens/"+w.Resource("lakehouse_token.job").Get("id").Str, "").Body
	box.FailOnce(sandbox.Fault{Status: http.StatusOK, ContentType: "application/json", Body: unchanged}, sandbox.Request.IsWrite)
	requireContainsAll(t, w.Config(token("job", "read", "")).ApplyFails(), `expires_on is "2090-01-01T00:00:00Z", not <null>`, "-replace")
	require.Equal(t, "2090-01-01T00:00:00Z", w.Resource("lakehouse_token.job").Get("expires_on").Str)
}

func TestInterruptWhileWaitingForATokenKeepsIt(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.SetTokenDelay(time.Hour)
	w := box.Workspace(acctest.Terraform).Config(token("job", "read", ""))
	apply := w.Start("apply", "-auto-approve")
	apply.Await(func() bool { return strings.Contains(fmt.Sprint(box.Requests(sandbox.API)), "/basin-catalog/lake") })
	apply.Interrupt()
	require.Contains(t, apply.Wait().Text(), `Token "job" does not work yet`)
	require.Equal(t, tokensNamed(box, "job")[0].Get("id").Str, w.Resource("lakehouse_token.job").Get("id").Str)
}

const ephemeralToken = `
ephemeral "lakehouse_token" "run" {
  name    = "run"
  access  = "write"
  buckets = ["lake"]
  ttl     = "15 minutes"
}
`

func TestEphemeralTokenLeavesNoTrace(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		box := acctest.NewSandbox(t)
		box.NewCatalog("lake")
		w := box.Workspace(cli).Config(ephemeralToken, `
provider "lakehouse" {}
provider "lakehouse" {
  alias     = "run"
  api_token = ephemeral.lakehouse_token.run.value
}
resource "lakehouse_namespace" "sales" {
  provider = lakehouse.run
  catalog  = "`+warehouse+`"
  name     = "sales"
}`)
		box.ResetRequests()
		plan := w.Plan()
		kept := plan.Text + w.Apply(plan.File) + w.State().Raw + unzipped(t, filepath.Join(w.Dir, plan.File))

		secrets := map[string]bool{}
		for _, request := range box.Requests() {
			if secret := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "); secret != box.Token {
				secrets[secret] = true
			} else if request.Method == http.MethodPost {
				require.Contains(t, request.Body, `"expires_on"`)
			}
		}
		require.Len(t, secrets, 2, "one for the plan and one for the apply")
		for secret := range secrets {
			require.NotContains(t, kept, secret)
			require.Equal(t, http.StatusUnauthorized, statusWith(box, secret))
		}
		box.Catalog("lake").Do("GET", acctest.NamespacePath("sales"), "")
		require.Empty(t, tokensNamed(box, "run"))
	})
}

func unzipped(t *testing.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	var all strings.Builder
	for _, file := range archive.File {
		content, err := file.Open()
		require.NoError(t, err)
		data, err := io.ReadAll(content)
		require.NoError(t, err)
		all.Write(data)
	}
	return all.String()
}
