// Package lookup holds the data sources that read an Iceberg catalog and its tables.
package lookup

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-lakehouse/internal/provider/session"
)

// source is a data source whose read gives a T.
type source[T any] struct {
	session.DataSource
	name, description string
	// arguments go to the state as they were written, but for one that is an output too.
	arguments map[string]schema.Attribute
	outputs   outputs[T]
	read      func(context.Context, *request) (T, error)
	// validate, if set, checks what the arguments' own validators cannot. Arguments may be unknown.
	validate func(context.Context, *request)
}

func (s *source[T]) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + s.name
}

func (s *source[T]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: s.description, Attributes: merged(s.outputs.attributes(), s.arguments)}
}

func (s *source[T]) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if s.validate != nil {
		s.validate(ctx, &request{config: req.Config, diags: &resp.Diagnostics})
	}
}

func (s *source[T]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	r := &request{session: s.Session, config: req.Config, diags: &resp.Diagnostics, subject: "the catalog"}
	result, err := s.read(ctx, r)
	if errors.Is(err, session.ErrPending) {
		err = fmt.Errorf("%w. Give this data source a depends_on for the resource that they come from, so that it is read during apply", err)
	}
	var written map[string]tftypes.Value
	if err == nil {
		err = req.Config.Raw.As(&written)
	}
	if resp.Diagnostics.HasError() || session.Failed(&resp.Diagnostics, "Cannot read "+r.subject, err) {
		return
	}
	resp.State.Raw = tftypes.NewValue(req.Config.Schema.Type().TerraformType(ctx), merged(written, s.outputs.values(result)))
}

// request is one read. Its arguments are known and have passed their validators.
type request struct {
	session *session.Session
	config  tfsdk.Config
	diags   *diag.Diagnostics
	// subject is what errors are about, such as "table sales.orders".
	subject string
}

func argument[V attr.Value](ctx context.Context, r *request, name string) (value V) {
	r.diags.Append(r.config.GetAttribute(ctx, path.Root(name), &value)...)
	return value
}

func (r *request) text(ctx context.Context, name string) string {
	return argument[types.String](ctx, r, name).ValueString()
}

func (r *request) number(ctx context.Context, name string) *int64 {
	return argument[types.Int64](ctx, r, name).ValueInt64Pointer()
}

// textMap keeps null entries, and is nil if the argument is not given.
func (r *request) textMap(ctx context.Context, name string) (texts map[string]*string) {
	r.diags.Append(r.config.GetAttribute(ctx, path.Root(name), &texts)...)
	return texts
}

// parsed is nil if the argument is not given.
func parsed[V any](ctx context.Context, r *request, name string, parse func(string) (V, error)) *V {
	given := argument[types.String](ctx, r, name)
	if given.IsNull() {
		return nil
	}
	value, err := parse(given.ValueString())
	session.Failed(r.diags, "Invalid "+name, err)
	return &value
}
