package account_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/sandbox"
)

func TestFailedRefreshForgetsNothing(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	buildByHand(box)
	box.API("POST", "/r2/buckets", `{"name":"bare"}`)
	// No resource refers to another, so that the failure of one does not spare the others a refresh.
	w := box.Workspace(acctest.Terraform).Config(token("own", "read", ""), `
variable "token" {}
resource "lakehouse_bucket" "own" { name = "own" }
resource "lakehouse_catalog" "bare" { bucket = "bare" }
resource "lakehouse_catalog_maintenance" "lake" {
  catalog    = "`+warehouse+`"
  token      = var.token
  compaction = {}
}
resource "lakehouse_table_maintenance" "orders" {
  catalog    = "`+warehouse+`"
  namespace  = "sales"
  table      = "orders"
  compaction = {}
}`)
	w.Env = append(w.Env, "TF_VAR_token="+box.Token)
	w.Apply()
	requireAllRefused := func(cause string) {
		t.Helper()
		failed := w.ApplyFails("-refresh-only")
		require.Equal(t, 5, strings.Count(failed, "Error: Cannot read"), failed)
		require.Equal(t, 5, strings.Count(failed, cause), failed)
		require.Len(t, w.Resources(), 5)
	}
	for name, cause := range map[string]string{"401": "HTTP 401", "403": "HTTP 403", "html-404": "HTTP 404"} {
		box.SetFaults(func(sandbox.Request) *sandbox.Fault { return new(sandbox.Faults[name]) })
		requireAllRefused(cause)
	}
	box.SetFaults(nil)

	box.API("POST", "/basin-catalog/lake/disable", "")
	box.API("POST", "/basin-catalog/bare/disable", "")
	w.Apply("-refresh-only")
	require.Len(t, w.Resources(), 5)

	box.ResetRequests()
	w.Env = append(w.Env, "CLOUDFLARE_ACCOUNT_ID="+strings.Repeat("e", 32))
	requireAllRefused("belongs to account " + sandbox.AccountID)
	require.Empty(t, box.Requests())
}

func TestManyRefreshesArePaced(t *testing.T) {
	t.Parallel()
	const limit, window = 1200, 5 * time.Minute
	box := acctest.NewSandbox(t)
	client, err := session.New(session.Settings{AccountID: sandbox.AccountID, APIToken: box.Token, APIBaseURL: box.APIURL}).Cloudflare()
	require.NoError(t, err)

	started := time.Now()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	var refreshes sync.WaitGroup
	for range limit + 1 {
		refreshes.Go(func() { _, _ = client.Bucket(ctx, "lake") })
	}
	refreshes.Wait()

	// A quarter of the limit may go at once, and the rest must be spread over the window.
	allowed := limit/4 + limit*3/4*time.Since(started).Seconds()/window.Seconds()
	require.NotEmpty(t, box.Requests())
	require.LessOrEqual(t, len(box.Requests()), int(allowed))
}
