package sandbox_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// sales is a catalog with the table sales.orders.
func sales(box *acctest.Sandbox) *acctest.Catalog {
	catalog := box.NewCatalog("lake")
	catalog.CreateNamespace("sales")
	catalog.CreateTable("sales", "orders", "id int", "total decimal(10, 2)")
	return catalog
}

const orders = "/namespaces/sales/tables/orders"

func TestOnlyLoopbackAddressesAreServed(t *testing.T) {
	t.Parallel()
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0", "lake.invalid:0", "127.0.0.1"} {
		_, err := sandbox.Start(sandbox.Options{Addr: addr, Dir: t.TempDir()})
		assert.ErrorContains(t, err, "not a loopback address", addr)
	}
	assert.Contains(t, acctest.NewSandboxWith(t, sandbox.Options{Addr: "localhost:0"}).S3URL, "http://127.0.0.1:")
}

func TestDirectoryIsReopened(t *testing.T) {
	t.Parallel()
	options := sandbox.Options{Dir: t.TempDir()}
	var token, metadata string
	t.Run("first run", func(t *testing.T) {
		box := acctest.NewSandboxWith(t, options)
		token, metadata = box.Token, sales(box).Metadata("sales", "orders").Raw
		_, err := sandbox.Start(options)
		assert.ErrorContains(t, err, "in use by another sandbox")
	})
	box := acctest.NewSandboxWith(t, options)
	assert.Equal(t, token, box.Token)
	assert.Equal(t, metadata, box.Catalog("lake").Metadata("sales", "orders").Raw)
}

// The archive is a directory of format 1, which must open for as long as the format keeps that number.
func TestFormat1Opens(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	acctest.Start(t, ".", os.Environ(), "tar", "-xzf", "testdata/format-1.tar.gz", "-C", dir).Succeed()
	box := acctest.NewSandboxWith(t, sandbox.Options{Dir: dir})
	catalog := box.Catalog("lake")

	table := catalog.Do("GET", orders, "")
	assert.Equal(t, "decimal(10, 2)", table.Get("metadata.schemas.0.fields.1.type").Str)
	file, err := box.GetObject("lake", strings.TrimPrefix(table.Get("metadata-location").Str, "s3://lake/"))
	require.NoError(t, err)
	assert.JSONEq(t, table.Get("metadata").Raw, string(file))
	assert.Equal(t, "SELECT 1", catalog.Do("GET", "/namespaces/sales/views/recent", "").Get("metadata.versions.0.representations.0.sql").Str)
	assert.Equal(t, "256", box.API("GET", "/basin-catalog/lake"+orders+"/maintenance-configs", "").Get("maintenance_config.compaction.target_size_mb").Str)
	assert.Len(t, box.API("GET", "/tokens", "").Array(), 1)
	catalog.Commit("sales", "orders", `{"action":"set-properties","updates":{"a":"b"}}`)
}

func TestOtherDirectoriesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for file, refusal := range map[string]string{"notes.txt": "not a sandbox's", "FORMAT": `has format "lakehouse-sandbox 2"`} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte("lakehouse-sandbox 2\n"), 0o600))
		_, err := sandbox.Start(sandbox.Options{Dir: dir})
		require.ErrorContains(t, err, refusal)
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 1)
	}
}

func TestEachFaultBeforeAndAfterLanding(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	for name, fault := range sandbox.Faults {
		for bucket, fault := range map[string]sandbox.Fault{"lost-" + name: fault, "landed-" + name: fault.AfterLanding()} {
			fired := box.FailOnce(fault, sandbox.Request.IsWrite)
			ctx, cancel := context.WithCancel(t.Context())
			if fault.Hang {
				time.AfterFunc(500*time.Millisecond, cancel)
			}
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, box.APIURL+"/accounts/"+sandbox.AccountID+"/r2/buckets", strings.NewReader(`{"name":"`+bucket+`"}`))
			require.NoError(t, err)
			request.Header.Set("Authorization", "Bearer "+box.Token)
			response, err := http.DefaultClient.Do(request)
			switch {
			case fault.Hang:
				require.ErrorIs(t, err, context.Canceled)
			case fault.Cut:
				require.ErrorIs(t, err, io.EOF)
			default:
				require.NoError(t, err)
				body, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				assert.Equal(t, fault.Status, response.StatusCode)
				assert.Equal(t, fault.Body, string(body))
			}
			cancel()
			require.Eventually(t, fired, time.Minute, time.Millisecond)
			require.Eventually(t, func() bool {
				return fault.Landed == (box.TryAPI(box.Token, "GET", "/r2/buckets/"+bucket, "").Status == http.StatusOK)
			}, time.Minute, time.Millisecond, bucket)
		}
	}
}

func TestRequestLog(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	sales(box)
	assert.Len(t, box.Requests(), 6)
	calls := box.Requests(sandbox.API)
	require.Len(t, calls, 2)
	assert.Equal(t, "POST /accounts/"+sandbox.AccountID+"/r2/buckets", calls[0].String())
	assert.JSONEq(t, `{"name":"lake"}`, calls[0].Body)
	box.ResetRequests()
	assert.Empty(t, box.Requests())
}

func TestDelayHoldsOnlyItsOwnService(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.SetDelay(sandbox.S3, time.Hour)
	sales(box)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := s3Client(box, "id", "secret").ListBuckets(ctx, nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
