// Package engines writes the settings with which query engines reach a catalog.
// It is given no secret: the settings name environment variables instead.
package engines

import (
	"regexp"
	"slices"
	"strings"
)

// Identifier matches the names that every engine takes for a catalog, and a shell for a variable.
var Identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// Connection describes a catalog to its engines.
type Connection struct {
	// Name is what the engine calls the catalog, and TokenEnv the variable that holds its
	// secret and begins the names of the others. Both match Identifier.
	Name, TokenEnv         string
	URI, Warehouse, Prefix string
	// Namespace is for unqualified table names, and may be empty.
	Namespace []string

	// At most one of Bearer, OAuth2, SigV4 and Google is set.
	Bearer bool
	OAuth2 *OAuth2
	SigV4  *SigV4
	Google *Google
	// Headers are names only, since a value may be secret.
	Headers []string

	S3 S3
}

// OAuth2 is the client credentials flow.
type OAuth2 struct{ ClientID, ServerURI, Scope string }

// SigV4 signs with the engine's own AWS credentials.
type SigV4 struct{ Region, Service string }

// Google uses the engine's own default credentials.
type Google struct {
	Scopes  []string
	Project string
}

// S3 is the storage behind the catalog.
type S3 struct {
	Endpoint, Region string
	PathStyle        bool
	// Keys is set if there are keys to use, and SessionToken if they come with one.
	Keys, SessionToken bool
	// Vended is set if the catalog is known to hand out all of the above.
	// Only Trino is then configured with it, as Cloudflare advises.
	Vended bool
}

// value is literal text, followed by the content of a variable if it names one.
type value struct{ literal, env string }

type setting struct {
	key string
	value
}

type settings []setting

// text adds a literal, unless it is empty.
func (s *settings) text(key, literal string) {
	if literal != "" {
		*s = append(*s, setting{key, value{literal: literal}})
	}
}

func (s *settings) secret(key, env string) { *s = append(*s, setting{key, value{env: env}}) }

func (c Connection) keyIDEnv() string        { return c.TokenEnv + "_S3_KEY_ID" }
func (c Connection) keySecretEnv() string    { return c.TokenEnv + "_S3_SECRET" }
func (c Connection) sessionTokenEnv() string { return c.TokenEnv + "_S3_SESSION_TOKEN" }

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func (c Connection) headerEnv(header string) string {
	return c.TokenEnv + "_HEADER_" + notInVariable.ReplaceAllString(strings.ToUpper(header), "_")
}

const googleProjectHeader = "x-goog-user-project"

func (c Connection) headers() settings {
	var headers settings
	isProject := func(header string) bool { return strings.EqualFold(header, googleProjectHeader) }
	if c.Google != nil && !slices.ContainsFunc(c.Headers, isProject) {
		headers.text(googleProjectHeader, c.Google.Project)
	}
	for _, header := range c.Headers {
		headers.secret(header, c.headerEnv(header))
	}
	return headers
}

// Environment says what each variable that the settings name must hold.
func (c Connection) Environment() map[string]string {
	variables := map[string]string{}
	switch {
	case c.Bearer:
		variables[c.TokenEnv] = "The catalog's token"
	case c.OAuth2 != nil:
		variables[c.TokenEnv] = "The OAuth2 client secret"
	case c.Google != nil:
		variables[c.TokenEnv] = "A Google access token (DuckDB and curral only)"
	}
	if c.S3.Keys {
		users := ""
		if c.S3.Vended {
			users = " (Trino only)"
		}
		variables[c.keyIDEnv()] = "The S3 access key id" + users
		variables[c.keySecretEnv()] = "The S3 secret access key" + users
	}
	if c.S3.SessionToken {
		variables[c.sessionTokenEnv()] = "The S3 session token"
	}
	for _, header := range c.Headers {
		variables[c.headerEnv(header)] = "The value of the header " + header
	}
	return variables
}

// icebergProperties are the catalog properties that Iceberg's Java and Python libraries share.
func (c Connection) icebergProperties() settings {
	var s settings
	s.text("uri", c.URI)
	s.text("warehouse", c.Warehouse)
	s.text("prefix", c.Prefix)
	switch {
	case c.Bearer:
		s.secret("token", c.TokenEnv)
	case c.OAuth2 != nil:
		s = append(s, setting{"credential", value{c.OAuth2.ClientID + ":", c.TokenEnv}})
		s.text("oauth2-server-uri", c.OAuth2.ServerURI)
		s.text("scope", c.OAuth2.Scope)
	case c.SigV4 != nil:
		s.text("rest.sigv4-enabled", "true")
		s.text("rest.signing-region", c.SigV4.Region)
		s.text("rest.signing-name", c.SigV4.Service)
	}
	for _, header := range c.headers() {
		s = append(s, setting{"header." + header.key, header.value})
	}
	if c.S3.Vended {
		return s
	}
	s.text("s3.endpoint", c.S3.Endpoint)
	if c.S3.Keys {
		s.secret("s3.access-key-id", c.keyIDEnv())
		s.secret("s3.secret-access-key", c.keySecretEnv())
	}
	if c.S3.SessionToken {
		s.secret("s3.session-token", c.sessionTokenEnv())
	}
	return s
}
