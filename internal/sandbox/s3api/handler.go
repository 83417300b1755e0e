// Package s3api serves the store's buckets over S3, in path style, to holders of a token's keys.
package s3api

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/johannesboyne/gofakes3"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

type s3Error struct {
	XMLName xml.Name `xml:"Error"`
	Code    string   `xml:"Code"`
	Message string   `xml:"Message"`
	status  int
}

func (e *s3Error) Error() string { return e.Message }

// Handler serves S3.
func Handler(objects *store.Store) http.Handler {
	s3 := gofakes3.New(backend{objects}, gofakes3.WithoutVersioning()).Server()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := objects.View(func(tx *store.Tx) error { return authorize(tx, r) })
		if err == nil && strings.HasPrefix(r.Header.Get(payloadHashHeader), "STREAMING-") {
			err = unchunk(r)
		}
		if err == nil {
			s3.ServeHTTP(w, r)
			return
		}
		refusal := &s3Error{Code: "InvalidRequest", Message: err.Error(), status: http.StatusBadRequest}
		errors.As(err, &refusal)
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(refusal.status)
		_ = xml.NewEncoder(w).Encode(refusal) // The client has gone.
	})
}

func authorize(tx *store.Tx, r *http.Request) error {
	signed := parseSignature(r)
	token, secret := tx.TokenByAccessKey(signed.keyID)
	if !token.Accepts(r) {
		return &s3Error{Code: "Unauthorized", Message: "Unauthorized", status: http.StatusUnauthorized}
	}
	if !signed.matches(r, secret) {
		return &s3Error{Code: "SignatureDoesNotMatch", Message: "The signature does not match. Check the secret access key.", status: http.StatusForbidden}
	}
	needs := store.ItemWrite
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		needs = store.ItemRead
	}
	source := r.Header.Get("X-Amz-Copy-Source")
	if !token.Can(needs, bucketOf(r.URL.Path)) || source != "" && !token.Can(store.ItemRead, bucketOf(source)) {
		return &s3Error{Code: "AccessDenied", Message: "Access Denied", status: http.StatusForbidden}
	}
	return nil
}

func bucketOf(path string) string {
	bucket, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return bucket
}

// unchunk undoes the aws-chunked encoding, which gofakes3 reads neither with trailers nor in multipart uploads.
func unchunk(r *http.Request) error {
	var content bytes.Buffer
	encoded := bufio.NewReader(r.Body)
	for {
		line, err := encoded.ReadString('\n')
		if err != nil {
			return fmt.Errorf("reading a chunk: %w", err)
		}
		digits, _, _ := strings.Cut(strings.TrimSpace(line), ";")
		if digits == "" {
			continue // The line end after a chunk's data.
		}
		size, err := strconv.ParseInt(digits, 16, 64)
		if err != nil {
			return fmt.Errorf("reading a chunk's size: %w", err)
		}
		if size == 0 {
			break
		}
		if _, err := io.CopyN(&content, encoded, size); err != nil {
			return fmt.Errorf("reading a chunk: %w", err)
		}
	}
	r.Body, r.ContentLength = io.NopCloser(&content), int64(content.Len())
	r.Header.Set("Content-Length", strconv.Itoa(content.Len()))
	r.Header.Del(payloadHashHeader)
	return nil
}
