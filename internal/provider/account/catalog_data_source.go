package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

type catalogDataModel struct {
	catalogFacts
	S3Endpoint       types.String `tfsdk:"s3_endpoint"`
	CredentialStatus types.String `tfsdk:"credential_status"`
	Compaction       types.Object `tfsdk:"compaction"`
	Expiration       types.Object `tfsdk:"snapshot_expiration"`
}

type catalogDataSource struct{ session.DataSource }

// NewCatalogDataSource is the data source lakehouse_catalog.
func NewCatalogDataSource() datasource.DataSource { return &catalogDataSource{} }

func (d *catalogDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "lakehouse_catalog"
}

func computedText(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func (d *catalogDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The catalog of an R2 bucket (Basin Catalog, formerly R2 Data Catalog), with its maintenance settings. A bucket that has none is an error.",
		Attributes: map[string]schema.Attribute{
			"bucket":            schema.StringAttribute{Required: true, Validators: []validator.String{validBucket}, MarkdownDescription: "The bucket's name."},
			"name":              computedText(warehouseDescription),
			"uri":               computedText(catalogURIDescription),
			"status":            computedText("`active`, or `inactive` if it is disabled."),
			"account_id":        computedText("The Cloudflare account that it is in."),
			"s3_endpoint":       computedText(s3EndpointDescription),
			"credential_status": computedText("`present` if Cloudflare holds a token for maintenance, else `absent`."),
			"compaction": schema.ObjectAttribute{
				Computed: true, AttributeTypes: compactionType, MarkdownDescription: "Whether compaction is on and, if so, the file size that it aims for.",
			},
			"snapshot_expiration": schema.ObjectAttribute{
				Computed: true, AttributeTypes: expirationType, MarkdownDescription: "Whether snapshots expire and, if so, which are kept.",
			},
		},
	}
}

func (d *catalogDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model catalogDataModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	bucket := model.Bucket.ValueString()
	read := call{session: d.Session, diags: &resp.Diagnostics, failure: "Cannot read the catalog of bucket " + bucket}
	read.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		live, err := client.Catalog(ctx, bucket)
		if errors.Is(err, cloudflare.ErrNotFound) {
			return fmt.Errorf("account %s has no such bucket, or it has no catalog. A lakehouse_catalog resource enables one", client.AccountID())
		} else if err != nil {
			return err
		}
		jobs := canonical(live.Maintenance)
		model.describe(d.Session, client.AccountID(), live.Active)
		model.S3Endpoint, model.CredentialStatus = types.StringValue(d.Session.S3URL(client.AccountID())), credentialStatus(live.HasCredential)
		model.Compaction, model.Expiration = compactionObject(*jobs.Compaction), expirationObject(*jobs.Expiration)
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
		return nil
	})
}
