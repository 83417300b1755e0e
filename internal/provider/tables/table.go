package tables

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

type tableModel struct {
	address
	Columns            types.Dynamic    `tfsdk:"columns"`
	IdentifierFields   types.List       `tfsdk:"identifier_fields"`
	PartitionBy        types.List       `tfsdk:"partition_by"`
	SortBy             types.List       `tfsdk:"sort_by"`
	FormatVersion      types.Int64      `tfsdk:"format_version"`
	Properties         types.Map        `tfsdk:"properties"`
	Location           types.String     `tfsdk:"location"`
	DropColumns        types.List       `tfsdk:"drop_columns"`
	KeepColumns        types.List       `tfsdk:"keep_columns"`
	AllowUnsafeChanges types.List       `tfsdk:"allow_unsafe_changes"`
	OnUndeclaredColumn types.String     `tfsdk:"on_undeclared_column"`
	DeletionProtection types.Bool       `tfsdk:"deletion_protection"`
	PurgeOnDestroy     types.Bool       `tfsdk:"purge_on_destroy"`
	UUID               types.String     `tfsdk:"uuid"`
	FieldIDs           types.Map        `tfsdk:"field_ids"`
	UndeclaredColumns  types.List       `tfsdk:"undeclared_columns"`
	LastMigration      types.List       `tfsdk:"last_migration"`
	Timeouts           session.Timeouts `tfsdk:"timeouts"`
}

func (m *tableModel) object() string { return "table " + m.String() }

const (
	keepUndeclared   = "keep"
	refuseUndeclared = "error"
)

// declaration reads a configuration. What is known only at apply is left out or Pending, and known is then false.
func (m *tableModel) declaration(diags *diag.Diagnostics) (want evolve.Declaration, known bool) {
	var columnsKnown, identifiers, partitioning, order, drops, keeps, unsafe, properties bool
	want.Columns, columnsKnown = columns.Parse(m.Columns, diags)
	want.IdentifierFields, identifiers = session.ParseList(m.IdentifierFields, tabledef.ParsePath)
	want.PartitionBy, partitioning = session.ParseList(m.PartitionBy, tabledef.ParsePartitionTerm)
	want.SortBy, order = session.ParseList(m.SortBy, tabledef.ParseSortTerm)
	want.DropColumns, drops = session.ParseList(m.DropColumns, tabledef.ParsePath)
	want.KeepColumns, keeps = session.ParseList(m.KeepColumns, tabledef.ParsePath)
	want.AllowUnsafe, unsafe = session.ParseList(m.AllowUnsafeChanges, tabledef.ParsePath)
	want.Properties, properties = session.MapStrings(m.Properties)
	want.FormatVersion = int(m.FormatVersion.ValueInt64())
	want.RefuseUndeclared = m.OnUndeclaredColumn.ValueString() == refuseUndeclared

	want.LayoutPending = !identifiers || !partitioning || !order
	if !drops || !keeps || !unsafe {
		want.Columns = nil
	}
	if m.FormatVersion.IsUnknown() {
		want.FormatVersion = evolve.MaxFormatVersion
	}
	return want, columnsKnown && want.Columns != nil && !want.LayoutPending && properties && !m.FormatVersion.IsUnknown()
}

type tableResource struct{ session.Resource }

// NewTable returns lakehouse_table.
func NewTable() resource.Resource { return &tableResource{} }

func (r *tableResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = req.ProviderTypeName+"_table", true
}

func (r *tableResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = objectIdentity.Schema()
}

func (r *tableResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	objectIdentity.Import(ctx, req, resp)
}

func (r *tableResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	validPath := session.Parses("column path", tabledef.ParsePath)
	const leftAlone = " Left out, the table keeps what it has; `[]` is none."
	resp.Schema = schema.Schema{
		MarkdownDescription: "An Iceberg table that changes in place. Edit it into the table that you want: the plan lists the steps in `last_migration`, " +
			"one atomic commit makes them, and what would lose or misread data fails at plan. See the [migrations guide](../guides/migrations.md).",
		Attributes: map[string]schema.Attribute{
			"catalog":   catalogAttribute(),
			"namespace": namespaceAttribute("The namespace, as a dotted path. Another one moves the table in place."),
			"name":      nameAttribute("The name. Another one renames the table in place."),
			"columns": schema.DynamicAttribute{
				Required:            true,
				MarkdownDescription: "A list of columns such as `{ name = \"id\", type = \"long\", required = true }`, from HCL or `yamldecode`, nested to any depth. See the [column reference](../guides/columns.md).",
			},
			"identifier_fields": stringList(true, validPath, "The paths of the required columns that identify a row."+leftAlone),
			"partition_by": stringList(true, session.Parses("partition term", tabledef.ParsePartitionTerm),
				"Partition terms such as `region`, `day(ts)`, `bucket(16, id)` or `truncate(4, zip) as zone`. A change applies to new files; old ones stay as they are."+leftAlone),
			"sort_by": stringList(true, session.Parses("sort term", tabledef.ParseSortTerm), "Sort terms such as `ts desc` or `bucket(16, id) asc nulls last`."+leftAlone),
			"format_version": schema.Int64Attribute{
				Optional: true, Computed: true, Validators: []validator.Int64{int64validator.Between(1, evolve.MaxFormatVersion)},
				MarkdownDescription: "The Iceberg format, 1 to 3. It can only be upgraded. Left out, a new table gets 2 and an existing one keeps its own.",
			},
			"properties": propertiesAttribute(),
			"location": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				MarkdownDescription: "Where a new table's files go. The catalog chooses if it is left out, and may extend it. A table cannot be moved.",
			},
			"drop_columns": stringList(false, validPath, "The paths of columns to drop, with their data, when they leave `columns`. Only a column that was declared is dropped, so an entry may stay."),
			"keep_columns": stringList(false, validPath, "The paths of columns that stay in the table, unmanaged, although they are not in `columns`."),
			"allow_unsafe_changes": stringList(false, validPath,
				"The paths of columns that may go from optional to required, or be dropped while files of an earlier partition spec depend on them."),
			"on_undeclared_column": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(keepUndeclared),
				Validators:          []validator.String{stringvalidator.OneOf(keepUndeclared, refuseUndeclared)},
				MarkdownDescription: "What a plan does about a column that an engine added: `keep` (the default) leaves it in its place and warns; `error` fails.",
			},
			"deletion_protection": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
				MarkdownDescription: "Refuse to destroy or replace the table. Defaults to true. Lifting it takes an apply of its own.",
			},
			"purge_on_destroy": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				MarkdownDescription: "Ask the catalog to delete the table's files when it is destroyed. Defaults to false. Some catalogs delete them regardless.",
			},
			"uuid": schema.StringAttribute{Computed: true, MarkdownDescription: "The table's UUID, which renames keep."},
			"field_ids": schema.MapAttribute{
				Computed: true, ElementType: types.Int64Type, MarkdownDescription: "The Iceberg field id of each declared path, such as `address.city` or `tags.element`.",
			},
			"undeclared_columns": schema.ListAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: "The paths of the table's columns that are not in `columns`.",
			},
			"last_migration": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The steps of the latest change in words, such as `rename column amount to total`. In a plan that changes it, these are the steps to be committed.",
			},
			"timeouts": session.TimeoutsAttribute(ctx),
		},
	}
}

func stringList(computed bool, each validator.String, description string) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, Computed: computed, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(each)},
	}
}
