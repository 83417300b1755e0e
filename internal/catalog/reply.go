package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"

	"terraform-provider-lakehouse/internal/transport"
)

// statusTokenExpired is the REST specification's "authentication timeout".
const statusTokenExpired = 419

// replyChecker sits under iceberg-go, which hides statuses and takes any 404 for a missing table.
// It authenticates each request and turns every reply but a real success into an error of ours.
type replyChecker struct {
	config      *Config
	credentials *credentials
}

func (c *replyChecker) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, token, err := c.send(req, "")
	if err == nil && c.config.OAuth2 != nil && (resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == statusTokenExpired) {
		resp, _, err = c.send(req, token)
	}
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, newError(resp, c.config)
	}
	if resp.StatusCode == http.StatusNoContent || req.Method == http.MethodHead {
		return resp, nil
	}
	body := transport.Body(resp)
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || failureEnvelope.Match(body[:min(len(body), 4096)]) {
		return nil, fmt.Errorf("the reply (HTTP %d, %d bytes) is not an Iceberg REST catalog's", resp.StatusCode, len(body))
	}
	if hook, ok := req.Context().Value(replyHookKey{}).(replyHook); ok {
		if body, err = hook(body); err != nil {
			return nil, fmt.Errorf("the catalog's reply is malformed: %w", err)
		}
		resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	return resp, nil
}

// failureEnvelope is how Cloudflare's gateway reports some failures under HTTP 200.
var failureEnvelope = regexp.MustCompile(`"success"\s*:\s*false`)

func (c *replyChecker) send(original *http.Request, rejected string) (resp *http.Response, token string, err error) {
	ctx := original.Context()
	if token, err = c.credentials.bearer(ctx, rejected); err != nil {
		return nil, "", err
	}
	for _, value := range c.config.Headers {
		ctx = transport.WithSecret(ctx, value)
	}
	req := original.Clone(ctx)
	if original.GetBody != nil {
		if req.Body, err = original.GetBody(); err != nil {
			return nil, "", err
		}
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err = c.config.Transport.RoundTrip(req)
	return resp, token, err
}

// replyHook sees a successful reply, and returns what iceberg-go should read instead.
type replyHook func(body []byte) ([]byte, error)

type replyHookKey struct{}

func withReplyHook(ctx context.Context, hook replyHook) context.Context {
	return context.WithValue(ctx, replyHookKey{}, hook)
}

// serverConfig is the reply to GET /v1/config.
type serverConfig struct {
	Defaults  map[string]string `json:"defaults"`
	Overrides map[string]string `json:"overrides"`
	Endpoints []string          `json:"endpoints,omitempty"`
}

// adopt keeps the reply, and shows iceberg-go only its routing. The rest could send our
// token to another host, switch on ambient AWS credentials, or hide snapshots.
func (s *serverConfig) adopt(body []byte) ([]byte, error) {
	if err := json.Unmarshal(body, s); err != nil {
		return nil, err
	}
	routing := func(all map[string]string) map[string]string {
		kept := map[string]string{"view-endpoints-supported": "true"}
		maps.Copy(kept, all)
		maps.DeleteFunc(kept, func(key, _ string) bool {
			return key != "prefix" && key != "namespace-separator" && key != "view-endpoints-supported"
		})
		return kept
	}
	return json.Marshal(serverConfig{Defaults: routing(s.Defaults), Overrides: routing(s.Overrides), Endpoints: s.Endpoints})
}

// vended is the storage access that came with a table.
type vended struct {
	Config      map[string]string `json:"config"`
	Credentials []struct {
		Prefix string            `json:"prefix"`
		Config map[string]string `json:"config"`
	} `json:"storage-credentials"`
}

// tableReply collects what iceberg-go does not give out of a reply that holds table metadata.
type tableReply struct {
	vended vended
	size   int
}

func (r *tableReply) read(body []byte) ([]byte, error) {
	r.size = len(body)
	if nesting(body) > maxNesting {
		return nil, errTooDeep
	}
	return quoteDefaults(body), nil
}

// maxNesting leaves room for 100 levels of structs. iceberg-go's parse time grows with depth times size.
const maxNesting = 400

var errTooDeep = errors.New("it is nested too deeply")

func nesting(body []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == '{' || c == '['):
			depth++
			deepest = max(deepest, depth)
		case !inString && (c == '}' || c == ']'):
			depth--
		}
	}
	return deepest
}

var unquotedDefault = regexp.MustCompile(`"(?:initial|write)-default"\s*:\s*[-0-9\[{]`)

// quoteDefaults turns defaults that hold numbers into strings. iceberg-go would round them to
// a float64, and the next schema commit would write the rounded value back.
func quoteDefaults(body []byte) []byte {
	if !bytes.Contains(body, []byte(`l-default"`)) && !bytes.Contains(body, []byte(`e-default"`)) {
		return body
	}
	var out []byte
	for {
		match := unquotedDefault.FindIndex(body)
		if match == nil {
			return append(out, body...)
		}
		start := match[1] - 1
		var value json.RawMessage
		if json.NewDecoder(bytes.NewReader(body[start:])).Decode(&value) != nil {
			return append(out, body...)
		}
		quoted, _ := json.Marshal(string(value)) //nolint:errchkjson // a string always encodes
		out, body = append(append(out, body[:start]...), quoted...), body[start+len(value):]
	}
}
