package sandbox

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// Fault is a way for a request to fail.
type Fault struct {
	// Landed lets the request take effect first, so that only its reply is lost.
	Landed bool
	// Cut closes the connection, and Hang never answers. Otherwise the reply is the rest.
	Cut, Hang   bool
	Status      int
	ContentType string
	RetryAfter  string
	Body        string
}

const (
	jsonType = "application/json"
	htmlType = "text/html"
)

// Faults are the usual ways to fail, by name.
var Faults = map[string]Fault{
	"429":           {Status: 429, ContentType: jsonType, RetryAfter: "1", Body: `{"error":{"code":429,"type":"TooManyRequestsException","message":"Rate limit exceeded"}}`},
	"500":           {Status: 500, ContentType: jsonType, Body: `{"error":{"code":500,"type":"InternalServerError","message":"Internal error"}}`},
	"503":           {Status: 503, ContentType: jsonType, Body: `{"error":{"code":503,"type":"ServiceUnavailable","message":"Service unavailable"}}`},
	"html-520":      {Status: 520, ContentType: htmlType, Body: "<html><body>Web server is returning an unknown error</body></html>"},
	"html-524":      {Status: 524, ContentType: htmlType, Body: "<html><body>A timeout occurred</body></html>"},
	"cut":           {Cut: true},
	"hang":          {Hang: true},
	"success-false": {Status: 200, ContentType: jsonType, Body: `{"success":false,"errors":[{"code":10001,"message":"Internal error"}],"messages":[],"result":null}`},
	"empty-200":     {Status: 200, ContentType: jsonType},
	"401":           {Status: 401, ContentType: "text/plain", Body: "Unauthenticated"},
	"403":           {Status: 403, ContentType: "text/plain", Body: "Forbidden"},
	"html-404":      {Status: 404, ContentType: htmlType, Body: "<html><body>404 Not Found</body></html>"},
}

// AfterLanding is the same fault, with the request taking effect first.
func (f Fault) AfterLanding() Fault {
	f.Landed = true
	return f
}

// SetFaults has choose say how each later request fails, or nil to let it through.
// It runs concurrently, before the request is handled, and may make requests of its own.
// SetFaults(nil) ends all faults.
func (s *Sandbox) SetFaults(choose func(Request) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chooseFault = choose
}

// FailOnce replaces any faults with one, for the first request that matches. It returns a way to ask whether that came.
func (s *Sandbox) FailOnce(fault Fault, match func(Request) bool) (fired func() bool) {
	var done atomic.Bool
	s.SetFaults(func(request Request) *Fault {
		if match(request) && done.CompareAndSwap(false, true) {
			return &fault
		}
		return nil
	})
	return done.Load
}

func (f Fault) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.Landed {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		if f.Hang {
			_, _ = io.Copy(io.Discard, r.Body) // net/http notices a client leaving only once the body is read.
			<-r.Context().Done()
		}
		if f.Cut || f.Hang {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", f.ContentType)
		if f.RetryAfter != "" {
			w.Header().Set("Retry-After", f.RetryAfter)
		}
		w.WriteHeader(f.Status)
		_, _ = io.WriteString(w, f.Body) // The client has gone.
	})
}
