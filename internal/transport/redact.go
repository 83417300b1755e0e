package transport

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// minSecretLength keeps a header value such as "1" from blanking half of a message.
const minSecretLength = 6

type secretsKey struct{}

// WithSecret names a secret that requests made with the returned context carry
// outside the Authorization header, so that an error that echoes it is scrubbed.
func WithSecret(ctx context.Context, secret string) context.Context {
	return context.WithValue(ctx, secretsKey{}, append(secretsOf(ctx), secret))
}

func secretsOf(ctx context.Context) []string {
	secrets, _ := ctx.Value(secretsKey{}).([]string)
	return slices.Clip(secrets)
}

// Redact removes a request's credentials from the error that it was answered with.
func Redact(req *http.Request, body []byte) []byte {
	authorization := req.Header.Get("Authorization")
	_, credential, _ := strings.Cut(authorization, " ")
	for _, secret := range append(secretsOf(req.Context()), credential, authorization, req.Header.Get("X-Amz-Security-Token")) {
		if len(secret) >= minSecretLength {
			body = bytes.ReplaceAll(body, []byte(secret), []byte("[redacted]"))
			body = bytes.ReplaceAll(body, []byte(url.QueryEscape(secret)), []byte("[redacted]"))
		}
	}
	return body
}
