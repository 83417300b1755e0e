// Package restcatalog serves Iceberg's REST catalog protocol as R2 does.
package restcatalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"
	lru "github.com/hashicorp/golang-lru/v2"

	"terraform-provider-lakehouse/internal/sandbox/limit"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

// Server serves every bucket's catalog.
type Server struct {
	store      *store.Store
	s3Endpoint string
	limiter    *limit.Limiter
	mux        *http.ServeMux
	endpoints  []string
	// parsed holds table metadata by revision, for commits. Loads need only the stored text.
	parsed *lru.Cache[string, table.Metadata]
}

// call is one request inside its transaction.
type call struct {
	*Server
	*http.Request
	tx       *store.Tx
	caller   *store.Token
	catalog  *store.Catalog
	contents store.Contents
	body     []byte
}

// handler returns the JSON of the reply, or nil for none.
type handler func(*call) ([]byte, error)

// New returns a handler of paths that start /{account}/{bucket}/v1.
func New(objects *store.Store, s3Endpoint string, limiter *limit.Limiter) *Server {
	s := &Server{store: objects, s3Endpoint: s3Endpoint, limiter: limiter, mux: http.NewServeMux()}
	s.parsed, _ = lru.New[string, table.Metadata](32) // Fails only for a size below 1.
	route := func(method, path string, class class, handle handler) {
		s.endpoints = append(s.endpoints, method+" /v1/{prefix}"+path)
		s.mux.Handle(method+" /{account}/{bucket}/v1/{prefix}"+path, s.serve(class, handle))
	}
	const namespace = "/namespaces/{namespace}"
	route("GET", "/namespaces", read, (*call).listNamespaces)
	route("POST", "/namespaces", restructure, (*call).createNamespace)
	route("GET", namespace, read, (*call).loadNamespace)
	route("HEAD", namespace, read, (*call).loadNamespace)
	route("DELETE", namespace, restructure, (*call).dropNamespace)
	route("POST", namespace+"/properties", write, (*call).updateNamespace)
	for _, kind := range []store.Kind{store.Table, store.View} {
		plural := "/" + string(kind) + "s"
		one := namespace + plural + "/{" + string(kind) + "}"
		route("GET", namespace+plural, read, listRelations(kind))
		route("GET", one, read, onRelation(kind, (*call).load))
		route("HEAD", one, read, onRelation(kind, func(*call, *store.Relation) ([]byte, error) { return nil, nil }))
		route("DELETE", one, restructure, drop(kind))
		route("POST", plural+"/rename", restructure, rename(kind))
	}
	route("POST", namespace+"/tables", create, (*call).createTable)
	route("POST", namespace+"/register", create, (*call).registerTable)
	route("POST", namespace+"/tables/{table}", commit, (*call).commitTable)
	route("POST", "/transactions/commit", create, (*call).commitTransaction)
	route("GET", namespace+"/tables/{table}/credentials", read, onRelation(store.Table, (*call).credentials))
	route("POST", namespace+"/tables/{table}/metrics", read, func(*call) ([]byte, error) { return nil, nil })
	route("POST", namespace+"/views", create, (*call).createView)
	route("POST", namespace+"/views/{view}", write, onRelation(store.View, (*call).commitView))
	s.mux.Handle("GET /{account}/{bucket}/v1/config", s.serve(read, (*call).config))
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// class says which of R2's write limits a route counts against.
type class int

const (
	read class = iota
	write
	create
	restructure
	commit
)

func (c *call) quotas(class class) []limit.Quota {
	id := c.catalog.ID
	quotas := []limit.Quota{{Key: id, Max: 120}}
	switch class {
	case read:
		return nil
	case write:
	case create:
		quotas = append(quotas, limit.Quota{Key: id + " create", Max: 10})
	case restructure:
		quotas = append(quotas, limit.Quota{Key: id + " restructure", Max: 20})
	case commit:
		quotas = append(quotas, limit.Quota{Key: c.URL.EscapedPath(), Max: 20})
	}
	return quotas
}

func (s *Server) serve(class class, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result []byte
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = s.store.Transact(class != read, func(tx *store.Tx) (err error) {
				defer refuseOnPanic(&err)
				c := &call{Server: s, Request: r, tx: tx, caller: tx.Bearer(r), body: body}
				if err = c.admit(class); err == nil {
					result, err = handle(c)
				}
				return err
			})
		}
		switch {
		case err != nil:
			s.fail(w, err)
		case result == nil || r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(result)))
			_, _ = w.Write(result) // The client has gone.
		}
	}
}

// refuseOnPanic is needed because iceberg-go panics on some invalid schemas.
func refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = badRequest("%v", cause)
	}
}

func (c *call) admit(class class) error {
	needs := store.CatalogWrite
	if class == read {
		needs = store.CatalogRead
	}
	if !c.caller.Accepts(c.Request) {
		return refuse(http.StatusUnauthorized, "", "Unauthenticated")
	}
	if c.PathValue("account") != store.AccountID || !c.caller.Can(needs, "") {
		return refuse(http.StatusForbidden, "", "Forbidden")
	}
	c.catalog = store.Catalogs.Get(c.tx, c.PathValue("bucket"))
	if c.catalog == nil || !c.catalog.Active || store.Buckets.Get(c.tx, c.catalog.Bucket) == nil {
		return errNoWarehouse
	}
	if prefix := c.PathValue("prefix"); prefix != "" && prefix != c.catalog.ID {
		return errNoWarehouse
	}
	c.contents = c.tx.Contents(c.catalog)
	if !c.limiter.Allow(time.Now(), c.quotas(class)...) {
		return refuse(http.StatusTooManyRequests, "TooManyRequestsException", "Rate limit exceeded")
	}
	for _, name := range []string{"force", "recursive", "purge"} {
		if c.URL.Query().Has(name) {
			return badRequest("The parameter %s is not supported", name)
		}
	}
	return nil
}

func (c *call) config() ([]byte, error) {
	switch c.query("warehouse") {
	case "":
		return nil, refuse(http.StatusBadRequest, "GetConfigNoWarehouseProvided", "No warehouse specified")
	case c.catalog.Warehouse():
		return json.Marshal(struct {
			Defaults  struct{}          `json:"defaults"`
			Overrides map[string]string `json:"overrides"`
			Endpoints []string          `json:"endpoints"`
		}{Overrides: map[string]string{"prefix": c.catalog.ID}, Endpoints: c.endpoints})
	default:
		return nil, errNoWarehouse
	}
}

// restError is the protocol's error model. Without a type it is sent as plain text.
type restError struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (e *restError) Error() string { return e.Message }

func refuse(status int, kind, format string, args ...any) *restError {
	return &restError{status, kind, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *restError {
	return refuse(http.StatusBadRequest, "BadRequestException", format, args...)
}

var errNoWarehouse = refuse(http.StatusNotFound, "WarehouseNotFound", "Warehouse not found")

func (s *Server) fail(w http.ResponseWriter, err error) {
	refusal := refuse(http.StatusInternalServerError, "InternalServerError", "%v", err)
	errors.As(err, &refusal)
	if refusal.Type == "" {
		http.Error(w, refusal.Message, refusal.Code)
		return
	}
	if refusal.Code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", s.limiter.RetryAfter())
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Code)
	_ = json.NewEncoder(w).Encode(map[string]*restError{"error": refusal}) // The client has gone.
}

func (c *call) decode(target any) error {
	if err := json.Unmarshal(shieldLongs(c.body), target); err != nil {
		return badRequest("Malformed request: %v", err)
	}
	return nil
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) pageSize() int {
	if size, err := strconv.Atoi(c.query("pageSize")); err == nil && size > 0 {
		return min(size, 1000)
	}
	return 100
}

func levels(namespace string) []string { return strings.Split(namespace, store.LevelSeparator) }
