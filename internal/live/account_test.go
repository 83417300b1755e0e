package live_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/transport"
)

const (
	optIn = "LAKEHOUSE_LIVE"
	// abandonedAfter outlasts any run, so that one never sweeps away another's objects.
	abandonedAfter = 2 * time.Hour
	sweepTimeout   = 10 * time.Minute
)

// account is where the tests run.
type account struct {
	real                          bool
	id, token, apiURL, catalogURL string
	// env points the provider at it.
	env    []string
	client *cloudflare.Client
	// run starts the name of everything that this test creates.
	run string
}

// openAccount gives the real account only to a run that has opted in, and sweeps it when the test ends.
func openAccount(t *testing.T) *account {
	t.Helper()
	if os.Getenv(optIn) != "1" {
		return accountFrom(t, acctest.NewSandbox(t).Env())
	}
	var env []string
	for _, name := range []string{"CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_API_TOKEN", "CLOUDFLARE_BASE_URL", "LAKEHOUSE_CATALOG_BASE_URL", "LAKEHOUSE_S3_ENDPOINT"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	a := accountFrom(t, env)
	a.real = true
	return a
}

func accountFrom(t *testing.T, env []string) *account {
	t.Helper()
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	a := &account{
		id: values["CLOUDFLARE_ACCOUNT_ID"], token: values["CLOUDFLARE_API_TOKEN"], env: env, run: runName(time.Now()),
		apiURL:     cmp.Or(values["CLOUDFLARE_BASE_URL"], cloudflare.DefaultBaseURL),
		catalogURL: cmp.Or(values["LAKEHOUSE_CATALOG_BASE_URL"], session.DefaultCatalogBaseURL),
	}
	if a.id == "" || a.token == "" {
		t.Fatalf("%s=1 needs CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN", optIn)
	}
	a.client = cloudflare.New(cloudflare.Options{BaseURL: a.apiURL, AccountID: a.id, Token: a.token, Transport: transport.New(transport.Options{})})
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), sweepTimeout)
		defer cancel()
		require.NoError(t, a.sweep(ctx), "objects named %s may be left in the account", a.run)
	})
	return a
}

var liveName = regexp.MustCompile(`^lakehouse-live-(\d{10})-[a-z2-7]{6}\b`)

func runName(started time.Time) string {
	return fmt.Sprintf("lakehouse-live-%d-%.6s", started.Unix(), strings.ToLower(rand.Text()))
}

// sweepable reports whether a name is this run's, or that of a run long over.
func (a *account) sweepable(name string) bool {
	match := liveName.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	started, _ := strconv.ParseInt(match[1], 10, 64)
	return match[0] == a.run || time.Since(time.Unix(started, 0)) > abandonedAfter
}

func (a *account) sweep(ctx context.Context) error {
	buckets, bucketsErr := a.client.Buckets(ctx)
	tokens, tokensErr := a.client.Tokens(ctx)
	problems := []error{bucketsErr, tokensErr}
	for _, bucket := range buckets {
		if a.sweepable(bucket.Name) {
			problems = append(problems, a.client.DeleteCatalog(ctx, bucket.Name, true), a.client.EmptyBucket(ctx, bucket.Name), a.client.DeleteBucket(ctx, bucket.Name))
		}
	}
	for _, token := range tokens {
		if a.sweepable(token.Name) {
			problems = append(problems, a.client.DeleteToken(ctx, token.ID))
		}
	}
	return errors.Join(problems...)
}

func TestSweeperTakesOnlyItsOwnAndAbandonedObjects(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	a := accountFrom(t, box.Env())
	kept := []string{"lakehouse-live-data", "lakehouse-live-1000000000-production", "my-" + a.run, runName(time.Now().Add(-time.Hour))}
	for _, name := range append([]string{a.run, a.run + "-1", runName(time.Now().Add(-3 * time.Hour))}, kept...) {
		lake := box.NewCatalog(name)
		lake.CreateNamespace("sales")
		lake.CreateTable("sales", "orders", "id long")
		_, err := a.client.CreateToken(t.Context(), cloudflare.TokenSpec{Name: name + " job", Policies: cloudflare.Grant{Buckets: []string{name}}.Policies(a.id)})
		require.NoError(t, err)
	}
	require.NoError(t, a.sweep(t.Context()))
	require.ElementsMatch(t, kept, acctest.Strings(box.API("GET", "/r2/buckets", "").Get("buckets.#.name")))
	require.ElementsMatch(t, kept, acctest.Strings(box.API("GET", "/basin-catalog", "").Get("warehouses.#.bucket")))
	require.Len(t, box.API("GET", "/tokens", "").Get(`#(name%"* job")#`).Array(), len(kept))
}
