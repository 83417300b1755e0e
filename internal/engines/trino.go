package engines

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"
)

// Trino writes a catalog's properties file. It fails on text that Trino would expand, for which there is no escape.
func (c Connection) Trino() (string, error) {
	const rest = "iceberg.rest-catalog."
	var s settings
	s.text("connector.name", "iceberg")
	s.text("iceberg.catalog.type", "rest")
	s.text(rest+"uri", c.URI)
	s.text(rest+"warehouse", c.Warehouse)
	s.text(rest+"prefix", c.Prefix)
	if len(c.Namespace) > 1 {
		s.text(rest+"nested-namespace-enabled", "true")
	}
	switch {
	case c.Bearer:
		s.text(rest+"security", "OAUTH2")
		s.secret(rest+"oauth2.token", c.TokenEnv)
	case c.OAuth2 != nil:
		s.text(rest+"security", "OAUTH2")
		s = append(s, setting{rest + "oauth2.credential", value{c.OAuth2.ClientID + ":", c.TokenEnv}})
		s.text(rest+"oauth2.server-uri", c.OAuth2.ServerURI)
		s.text(rest+"oauth2.scope", c.OAuth2.Scope)
	case c.SigV4 != nil:
		s.text(rest+"security", "SIGV4")
		s.text(rest+"signing-name", c.SigV4.Service)
		s.text(rest+"view-endpoints-enabled", "false")
	case c.Google != nil:
		s.text(rest+"security", "GOOGLE")
		s.text(rest+"google-project-id", c.Google.Project)
		s.text(rest+"view-endpoints-enabled", "false")
	}
	s = append(s, c.trinoStorage()...)

	var b strings.Builder
	for _, property := range s {
		if strings.Contains(property.literal, "${") {
			return "", fmt.Errorf("%s would be %q, in which Trino takes \"${\" for the start of a variable", property.key, property.literal)
		}
		fmt.Fprintf(&b, "%s=%s\n", property.key, property.trino())
	}
	if len(c.Headers) > 0 {
		headers := make([]string, len(c.Headers))
		for i, header := range c.Headers {
			headers[i] = value{header + ": ", c.headerEnv(header)}.trino()
		}
		fmt.Fprintf(&b, "%shttp-headers=%s\n", rest, strings.Join(headers, ", "))
	}
	return b.String(), nil
}

func (c Connection) trinoStorage() settings {
	var s settings
	if c.Google != nil {
		s.text("fs.gcs.enabled", "true")
		s.text("gcs.auth-type", "APPLICATION_DEFAULT")
		return s
	}
	s.text("fs.native-s3.enabled", "true")
	s.text("s3.endpoint", c.S3.Endpoint)
	s.text("s3.region", c.region())
	if c.S3.PathStyle {
		s.text("s3.path-style-access", "true")
	}
	if c.S3.Keys {
		s.secret("s3.aws-access-key", c.keyIDEnv())
		s.secret("s3.aws-secret-key", c.keySecretEnv())
	} else if c.SigV4 == nil {
		s.text("iceberg.rest-catalog.vended-credentials-enabled", "true")
	}
	return s
}

func (c Connection) region() string {
	return cmp.Or(c.S3.Region, cmp.Or(c.SigV4, &SigV4{}).Region)
}

// trino writes the value of a Java property, whose file is read as Latin-1.
func (v value) trino() string {
	var b strings.Builder
	for i, unit := range utf16.Encode([]rune(v.literal)) {
		if unit < ' ' || unit > '~' || unit == '\\' || unit == ' ' && i == 0 {
			fmt.Fprintf(&b, `\u%04x`, unit)
		} else {
			b.WriteRune(rune(unit))
		}
	}
	if v.env != "" {
		b.WriteString("${ENV:" + v.env + "}")
	}
	return b.String()
}
