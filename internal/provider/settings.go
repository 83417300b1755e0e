package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/net/http/httpguts"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

const googleCloudScope = "https://www.googleapis.com/auth/cloud-platform"

type configModel struct {
	AccountID      types.String    `tfsdk:"account_id"`
	APIToken       types.String    `tfsdk:"api_token"`
	RequestTimeout types.String    `tfsdk:"request_timeout"`
	Endpoints      *endpointsModel `tfsdk:"endpoints"`
	Rest           *restModel      `tfsdk:"rest"`
	S3             *s3Model        `tfsdk:"s3"`
}

type endpointsModel struct {
	API     types.String `tfsdk:"api"`
	Catalog types.String `tfsdk:"catalog"`
	S3      types.String `tfsdk:"s3"`
}

type restModel struct {
	URI       types.String `tfsdk:"uri"`
	Warehouse types.String `tfsdk:"warehouse"`
	Prefix    types.String `tfsdk:"prefix"`
	Token     types.String `tfsdk:"token"`
	Headers   types.Map    `tfsdk:"headers"`
	OAuth2    *struct {
		ClientID     types.String `tfsdk:"client_id"`
		ClientSecret types.String `tfsdk:"client_secret"`
		ServerURI    types.String `tfsdk:"server_uri"`
		Scope        types.String `tfsdk:"scope"`
	} `tfsdk:"oauth2"`
	SigV4 *struct {
		Region  string `tfsdk:"region"`
		Service string `tfsdk:"service"`
	} `tfsdk:"sigv4"`
	Google *struct {
		Scopes  []string     `tfsdk:"scopes"`
		Project types.String `tfsdk:"project"`
	} `tfsdk:"google"`
}

type s3Model struct {
	Endpoint        types.String `tfsdk:"endpoint"`
	Region          types.String `tfsdk:"region"`
	AccessKeyID     types.String `tfsdk:"access_key_id"`
	SecretAccessKey types.String `tfsdk:"secret_access_key"`
	SessionToken    types.String `tfsdk:"session_token"`
	PathStyle       *bool        `tfsdk:"path_style"`
}

const invalidSettings = "Invalid provider configuration"

var accountID = regexp.MustCompile(`^[0-9a-f]{32}$`)

func (m configModel) settings(diags *diag.Diagnostics) session.Settings {
	endpoints, s3 := cmp.Or(m.Endpoints, &endpointsModel{}), cmp.Or(m.S3, &s3Model{})
	s := session.Settings{
		AccountID:      strings.ToLower(setting(m.AccountID, "CLOUDFLARE_ACCOUNT_ID")),
		APIToken:       setting(m.APIToken, "CLOUDFLARE_API_TOKEN"),
		APIBaseURL:     cmp.Or(baseURL("endpoints.api", endpoints.API, "CLOUDFLARE_BASE_URL", diags), cloudflare.DefaultBaseURL),
		CatalogBaseURL: cmp.Or(baseURL("endpoints.catalog", endpoints.Catalog, "LAKEHOUSE_CATALOG_BASE_URL", diags), session.DefaultCatalogBaseURL),
		S3Endpoint:     baseURL("endpoints.s3", endpoints.S3, "LAKEHOUSE_S3_ENDPOINT", diags),
	}
	// The value is not shown, because a token pasted into the wrong variable is the usual cause.
	if s.AccountID != "" && !accountID.MatchString(s.AccountID) {
		diags.AddError(invalidSettings, "account_id (or CLOUDFLARE_ACCOUNT_ID) must be the account's id: 32 hexadecimal digits.")
	}
	s.RequestTimeout, _ = session.ParseDuration(m.RequestTimeout.ValueString())
	if m.Rest != nil {
		s.Rest = &session.Rest{URI: baseURL("rest.uri", m.Rest.URI, "", diags), Warehouse: setting(m.Rest.Warehouse, "")}
		if s.Rest.URI == "" {
			diags.AddError(invalidSettings, "rest.uri is empty. Give the catalog's base URL.")
		}
		s.Catalog = m.Rest.access(s.Rest.URI, diags)
	}
	s.Catalog.S3 = catalog.S3{
		Endpoint: baseURL("s3.endpoint", s3.Endpoint, "", diags), Region: setting(s3.Region, ""), PathStyle: s3.PathStyle,
		AccessKeyID: setting(s3.AccessKeyID, ""), SecretAccessKey: setting(s3.SecretAccessKey, ""), SessionToken: setting(s3.SessionToken, ""),
	}
	if (s.Catalog.S3.AccessKeyID == "") != (s.Catalog.S3.SecretAccessKey == "") {
		diags.AddError(invalidSettings, "s3 needs both access_key_id and secret_access_key, or neither.")
	}
	return s
}

func (m restModel) access(uri string, diags *diag.Diagnostics) catalog.Config {
	config := catalog.Config{Prefix: setting(m.Prefix, "")}
	config.Headers, _ = session.MapStrings(m.Headers)
	for name, value := range config.Headers {
		if config.Headers[name] = strings.TrimSpace(value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(config.Headers[name]) {
			diags.AddError(invalidSettings, fmt.Sprintf("The name or value of %q in rest.headers has a character that an HTTP header cannot hold.", name))
		}
	}
	var methods []string
	if o := m.OAuth2; o != nil {
		methods = append(methods, "oauth2")
		config.OAuth2 = &catalog.OAuth2{
			ClientID: setting(o.ClientID, "LAKEHOUSE_REST_OAUTH2_CLIENT_ID"), ClientSecret: setting(o.ClientSecret, "LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET"),
			ServerURI: cmp.Or(baseURL("rest.oauth2.server_uri", o.ServerURI, "", diags), uri+"/v1/oauth/tokens"), Scope: cmp.Or(setting(o.Scope, ""), "catalog"),
		}
		if config.OAuth2.ClientSecret == "" {
			diags.AddError(invalidSettings, "rest.oauth2 has no secret. Set client_secret, or the environment variable LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET.")
		}
	}
	if m.SigV4 != nil {
		methods = append(methods, "sigv4")
		config.SigV4 = &catalog.SigV4{Region: m.SigV4.Region, Service: m.SigV4.Service}
	}
	if m.Google != nil {
		methods = append(methods, "google")
		config.Google = &catalog.Google{Scopes: m.Google.Scopes, Project: setting(m.Google.Project, "")}
		if len(config.Google.Scopes) == 0 {
			config.Google.Scopes = []string{googleCloudScope}
		}
	}
	if len(methods) == 0 {
		config.Token = setting(m.Token, "LAKEHOUSE_REST_TOKEN")
	} else if setting(m.Token, "") != "" {
		methods = append(methods, "token")
	}
	if len(methods) > 1 {
		diags.AddError(invalidSettings, "rest has "+strings.Join(methods, " and ")+". Keep the one that the catalog takes.")
	}
	return config
}

// setting trims, because a value from a file often ends in a line break.
func setting(value types.String, variable string) string {
	return cmp.Or(strings.TrimSpace(value.ValueString()), strings.TrimSpace(os.Getenv(variable)))
}

func baseURL(argument string, value types.String, variable string, diags *diag.Diagnostics) string {
	text := strings.TrimRight(setting(value, variable), "/")
	if text == "" {
		return ""
	}
	if variable != "" {
		argument += " (or " + variable + ")"
	}
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		diags.AddError(invalidSettings, argument+" must be a URL such as https://host/path, with no user name, password or query.")
	}
	return text
}
