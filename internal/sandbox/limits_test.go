package sandbox_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// untilRefused counts the requests that succeed before the first 429.
func untilRefused(t *testing.T, retryAfter string, request func(i int) acctest.Response) int {
	t.Helper()
	for i := range 2000 {
		response := request(i)
		if response.Status == http.StatusTooManyRequests {
			assert.Equal(t, retryAfter, response.Header.Get("Retry-After"))
			return i
		}
		require.Less(t, response.Status, 300, response.Body)
	}
	return -1
}

func TestWriteLimits(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandboxWith(t, sandbox.Options{WriteLimits: true, ClockSpeed: 0.1})
	catalog := sales(box)
	post := func(path, body string) int {
		return untilRefused(t, "600", func(i int) acctest.Response { return catalog.Try("POST", path, fmt.Sprintf(body, i)) })
	}
	assert.Equal(t, 10-1, post("/namespaces/sales/tables", `{"name":"t%d","schema":{"type":"struct","fields":[]}}`))
	assert.Equal(t, 20-1, post("/namespaces", `{"namespace":["n%d"]}`))
	assert.Equal(t, 20, post(orders, `{"requirements":[],"updates":[{"action":"set-properties","updates":{"n":"%d"}}]}`))
	assert.Equal(t, 120-50, post("/namespaces/sales/properties", `{"updates":{"n":"%d"}}`))
	assert.Equal(t, http.StatusOK, catalog.Try("GET", orders, "").Status)
	box.NewCatalog("other").CreateNamespace("sales")
}

func TestAPILimit(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandboxWith(t, sandbox.Options{APILimit: true})
	assert.Equal(t, 1200, untilRefused(t, "300", func(int) acctest.Response { return box.TryAPI(box.Token, "GET", "/r2/buckets", "") }))
	assert.Equal(t, http.StatusOK, box.TryAPI(box.TokenWith(), "GET", "/tokens/verify", "").Status)
}

func TestFastClockLiftsALimit(t *testing.T) {
	t.Parallel()
	catalog := acctest.NewSandboxWith(t, sandbox.Options{WriteLimits: true, ClockSpeed: 60}).NewCatalog("lake")
	create := func(i int) acctest.Response {
		return catalog.Try("POST", "/namespaces", fmt.Sprintf(`{"namespace":["n%d"]}`, i))
	}
	created := untilRefused(t, "1", create)
	time.Sleep(time.Second)
	assert.Equal(t, http.StatusOK, create(created).Status)
}
