package cloudflare

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/transport"
)

var (
	// ErrNotFound means that the service itself said, by one of its codes, that the object does not exist.
	ErrNotFound = errors.New("not found")
	// ErrExists means that the object was there before the call that should create it.
	ErrExists = errors.New("already exists")
	// ErrMayExist means that a create failed in a way that may have left the object behind.
	ErrMayExist = errors.New("it may have been created")
	// ErrDisabled means that the catalog exists but is switched off.
	ErrDisabled = errors.New("the catalog is disabled")
	// ErrNotEmpty means that a bucket holds objects.
	ErrNotEmpty = errors.New("the bucket is not empty")
)

const (
	codeNoToken           = 1003
	codeNoRoute           = 7003
	codeNoTokenPermission = 9109
	codeUnauthenticated   = 10000
	codeNoTableLegacy     = 10001
	codeBucketExists      = 10004
	codeNoBucket          = 10006
	codeBucketNotEmpty    = 10008
	codeBucketExistsS3    = 10073
	codeCredentialInvalid = 30004
	codeCredentialTooWeak = 30005
	codeExpirationOff     = 40013
	codeNoCatalogAccess   = 40306
	codeNoCatalog         = 40401
	codeCatalogInactive   = 40402
	codeNoTable           = 40403
	codeNoCatalogBucket   = 40406
)

// noCatalog are the codes for a catalog that is missing, alone or with its bucket.
var noCatalog = []int{codeNoCatalog, codeNoCatalogBucket, codeNoBucket}

// Error is a reply from Cloudflare that is not a success.
type Error struct {
	Method, Path string
	Status       int
	Problems     []Problem

	notFound bool
}

// Problem is one entry of a reply's errors.
type Problem struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func failureIn(req *http.Request, resp *http.Response) *Error {
	body := transport.Body(resp)
	var envelope struct {
		Success bool      `json:"success"`
		Errors  []Problem `json:"errors"`
	}
	_ = json.Unmarshal(body, &envelope) // What is not an envelope is not a success.
	// The SDK accepts any content type on just the routes that may answer with none.
	bodiless := len(body) == 0 && req.Header.Get("Accept") == "*/*"
	if resp.StatusCode < http.StatusMultipleChoices && (envelope.Success || bodiless) {
		return nil
	}
	// The transport scrubs only what has an error status.
	for i, problem := range envelope.Errors {
		envelope.Errors[i].Message = string(transport.Redact(req, []byte(problem.Message)))
	}
	return &Error{Method: req.Method, Path: req.URL.EscapedPath(), Status: resp.StatusCode, Problems: envelope.Errors}
}

func (e *Error) Error() string {
	problems := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		problems[i] = fmt.Sprintf("%s (code %d)", strings.TrimSuffix(problem.Message, "."), problem.Code)
	}
	if len(problems) == 0 {
		problems = []string{"the reply is not one of Cloudflare's API"}
	}
	return fmt.Sprintf("%s %s: HTTP %d: %s", e.Method, e.Path, e.Status, strings.Join(problems, "; "))
}

// Is matches the sentinel errors that a reply can stand for.
func (e *Error) Is(target error) bool {
	switch target {
	case ErrNotFound:
		return e.notFound
	case ErrDisabled:
		return e.has(codeCatalogInactive)
	case ErrNotEmpty:
		return e.has(codeBucketNotEmpty) || slices.ContainsFunc(e.Problems, func(p Problem) bool {
			return e.Status == http.StatusConflict && strings.Contains(p.Message, "is not empty")
		})
	}
	return false
}

// Permission names what a token needs for the request, as the dashboard lists it.
func (e *Error) Permission() string {
	level := " Write"
	if e.Method == http.MethodGet {
		level = " Read"
	}
	_, route, _ := strings.Cut(e.Path, "/accounts/")
	_, route, _ = strings.Cut(route, "/")
	switch {
	case strings.HasPrefix(route, "tokens"):
		return "Account API Tokens" + level
	case strings.HasPrefix(route, "basin-catalog"):
		return "Workers R2 Data Catalog" + level
	}
	return "Workers R2 Storage" + level
}

func (e *Error) has(codes ...int) bool {
	return slices.ContainsFunc(e.Problems, func(p Problem) bool { return slices.Contains(codes, p.Code) })
}

// Denied returns the reply behind err if it refuses the token rather than the request, else nil.
func Denied(err error) *Error {
	e := refusal(err)
	if e == nil || e.has(codeCatalogInactive, codeCredentialInvalid, codeCredentialTooWeak) {
		return nil
	}
	if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden ||
		e.has(codeUnauthenticated, codeNoTokenPermission, codeNoCatalogAccess) {
		return e
	}
	return nil
}

// refusal returns the reply behind err if it proves that the request was not carried out, else nil.
func refusal(err error) *Error {
	var e *Error
	if errors.As(err, &e) && e.Status >= http.StatusBadRequest && e.Status != http.StatusTooManyRequests && !transport.Transient(e.Status) {
		return e
	}
	return nil
}

func refusedWith(err error, codes ...int) bool {
	e := refusal(err)
	return e != nil && e.has(codes...)
}

// markNotFound makes err match ErrNotFound if it carries one of the codes.
func markNotFound(err error, codes ...int) error {
	if e := refusal(err); e != nil && Denied(err) == nil {
		// 10001 also stands for a failed authentication and for an internal error.
		e.notFound = e.has(codes...) && (e.Status == http.StatusNotFound || !e.has(codeNoTableLegacy))
	}
	return err
}

func isNotFound(err error) bool { return errors.Is(err, ErrNotFound) }

// IgnoreNotFound is nil for ErrNotFound, and otherwise err.
func IgnoreNotFound(err error) error {
	if isNotFound(err) {
		return nil
	}
	return err
}
