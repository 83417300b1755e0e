// Package transport is the HTTP layer under every client: time-outs, retries
// that are safe for the method, pacing and redaction.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/time/rate"
)

const (
	// DefaultTimeout outlasts the 40 seconds after which R2 gives up on a request.
	DefaultTimeout = 60 * time.Second
	// MaxAttempts bounds the tries of one request that fails; waiting out a rate limit is not a try.
	MaxAttempts = 5
	// MaxReplyBytes caps one reply, after decompression.
	MaxReplyBytes = 128 << 20

	// maxRateLimitWait ends a wait whose context has no deadline.
	maxRateLimitWait = time.Hour
)

// ErrRefused marks a reply that the transport will not pass on. Asking again would not help.
var ErrRefused = errors.New("reply refused")

// Options configures a transport.
type Options struct {
	// Timeout bounds one attempt, body included. Zero means DefaultTimeout.
	Timeout time.Duration
	// Limiter, if set, paces every attempt.
	Limiter *rate.Limiter
}

type retrying struct {
	Options
	base http.RoundTripper
}

// New returns a transport that waits out rate limits, and repeats a failed
// request only if it is a read or its context is Repeatable. Replies come
// back whole in memory; redirects are errors.
func New(options Options) http.RoundTripper {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	return &retrying{Options: options, base: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     30 * time.Second,
	}}
}

type repeatableKey struct{}

// Repeatable marks the writes made with the returned context as harmless to send twice.
func Repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

type resentKey struct{}

// Watch returns a context, and a way to ask whether a request made with it was sent more than once.
// A gateway may answer 429 for a write that it passed on, and the second try then meets the first.
func Watch(ctx context.Context) (context.Context, func() bool) {
	resent := new(atomic.Bool)
	return context.WithValue(ctx, resentKey{}, resent), resent.Load
}

// Transient reports whether a status says nothing about the request itself:
// a write that gets one may or may not have been carried out.
func Transient(status int) bool {
	return status == http.StatusRequestTimeout || status >= 500 && status != http.StatusNotImplemented
}

func (t *retrying) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	var body []byte
	if req.Body != nil {
		var err error
		body, err = io.ReadAll(req.Body)
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return nil, err
		}
	}
	repeatable := req.Method == http.MethodGet || req.Method == http.MethodHead || ctx.Value(repeatableKey{}) != nil
	target := req.Method + " " + req.URL.Host + req.URL.EscapedPath()
	started := time.Now()

	for failures, limited := 0, 0; ; {
		resp, err := t.attempt(req, body)
		var pause time.Duration
		var reason string
		switch {
		case ctx.Err() != nil && err != nil, errors.Is(err, ErrRefused):
			return nil, err
		case err == nil && resp.StatusCode == http.StatusTooManyRequests:
			pause, reason = max(retryAfter(resp), backoff(limited)), "the service's rate limit was reached (HTTP 429)"
			limited++
		case err == nil && !Transient(resp.StatusCode), !repeatable, failures+1 == MaxAttempts:
			return resp, err
		case err == nil:
			pause, reason = max(retryAfter(resp), backoff(failures)), "the service answered "+resp.Status
			failures++
		default:
			pause, reason = backoff(failures), err.Error()
			failures++
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause || time.Since(started)+pause > maxRateLimitWait {
			return resp, err
		}
		if err := Wait(ctx, pause, target+": "+reason); err != nil {
			return nil, err
		}
		if resent, ok := ctx.Value(resentKey{}).(*atomic.Bool); ok {
			resent.Store(true)
		}
	}
}

func (t *retrying) attempt(original *http.Request, body []byte) (*http.Response, error) {
	if t.Limiter != nil {
		slot := t.Limiter.Reserve()
		if err := Wait(original.Context(), slot.Delay(), "pacing calls to stay under the rate limit of "+original.URL.Host); err != nil {
			slot.Cancel()
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(original.Context(), t.Timeout)
	defer cancel()
	req := original.Clone(ctx)
	// Without GetBody, net/http cannot replay a write behind our back.
	req.Body, req.GetBody, req.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		req.Body = io.NopCloser(bytes.NewReader(body))
	}

	started := time.Now()
	resp, err := t.base.RoundTrip(req)
	if err == nil {
		err = buffer(original, resp)
	}
	if err != nil {
		if ctx.Err() != nil && original.Context().Err() == nil {
			return nil, fmt.Errorf("no reply within %s (the provider's request_timeout)", t.Timeout)
		}
		return nil, err
	}
	tflog.Debug(ctx, "HTTP request", map[string]any{
		"method": req.Method, "host": req.URL.Host, "path": req.URL.EscapedPath(),
		"status": resp.StatusCode, "duration_ms": time.Since(started).Milliseconds(),
	})
	if location, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		to := url.URL{Scheme: location.Scheme, Host: location.Host, Path: location.Path}
		return nil, fmt.Errorf("%w: it redirects to %s, and credentials never follow a redirect; configure the final address", ErrRefused, &to)
	}
	resp.Request = original
	return resp, nil
}

// buffer reads the whole reply, so that a connection cut in mid-body counts as a failed attempt.
func buffer(req *http.Request, resp *http.Response) error {
	stream := resp.Body
	defer stream.Close()
	if req.Method == http.MethodHead {
		resp.Body = http.NoBody
		return nil
	}
	limit, tooLarge := replyLimit(req.Context())
	if resp.ContentLength > limit {
		return tooLarge
	}
	var data []byte
	var err error
	if resp.ContentLength >= 0 {
		data = make([]byte, resp.ContentLength)
		_, err = io.ReadFull(stream, data)
	} else {
		data, err = io.ReadAll(io.LimitReader(stream, limit+1))
	}
	if err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	if int64(len(data)) > limit {
		return tooLarge
	}
	if resp.StatusCode >= http.StatusBadRequest {
		data = Redact(req, data)
	}
	resp.Body, resp.ContentLength = buffered{bytes.NewReader(data), data}, int64(len(data))
	return nil
}

type buffered struct {
	*bytes.Reader
	data []byte
}

func (buffered) Close() error { return nil }

// Body returns the whole body of a reply that came from New's transport, without copying or consuming it.
func Body(resp *http.Response) []byte {
	body, _ := resp.Body.(buffered)
	return body.data
}
