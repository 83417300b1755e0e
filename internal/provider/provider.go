// Package provider is the Terraform provider: its own configuration, and the list of what it offers.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-lakehouse/internal/provider/account"
	"terraform-provider-lakehouse/internal/provider/lookup"
	"terraform-provider-lakehouse/internal/provider/packed"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/provider/tables"
)

type lakehouse struct{ version string }

var (
	_ provider.ProviderWithEphemeralResources = (*lakehouse)(nil)
	_ provider.ProviderWithListResources      = (*lakehouse)(nil)
	_ provider.ProviderWithActions            = (*lakehouse)(nil)
)

// New returns the provider, ready to be served.
func New(version string) tfprotov6.ProviderServer {
	server := providerserver.NewProtocol6(&lakehouse{version: version})()
	return packed.Around(server.(packed.Server), "lakehouse_table") //nolint:forcetypeassert // the framework's server has every optional part
}

func (p *lakehouse) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "lakehouse", p.version
}

func (p *lakehouse) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	settings := session.Settings{Pending: true}
	if req.Config.Raw.IsFullyKnown() {
		var config configModel
		resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
		settings = config.settings(&resp.Diagnostics)
	}
	s := session.New(settings)
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData, resp.ListResourceData, resp.ActionData = s, s, s, s, s
}

func (p *lakehouse) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		// Cloudflare
		account.NewBucket,
		account.NewCatalog,
		account.NewToken,
		account.NewCatalogMaintenance,
		account.NewTableMaintenance,

		// Iceberg
		tables.NewNamespace, tables.NewTable, tables.NewView, tables.NewRef,
	}
}

func (p *lakehouse) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		// Cloudflare
		account.NewCatalogDataSource,
		account.NewConnection,

		// Iceberg
		lookup.NewNamespaces, lookup.NewTables, lookup.NewTable, lookup.NewSnapshots, lookup.NewSnapshot,
		lookup.NewManifests, lookup.NewFiles, lookup.NewPartitions, lookup.NewDrift,
	}
}

func (p *lakehouse) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{account.NewEphemeralToken}
}

func (p *lakehouse) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		// Cloudflare
		account.NewBucketList,
		account.NewCatalogList,

		// Iceberg
		tables.NewNamespaceList, tables.NewTableList, tables.NewViewList,
	}
}

func (p *lakehouse) Actions(context.Context) []func() action.Action {
	return []func() action.Action{tables.NewRollback}
}
