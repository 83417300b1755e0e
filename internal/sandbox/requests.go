package sandbox

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Service is one of the sandbox's three protocols.
type Service string

// The services.
const (
	API     Service = "api"
	Catalog Service = "catalog"
	S3      Service = "s3"
)

var basePaths = map[Service]string{API: apiPath, Catalog: catalogPath, S3: ""}

// Request is a request as it arrived.
type Request struct {
	Service Service
	Method  string
	// Path is relative to the service's base URL, and escaped as it was sent.
	Path   string
	Query  url.Values
	Header http.Header
	// Body is empty for S3.
	Body string
}

func (r Request) String() string { return r.Method + " " + r.Path }

// IsWrite reports whether the method is one that can change something.
func (r Request) IsWrite() bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// Requests returns the logged requests to the given services, or to all, oldest first.
func (s *Sandbox) Requests(services ...Service) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool {
		return len(services) > 0 && !slices.Contains(services, r.Service)
	})
}

// ResetRequests empties the log.
func (s *Sandbox) ResetRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// SetDelay adds a delay to each later request to a service.
func (s *Sandbox) SetDelay(service Service, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delays[service] = delay
}

// SetTokenDelay sets how long tokens that the API creates from now on verify but have no permissions.
func (s *Sandbox) SetTokenDelay(delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokenDelay = delay
}

func (s *Sandbox) currentTokenDelay() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokenDelay
}

func (s *Sandbox) serve(w http.ResponseWriter, r *http.Request) {
	request, err := describe(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	if s.keepRequests {
		s.requests = append(s.requests, request)
	}
	delay, choose := s.delays[request.Service], s.chooseFault
	s.mu.Unlock()

	var fault *Fault
	if choose != nil {
		fault = choose(request)
	}
	if delay > 0 && !pause(r.Context(), delay) {
		panic(http.ErrAbortHandler)
	}
	handler := http.StripPrefix(basePaths[request.Service], s.handlers[request.Service])
	if fault != nil {
		handler = fault.wrap(handler)
	}
	s.handling.RLock()
	defer s.handling.RUnlock()
	handler.ServeHTTP(w, r)
}

func describe(r *http.Request) (Request, error) {
	request := Request{Service: S3, Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.Query(), Header: r.Header.Clone()}
	for _, service := range []Service{API, Catalog} {
		if path, found := strings.CutPrefix(request.Path, basePaths[service]); found {
			body, err := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			request.Service, request.Path, request.Body = service, path, string(body)
			return request, err
		}
	}
	return request, nil
}
