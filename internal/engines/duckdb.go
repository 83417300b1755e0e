package engines

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// attachment is what DuckDB needs to attach a catalog, whether it is told in SQL or through curral.
type attachment struct {
	extensions []string
	secrets    []duckSecret
	// secret names the one of secrets that authenticates to the catalog, if any does.
	secret  string
	options settings
}

type duckSecret struct {
	name, kind string
	params     settings
	headers    settings
}

func (c Connection) attachment() (attachment, error) {
	if c.Prefix != "" {
		return attachment{}, errors.New("DuckDB takes a prefix only from the catalog's own configuration, and rest.prefix is set")
	}
	a := attachment{extensions: []string{"httpfs", "avro", "iceberg"}}
	a.options.text("ENDPOINT", c.URI)
	if len(c.Namespace) > 1 {
		a.options.text("SUPPORT_NESTED_NAMESPACES", "true")
	}
	catalog := duckSecret{name: c.Name + "_catalog", kind: "iceberg", headers: c.headers()}
	storage := duckSecret{name: c.Name + "_storage", kind: "s3", params: c.duckStorage()}
	switch {
	case c.Bearer, c.Google != nil:
		catalog.params.secret("TOKEN", c.TokenEnv)
	case c.OAuth2 != nil:
		catalog.params.text("CLIENT_ID", c.OAuth2.ClientID)
		catalog.params.secret("CLIENT_SECRET", c.TokenEnv)
		catalog.params.text("OAUTH2_SERVER_URI", c.OAuth2.ServerURI)
		catalog.params.text("OAUTH2_SCOPE", c.OAuth2.Scope)
	case len(catalog.headers) > 0:
		return attachment{}, errors.New("DuckDB keeps headers in the secret of a token or OAuth2 client, and this catalog has neither")
	case c.SigV4 != nil:
		a.secret, a.extensions = storage.name, append(a.extensions, "aws")
		a.options.text("AUTHORIZATION_TYPE", "sigv4")
		a.options.text("SIGV4_REGION", c.SigV4.Region)
		a.options.text("SIGV4_SERVICE", c.SigV4.Service)
	default:
		a.options.text("AUTHORIZATION_TYPE", "none")
	}
	if len(catalog.params) > 0 {
		a.secret, a.secrets = catalog.name, append(a.secrets, catalog)
	}
	if len(storage.params) > 0 {
		a.secrets = append(a.secrets, storage)
		a.options.text("ACCESS_DELEGATION_MODE", "none")
	}
	return a, nil
}

// duckStorage is empty where the catalog is to vend storage credentials.
func (c Connection) duckStorage() settings {
	var s settings
	switch {
	case c.S3.Keys && !c.S3.Vended:
		s.secret("KEY_ID", c.keyIDEnv())
		s.secret("SECRET", c.keySecretEnv())
		if c.S3.SessionToken {
			s.secret("SESSION_TOKEN", c.sessionTokenEnv())
		}
	case c.SigV4 != nil:
		s.text("PROVIDER", "credential_chain")
	default:
		return nil
	}
	s.text("REGION", c.region())
	if endpoint, err := url.Parse(c.S3.Endpoint); err == nil && endpoint.Host != "" {
		s.text("ENDPOINT", endpoint.Host+strings.TrimSuffix(endpoint.Path, "/"))
		s.text("USE_SSL", strconv.FormatBool(endpoint.Scheme == "https"))
	}
	if c.S3.PathStyle {
		s.text("URL_STYLE", "path")
	}
	return s
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func sqlName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (v value) sql() string {
	if v.env != "" {
		return "getenv(" + sqlString(v.env) + ")"
	}
	return sqlString(v.literal)
}

func sqlOptions(first []string, rest settings) []string {
	for _, option := range rest {
		first = append(first, option.key+" "+option.sql())
	}
	return first
}

func sqlList(items []string) string { return "(\n    " + strings.Join(items, ",\n    ") + "\n);\n" }

// DuckDB writes SQL for the DuckDB command line, which has getenv. It fails if DuckDB lacks a setting that the catalog needs.
func (c Connection) DuckDB() (string, error) {
	a, err := c.attachment()
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, extension := range a.extensions {
		fmt.Fprintf(&b, "INSTALL %s; LOAD %[1]s;\n", extension)
	}
	for _, secret := range a.secrets {
		params := sqlOptions([]string{"TYPE " + secret.kind}, secret.params)
		if len(secret.headers) > 0 {
			entries := make([]string, len(secret.headers))
			for i, header := range secret.headers {
				entries[i] = sqlString(header.key) + ": " + header.sql()
			}
			params = append(params, "EXTRA_HTTP_HEADERS MAP {"+strings.Join(entries, ", ")+"}")
		}
		fmt.Fprintf(&b, "CREATE SECRET %s %s", secret.name, sqlList(params))
	}
	options := []string{"TYPE iceberg"}
	if a.secret != "" {
		options = append(options, "SECRET "+a.secret)
	}
	fmt.Fprintf(&b, "ATTACH %s AS %s %s", sqlString(c.Warehouse), sqlName(c.Name), sqlList(sqlOptions(options, a.options)))
	if len(c.Namespace) > 0 {
		fmt.Fprintf(&b, "USE %s.%s;\n", sqlName(c.Name), sqlName(strings.Join(c.Namespace, ".")))
	}
	return b.String(), nil
}
