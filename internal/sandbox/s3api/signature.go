package s3api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const payloadHashHeader = "X-Amz-Content-Sha256"

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// signature is an Authorization header of AWS Signature Version 4. AWS's SDK signs but does not verify.
type signature struct{ keyID, scope, headers, digest string }

func parseSignature(r *http.Request) signature {
	parts := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return signature{}
	}
	return signature{parts[1], parts[2], parts[3], parts[4]}
}

func (s signature) matches(r *http.Request, secret string) bool {
	key := []byte("AWS4" + secret)
	for part := range strings.SplitSeq(s.scope, "/") {
		key = sign(key, part)
	}
	request := sha256.Sum256([]byte(s.canonicalRequest(r)))
	digest := sign(key, strings.Join([]string{"AWS4-HMAC-SHA256", r.Header.Get("X-Amz-Date"), s.scope, hex.EncodeToString(request[:])}, "\n"))
	return hmac.Equal([]byte(hex.EncodeToString(digest)), []byte(s.digest))
}

func (s signature) canonicalRequest(r *http.Request) string {
	lines := []string{r.Method, canonicalPath(r.URL.Path), strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")}
	for name := range strings.SplitSeq(s.headers, ";") {
		value := strings.Join(r.Header.Values(name), ",")
		// net/http moves these three out of the headers.
		switch name {
		case "host":
			value = r.Host
		case "content-length":
			value = strconv.FormatInt(r.ContentLength, 10)
		case "transfer-encoding":
			value = strings.Join(r.TransferEncoding, ",")
		}
		lines = append(lines, name+":"+strings.Join(strings.Fields(value), " "))
	}
	return strings.Join(append(lines, "", s.headers, r.Header.Get(payloadHashHeader)), "\n")
}

func canonicalPath(path string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(path))
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
