package transport_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"terraform-provider-lakehouse/internal/transport"
)

// serve answers the first request with first, and later ones with their own body.
func serve(t *testing.T, first http.HandlerFunc) (url string, calls *atomic.Int32) {
	t.Helper()
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if calls.Add(1) == 1 {
			first(w, r)
			return
		}
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
	}
}

func send(ctx context.Context, options transport.Options, method, url string) (int, string, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader("payload"))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Authorization", "Bearer the-secret-token")
	resp, err := (&http.Client{Transport: transport.New(options)}).Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body), err
}

func TestOnlySafeRequestsAreRepeated(t *testing.T) {
	failures := map[string]http.HandlerFunc{
		"503": status(http.StatusServiceUnavailable),
		"524": status(524),
		"cut": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut in the body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "half")
		},
		"hang": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	}
	for name, failure := range failures {
		for _, c := range []struct {
			method           string
			marked, repeated bool
		}{{"GET", false, true}, {"POST", false, false}, {"DELETE", false, false}, {"POST", true, true}} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				t.Parallel()
				url, calls := serve(t, failure)
				ctx := t.Context()
				if c.marked {
					ctx = transport.Repeatable(ctx)
				}
				code, body, err := send(ctx, transport.Options{Timeout: time.Second}, c.method, url)
				if !c.repeated {
					require.True(t, err != nil || code >= 500)
					require.EqualValues(t, 1, calls.Load())
					return
				}
				require.NoError(t, err)
				require.Equal(t, "payload", body)
				require.EqualValues(t, 2, calls.Load())
			})
		}
	}
}

func TestRateLimitedWriteIsSentAgain(t *testing.T) {
	url, _ := serve(t, status(http.StatusTooManyRequests, "Retry-After", "0"))
	_, body, err := send(t.Context(), transport.Options{}, "POST", url)
	require.NoError(t, err)
	require.Equal(t, "payload", body)
}

func TestRetryAfterBeyondTheDeadlineReturnsTheRefusal(t *testing.T) {
	for _, after := range []string{"600", time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)} {
		url, calls := serve(t, status(http.StatusTooManyRequests, "Retry-After", after))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		code, _, err := send(ctx, transport.Options{}, "GET", url)
		cancel()
		require.NoError(t, err)
		require.Equal(t, http.StatusTooManyRequests, code)
		require.EqualValues(t, 1, calls.Load())
	}
}

func TestPacingWaitEndsWithItsContext(t *testing.T) {
	url, calls := serve(t, status(http.StatusOK))
	options := transport.Options{Limiter: rate.NewLimiter(rate.Every(time.Hour), 1)}
	_, _, err := send(t.Context(), options, "GET", url)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err = send(ctx, options, "GET", url)
	require.ErrorContains(t, err, "pacing")
	require.EqualValues(t, 1, calls.Load())
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere, visits := serve(t, status(http.StatusOK))
	url, _ := serve(t, status(http.StatusTemporaryRedirect, "Location", elsewhere+"/x?signature=hidden"))
	_, _, err := send(t.Context(), transport.Options{}, "GET", url)
	require.ErrorContains(t, err, "redirects to "+elsewhere+"/x,")
	require.Zero(t, visits.Load())
}

func TestErrorsAreScrubbed(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Authorization")+" a/b+secret a%2Fb%2Bsecret", http.StatusUnauthorized)
	})
	_, body, err := send(transport.WithSecret(t.Context(), "a/b+secret"), transport.Options{}, "GET", url)
	require.NoError(t, err)
	require.Equal(t, "Bearer [redacted] [redacted] [redacted]\n", body)
}

func TestOversizedReplyIsRefusedOnce(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{
		"announced": status(http.StatusOK, "Content-Length", "9000000000"),
		"streamed": func(w http.ResponseWriter, _ *http.Request) {
			chunk := make([]byte, 1<<20)
			for range transport.MaxReplyBytes>>20 + 1 {
				_, _ = w.Write(chunk)
			}
		},
	} {
		url, calls := serve(t, reply)
		_, _, err := send(t.Context(), transport.Options{}, "GET", url)
		require.ErrorContains(t, err, "larger than 128 MB", name)
		require.EqualValues(t, 1, calls.Load(), name)
	}
}
