package account

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
)

// NewBucketList lists lakehouse_bucket.
func NewBucketList() list.ListResource { return newBucket() }

// NewCatalogList lists lakehouse_catalog.
func NewCatalogList() list.ListResource { return newCatalog() }

func listSchema(description string) schema.Schema {
	return schema.Schema{MarkdownDescription: description, Attributes: map[string]schema.Attribute{
		"prefix": schema.StringAttribute{Optional: true, MarkdownDescription: "Keeps only the buckets whose names start with this."},
	}}
}

func (r *bucketResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listSchema("Finds the account's R2 buckets in the default jurisdiction.")
}

func (r *catalogResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listSchema("Finds the account's enabled catalogs. To a token without the permission Workers R2 Data Catalog Read, Cloudflare lists none and gives no error.")
}

func (r *bucketResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	r.list(ctx, req, stream, func(ctx context.Context, client *cloudflare.Client) ([]listed, error) {
		buckets, err := client.Buckets(ctx)
		found := make([]listed, len(buckets))
		for i, bucket := range buckets {
			found[i] = listed{bucket.Name, func(state *tfsdk.State) diag.Diagnostics {
				return fill(ctx, state, func(m *bucketModel) {
					// A listing may leave the class out, and a guess would be written into generated configuration.
					if m.describe(client.AccountID(), bucket); bucket.StorageClass == "" {
						m.StorageClass = types.StringNull()
					}
				})
			}}
		}
		return found, err
	})
}

func (r *catalogResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	r.list(ctx, req, stream, func(ctx context.Context, client *cloudflare.Client) ([]listed, error) {
		catalogs, err := client.Catalogs(ctx)
		var found []listed
		for _, catalog := range catalogs {
			// Importing a disabled catalog would enable it.
			if catalog.Active {
				found = append(found, listed{catalog.Bucket, func(state *tfsdk.State) diag.Diagnostics {
					return fill(ctx, state, func(m *catalogModel) { m.describe(r.Session, client.AccountID(), true) })
				}})
			}
		}
		return found, err
	})
}

// listed is an object that goes by its bucket's name.
type listed struct {
	bucket string
	// describe completes a state that has only that name.
	describe func(*tfsdk.State) diag.Diagnostics
}

func (m *managed) list(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream, find func(context.Context, *cloudflare.Client) ([]listed, error)) {
	var prefix types.String
	var found []listed
	diags := req.Config.GetAttribute(ctx, path.Root("prefix"), &prefix)
	if !(call{session: m.Session, diags: &diags, failure: "Cannot list " + m.typeName}).run(ctx, func(ctx context.Context, client *cloudflare.Client) (err error) {
		found, err = find(ctx, client)
		return err
	}) {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, object := range found {
			if !strings.HasPrefix(object.bucket, prefix.ValueString()) {
				continue
			}
			result := req.NewListResult(ctx)
			result.DisplayName = object.bucket
			state := tfsdk.State(*result.Resource)
			m.name(ctx, &state, result.Identity, &result.Diagnostics, object.bucket)
			result.Diagnostics.Append(object.describe(&state)...)
			result.Resource.Raw = state.Raw
			if !yield(result) {
				return
			}
		}
	}
}

// name starts the state and identity of a resource that one attribute identifies.
func (m *managed) name(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics, name string) {
	diags.Append(state.SetAttribute(ctx, path.Root(m.identity[0].Attribute), name)...)
	m.identity.Set(ctx, identity, diags, types.StringValue(name))
}

// fill edits a state through its model, whose unset attributes are then nulls of the right types.
func fill[Model any](ctx context.Context, state *tfsdk.State, edit func(*Model)) diag.Diagnostics {
	var model Model
	diags := state.Get(ctx, &model)
	edit(&model)
	return append(diags, state.Set(ctx, model)...)
}
