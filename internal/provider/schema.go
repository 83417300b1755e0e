package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/provider/session"
)

func (p *lakehouse) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages Apache Iceberg lakehouses on Cloudflare R2, and namespaces, tables and views on any Iceberg REST catalog.",
		Attributes: map[string]schema.Attribute{
			"account_id": optional("Cloudflare account id. Defaults to `CLOUDFLARE_ACCOUNT_ID`. Needed only for buckets, catalogs, tokens and maintenance."),
			"api_token":  secret("Cloudflare API token. Defaults to `CLOUDFLARE_API_TOKEN`. It is never sent to a `rest` catalog."),
			"request_timeout": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.ValidDuration},
				MarkdownDescription: "How long one HTTP request may take before it counts as failed. Defaults to `60s`.",
			},
			"endpoints": object("Other base URLs for Cloudflare's services, as for the sandbox.", map[string]schema.Attribute{
				"api":     optional("Cloudflare's API. Defaults to `CLOUDFLARE_BASE_URL`."),
				"catalog": optional("The catalogs, each at `<catalog>/<account id>/<bucket>`. Defaults to `LAKEHOUSE_CATALOG_BASE_URL`."),
				"s3":      optional("R2's S3 API. Defaults to `LAKEHOUSE_S3_ENDPOINT`."),
			}),
			"rest": object("Use this Iceberg REST catalog, not Cloudflare's, for every Iceberg resource and data source. Give at most one of `token`, `oauth2`, `sigv4` and `google`.", map[string]schema.Attribute{
				"uri":       schema.StringAttribute{Required: true, MarkdownDescription: "The catalog's base URL, without `/v1`."},
				"warehouse": optional("The warehouse of resources that give no `catalog`."),
				"prefix":    optional("The path prefix, for a catalog whose configuration names none."),
				"token":     secret("A bearer token. Defaults to `LAKEHOUSE_REST_TOKEN`."),
				"headers": schema.MapAttribute{
					Optional: true, Sensitive: true, ElementType: types.StringType,
					MarkdownDescription: "Headers to send with every catalog request.",
				},
				"oauth2": object("OAuth2 client credentials, as for Polaris and Lakekeeper. The token is renewed when it expires or is rejected.", map[string]schema.Attribute{
					"client_id":     optional("Defaults to `LAKEHOUSE_REST_OAUTH2_CLIENT_ID`."),
					"client_secret": secret("Defaults to `LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET`."),
					"server_uri":    optional("The token endpoint. Defaults to `<uri>/v1/oauth/tokens`."),
					"scope":         optional("Defaults to `catalog`. Polaris wants `PRINCIPAL_ROLE:ALL`."),
				}),
				"sigv4": object("Sign requests with the AWS default credentials, as for Glue and S3 Tables.", map[string]schema.Attribute{
					"region":  schema.StringAttribute{Required: true, MarkdownDescription: "The signing region."},
					"service": schema.StringAttribute{Required: true, MarkdownDescription: "The signing name: `glue`, `s3tables` or `execute-api`."},
				}),
				"google": object("Use Google's application default credentials, as for BigLake. `google = {}` is enough.", map[string]schema.Attribute{
					"scopes": schema.ListAttribute{
						Optional: true, ElementType: types.StringType,
						MarkdownDescription: "Defaults to `" + googleCloudScope + "`.",
					},
					"project": optional("The project sent as `x-goog-user-project`. Defaults to the credentials' quota project, then their own."),
				}),
			}),
			"s3": object("Storage access for data sources that read manifests, where the catalog vends no credentials.", map[string]schema.Attribute{
				"endpoint":          optional("The S3 endpoint. Leave it out for AWS."),
				"region":            optional("The region."),
				"access_key_id":     optional("The access key's id."),
				"secret_access_key": secret("The secret access key."),
				"session_token":     secret("The session token of temporary credentials."),
				"path_style":        schema.BoolAttribute{Optional: true, MarkdownDescription: "Put the bucket in the path, not the host name. Defaults to true when `endpoint` is set."},
			}),
		},
	}
}

func optional(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func secret(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}

func object(description string, attributes map[string]schema.Attribute) schema.Attribute {
	return schema.SingleNestedAttribute{Optional: true, MarkdownDescription: description, Attributes: attributes}
}
