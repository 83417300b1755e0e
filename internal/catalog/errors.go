package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"terraform-provider-lakehouse/internal/transport"
)

var (
	// ErrNotFound is the catalog's own word that a table, view or namespace does not exist.
	// A 404 from a proxy, or for a route that the catalog lacks, is not.
	ErrNotFound = errors.New("not found")
	// ErrExists reports a name that is taken.
	ErrExists = errors.New("it already exists")
	// ErrConflict reports a commit that lost a race and changed nothing.
	ErrConflict = errors.New("another commit came first")
	// ErrReplaced reports that a name now belongs to an object with another UUID.
	ErrReplaced = errors.New("the name now belongs to another object")
)

// Error is a catalog's refusal.
type Error struct {
	Status        int
	Type, Message string
	request       string
	advice        string
}

const maxMessageLength = 600

func newError(resp *http.Response, config *Config) *Error {
	type detail struct{ Message, Type string }
	var reply struct {
		detail
		Error  detail
		Errors []detail
	}
	body := transport.Body(resp)
	e := &Error{Status: resp.StatusCode, request: resp.Request.Method + " " + resp.Request.URL.EscapedPath()}
	if json.Unmarshal(body, &reply) == nil {
		found := cmp.Or(append(reply.Errors, reply.Error, reply.detail)...)
		e.Type, e.Message = found.Type, found.Message
	} else if !strings.Contains(resp.Header.Get("Content-Type"), "html") {
		e.Message = strings.TrimSpace(string(body))
	}
	e.Message = strings.ToValidUTF8(e.Message[:min(len(e.Message), maxMessageLength)], "")

	switch e.Status {
	case http.StatusUnauthorized, statusTokenExpired:
		e.advice = config.TokenAdvice
	case http.StatusForbidden:
		e.advice = config.PermissionAdvice
	case http.StatusTooManyRequests:
		e.advice = "Its rate limit outlasted the time allowed: apply again, or raise the resource's timeouts."
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented:
		if !e.Is(ErrNotFound) {
			e.advice = "Either the address or warehouse is wrong, or the catalog lacks this endpoint."
		}
	}
	return e
}

func (e *Error) Error() string {
	text := fmt.Sprintf("the catalog answered %s with HTTP %d", e.request, e.Status)
	if e.Type != "" {
		text += " " + e.Type
	}
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.advice != "" {
		text = strings.TrimSuffix(text, ".") + ". " + e.advice
	}
	return text
}

// objectError matches the many names that catalogs have for a missing object, such as
// NoSuchTableException and R2's TableActionForbidden.
var objectError = regexp.MustCompile(`(?i)table|tabular|view|namespace|entity`)

// Is matches ErrNotFound, ErrExists and ErrConflict.
func (e *Error) Is(target error) bool {
	exists := strings.Contains(strings.ToLower(e.Type), "exists")
	switch target {
	case ErrNotFound:
		return e.Status == http.StatusNotFound && objectError.MatchString(e.Type)
	case ErrExists:
		return e.Status == http.StatusConflict && exists
	case ErrConflict:
		// R2 also answers 409 to a blocked property, and 400 to a race that it lost itself.
		return e.Status == http.StatusConflict && !exists && e.Type != "FailedToSetProperties" || e.Type == "ConcurrentUpdateError"
	}
	return false
}

// HasStatus reports whether err is a catalog's refusal with that HTTP status.
func HasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == status
}

// Uncertain reports whether a write that failed with err may have been carried out.
func Uncertain(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return transport.Transient(refusal.Status)
	}
	return err != nil && !errors.Is(err, ErrUnsupported)
}

// explain removes net/http's wrapping from a refusal, which names its request itself.
func explain(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		if refusal, ok := errors.AsType[*Error](wrapper.Err); ok {
			return refusal
		}
	}
	return err
}
