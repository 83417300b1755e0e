// Package controlplane serves the part of Cloudflare's API that a lakehouse uses.
package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"terraform-provider-lakehouse/internal/sandbox/limit"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

const requestsPerWindow = 1200

// API is the handler's configuration.
type API struct {
	Store          *store.Store
	CatalogBaseURL string
	Limiter        *limit.Limiter
	// TokenDelay is how long a new token's permissions take to propagate.
	TokenDelay func() time.Duration
}

// call is one request inside its transaction.
type call struct {
	*API
	*http.Request
	tx     *store.Tx
	caller *store.Token
	body   []byte
}

// reply is a successful call's part of the envelope. The zero reply is sent as an empty body.
type reply struct {
	Result any         `json:"result"`
	Info   *resultInfo `json:"result_info,omitempty"`
}

type resultInfo struct {
	Cursor     string `json:"cursor,omitempty"`
	Truncated  bool   `json:"is_truncated,omitempty"`
	Page       int    `json:"page,omitempty"`
	PerPage    int    `json:"per_page"`
	Count      int    `json:"count,omitempty"`
	TotalCount int    `json:"total_count,omitempty"`
}

type envelope struct {
	reply
	Success  bool        `json:"success"`
	Errors   []*apiError `json:"errors"`
	Messages []string    `json:"messages"`
}

type apiError struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *apiError) Error() string { return e.Message }

func refuse(status, code int, format string, args ...any) *apiError {
	return &apiError{status, code, fmt.Sprintf(format, args...)}
}

func ok[Result any](result Result) (reply, error) { return reply{Result: result}, nil }

const anyToken store.Permission = ""

// Handler serves paths relative to /client/v4.
func (a *API) Handler() http.Handler {
	const (
		bucket  = "/r2/buckets/{bucket}"
		catalog = "/basin-catalog/{bucket}"
		tables  = catalog + "/namespaces/{namespace}/tables"
	)
	mux := http.NewServeMux()
	route := func(method, path string, needs store.Permission, handle func(*call) (reply, error)) {
		mux.Handle(method+" /accounts/{account}"+path, a.serve(needs, handle))
	}
	route("GET", "/r2/buckets", store.StorageRead, (*call).listBuckets)
	route("POST", "/r2/buckets", store.StorageWrite, (*call).createBucket)
	route("GET", bucket, store.StorageRead, inBucket((*call).getBucket))
	route("PATCH", bucket, store.StorageWrite, inBucket((*call).patchBucket))
	route("DELETE", bucket, store.StorageWrite, inBucket((*call).deleteBucket))
	route("GET", bucket+"/objects", store.StorageRead, inBucket((*call).listObjects))
	route("DELETE", bucket+"/objects", store.StorageWrite, inBucket((*call).deleteObjects))
	route("PUT", bucket+"/objects/{key...}", store.StorageWrite, inBucket((*call).putObject))
	route("DELETE", bucket+"/objects/{key...}", store.StorageWrite, inBucket((*call).deleteObjects))
	route("POST", bucket+"/jobs", store.StorageWrite, inBucket((*call).createJob))
	route("GET", bucket+"/jobs/{job}", store.StorageRead, inBucket((*call).getJob))

	route("GET", "/basin-catalog", anyToken, (*call).listCatalogs)
	route("GET", catalog, store.CatalogRead, inCatalog((*call).getCatalog))
	route("POST", catalog+"/enable", store.CatalogWrite, (*call).enableCatalog)
	route("POST", catalog+"/disable", store.CatalogWrite, inCatalog((*call).disableCatalog))
	route("POST", catalog+"/delete", store.CatalogWrite, inCatalog((*call).deleteCatalog))
	route("POST", catalog+"/credential", store.CatalogWrite, inCatalog((*call).storeCredential))
	route("GET", catalog+"/namespaces", store.CatalogRead, inActiveCatalog((*call).listNamespaces))
	route("GET", tables, store.CatalogRead, inActiveCatalog((*call).listTables))
	route("GET", tables+"/{table}", store.CatalogRead, inTable((*call).getTable))
	route("GET", catalog+"/maintenance-configs", store.CatalogRead, inActiveCatalog((*call).getMaintenance))
	route("POST", catalog+"/maintenance-configs", store.CatalogWrite, inActiveCatalog((*call).setMaintenance))
	route("GET", tables+"/{table}/maintenance-configs", store.CatalogRead, inTable((*call).getTableMaintenance))
	route("POST", tables+"/{table}/maintenance-configs", store.CatalogWrite, inTable((*call).setTableMaintenance))

	route("GET", "/tokens", store.TokensRead, (*call).listTokens)
	route("POST", "/tokens", store.TokensWrite, (*call).createToken)
	route("GET", "/tokens/verify", anyToken, (*call).verifyToken)
	route("GET", "/tokens/permission_groups", store.TokensRead, (*call).listPermissionGroups)
	route("GET", "/tokens/{token}", store.TokensRead, onToken((*call).getToken))
	route("PUT", "/tokens/{token}", store.TokensWrite, onToken((*call).updateToken))
	route("DELETE", "/tokens/{token}", store.TokensWrite, onToken((*call).deleteToken))
	route("PUT", "/tokens/{token}/value", store.TokensWrite, onToken((*call).rollToken))

	mux.HandleFunc("GET /user/tokens/verify", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, reply{}, errInvalidToken) // All of the sandbox's tokens are account tokens.
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, reply{}, refuse(http.StatusNotFound, 7000, "No route for that URI"))
	})
	return mux
}

var errInvalidToken = refuse(http.StatusUnauthorized, 1000, "Invalid API Token")

func (a *API) serve(needs store.Permission, handle func(*call) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !a.Limiter.Allow(time.Now(), limit.Quota{Key: r.Header.Get("Authorization"), Max: requestsPerWindow}) {
			w.Header().Set("Retry-After", a.Limiter.RetryAfter())
			respond(w, reply{}, refuse(http.StatusTooManyRequests, 971, "Please wait and consider throttling your request speed"))
			return
		}
		var result reply
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = a.Store.Transact(r.Method != http.MethodGet, func(tx *store.Tx) (err error) {
				c := &call{API: a, Request: r, tx: tx, caller: tx.Bearer(r), body: body}
				if err = c.authorize(needs); err == nil {
					result, err = handle(c)
				}
				return err
			})
		}
		respond(w, result, err)
	}
}

func (c *call) authorize(needs store.Permission) error {
	account := c.PathValue("account")
	switch {
	case !c.caller.Accepts(c.Request):
		return errInvalidToken
	case len(account) != len(store.AccountID):
		return refuse(http.StatusNotFound, 7003, "Could not route to %s, perhaps your object identifier is invalid?", c.URL.Path)
	case account == store.AccountID && (needs == anyToken || c.caller.Can(needs, "")):
		return nil
	case needs == store.CatalogRead || needs == store.CatalogWrite:
		return refuse(http.StatusForbidden, 40306, "Forbidden")
	case needs == store.TokensRead || needs == store.TokensWrite:
		return refuse(http.StatusForbidden, 9109, "Unauthorized to access requested resource")
	default:
		return refuse(http.StatusForbidden, 10000, "Authentication error")
	}
}

func respond(w http.ResponseWriter, result reply, err error) {
	if err == nil && result.Result == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	body := envelope{reply: result, Success: err == nil, Errors: []*apiError{}, Messages: []string{}}
	if err != nil {
		refusal := refuse(http.StatusInternalServerError, 10001, "%v", err)
		errors.As(err, &refusal)
		body.reply, body.Errors = reply{}, []*apiError{refusal}
		w.WriteHeader(refusal.status)
	}
	_ = json.NewEncoder(w).Encode(body) // The client has gone.
}

// decode reads the JSON body, if there is one, over what target already holds.
func (c *call) decode(target any) error {
	if len(c.body) == 0 {
		return nil
	}
	if err := json.Unmarshal(c.body, target); err != nil {
		return refuse(http.StatusBadRequest, 6007, "Malformed JSON in request body: %v", err)
	}
	return nil
}

// number reads a positive query parameter.
func (c *call) number(name string, fallback, most int) int {
	if n, err := strconv.Atoi(c.query(name)); err == nil && n > 0 {
		return min(n, most)
	}
	return fallback
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }
