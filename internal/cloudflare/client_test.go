package cloudflare_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/transport"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *cloudflare.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return cloudflare.New(cloudflare.Options{BaseURL: server.URL, AccountID: account, Token: "the-provider-token", Transport: transport.New(transport.Options{})})
}

func failure(code int) string {
	return fmt.Sprintf(`{"success": false, "errors": [{"code": %d, "message": "no"}]}`, code)
}

func TestOnlyTheServicesOwnCodesMeanNotFound(t *testing.T) {
	reads := map[string]func(context.Context, *cloudflare.Client) error{
		"bucket":  func(ctx context.Context, c *cloudflare.Client) error { _, err := c.Bucket(ctx, "lake"); return err },
		"catalog": func(ctx context.Context, c *cloudflare.Client) error { _, err := c.Catalog(ctx, "lake"); return err },
		"token":   func(ctx context.Context, c *cloudflare.Client) error { _, err := c.Token(ctx, "id"); return err },
		"table": func(ctx context.Context, c *cloudflare.Client) error {
			_, err := c.TableMaintenance(ctx, "lake", cloudflare.Table{Namespace: []string{"n"}, Name: "t"})
			return err
		},
	}
	for _, c := range []struct {
		status int
		body   string
		gone   []string
	}{
		{404, failure(10006), []string{"bucket", "catalog", "table"}},
		{400, failure(40401), []string{"catalog", "table"}},
		{404, failure(40403), []string{"table"}},
		{404, failure(10001), []string{"table"}},
		{404, failure(1003), []string{"token"}},
		{400, failure(10001), nil},
		{404, failure(7003), nil},
		{404, failure(40402), nil},
		{404, failure(40306), nil},
		{403, failure(10006), nil},
		{401, failure(1003), nil},
		{404, "<html>Not Found</html>", nil},
		{200, `{"success": true, "result": null}`, nil},
	} {
		client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		var gone []string
		for name, read := range reads {
			err := read(t.Context(), client)
			require.Error(t, err, "%s after %d %s", name, c.status, c.body)
			if errors.Is(err, cloudflare.ErrNotFound) {
				gone = append(gone, name)
			}
		}
		require.ElementsMatch(t, c.gone, gone, "%d %s", c.status, c.body)
	}
}

func TestAFailureWithStatus200IsAnErrorWithoutTheToken(t *testing.T) {
	t.Parallel()
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"success": false, "errors": [{"code": 10006, "message": "no access for the-provider-token"}]}`)
	})
	require.ErrorContains(t, client.DeleteBucket(t.Context(), "lake"), "no access for [redacted] (code 10006)")
}

func TestNoRouteMeansAMissingTokenOnceTheListLacksIt(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("include_expired") == "true" {
			_, _ = io.WriteString(w, `{"success": true, "result": [{"id": "listed"}]}`)
			return
		}
		http.Error(w, failure(7003), http.StatusNotFound)
	})
	_, err := client.Token(t.Context(), "other")
	require.ErrorIs(t, err, cloudflare.ErrNotFound)
	_, err = client.Token(t.Context(), "listed")
	require.ErrorContains(t, err, "7003")
	require.NotErrorIs(t, err, cloudflare.ErrNotFound)
}

func TestNamesAddressTheirOwnTable(t *testing.T) {
	paths := make(chan string, 1)
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		paths <- r.RequestURI
		_, _ = io.WriteString(w, `{"success": true, "result": {}}`)
	})
	for name, want := range map[string]string{"a b?#": "a%20b%3F%23", "a/b%41": "a%2Fb%2541", "..": "%2E%2E", "表": "%E8%A1%A8"} {
		_, err := client.TableMaintenance(t.Context(), "lake", cloudflare.Table{Namespace: []string{"sales", "eu"}, Name: name})
		require.NoError(t, err)
		require.Equal(t, "/accounts/"+account+"/basin-catalog/lake/namespaces/sales%1Feu/tables/"+want+"/maintenance-configs", <-paths)
	}
}

func TestTokenIsSentInTheAPIsFormAndReadInEither(t *testing.T) {
	bodies := make(chan []byte, 1)
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		_, _ = io.WriteString(w, `{"success": true, "result": {"id": "id", "expires_on": null, "condition": {"request.ip": {"in": ["192.0.2.0/24"]}}}}`)
	})
	expiry := time.Date(2031, 1, 2, 3, 4, 5, 600, time.FixedZone("", 3600))
	token, err := client.UpdateToken(t.Context(), "id", cloudflare.TokenSpec{
		Name: "n", Policies: []cloudflare.Policy{}, ExpiresOn: expiry, Condition: cloudflare.Condition{IP: cloudflare.IPFilter{In: []string{}}},
	})
	require.NoError(t, err)
	require.JSONEq(t, `{"name": "n", "policies": [], "expires_on": "2031-01-02T02:04:05Z"}`, string(<-bodies))
	require.Equal(t, []string{"192.0.2.0/24"}, token.Condition.IP.In)
}
