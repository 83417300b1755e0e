package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/view"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

type viewModel struct {
	address
	Columns          types.Dynamic    `tfsdk:"columns"`
	SQL              types.Map        `tfsdk:"sql"`
	DefaultNamespace types.String     `tfsdk:"default_namespace"`
	Properties       types.Map        `tfsdk:"properties"`
	UUID             types.String     `tfsdk:"uuid"`
	VersionID        types.Int64      `tfsdk:"version_id"`
	Timeouts         session.Timeouts `tfsdk:"timeouts"`
}

func (m *viewModel) object() string { return "view " + m.String() }

type viewResource struct{ session.Resource }

// NewView returns lakehouse_view.
func NewView() resource.Resource { return &viewResource{} }

func (r *viewResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = req.ProviderTypeName+"_view", true
}

func (r *viewResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = objectIdentity.Schema()
}

func (r *viewResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	objectIdentity.Import(ctx, req, resp)
}

func (r *viewResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	keep := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	resp.Schema = schema.Schema{
		MarkdownDescription: "An Iceberg view. An edit adds a version; the catalog keeps the earlier ones. The catalog does not run the SQL, so nothing checks it against `columns`.",
		Attributes: map[string]schema.Attribute{
			"catalog":   catalogAttribute(),
			"namespace": namespaceAttribute("The namespace, as a dotted path. Another one moves the view in place."),
			"name":      nameAttribute("The name. Another one renames the view in place."),
			"columns": schema.DynamicAttribute{
				Required:            true,
				MarkdownDescription: "The columns that the query returns, in the form of the [column reference](../guides/columns.md), without `renamed_from` and defaults.",
			},
			"sql": schema.MapAttribute{
				Required: true, ElementType: types.StringType, Validators: []validator.Map{mapvalidator.SizeAtLeast(1), mapvalidator.NoNullValues()},
				MarkdownDescription: "The query in each dialect, such as `{ spark = \"SELECT ...\", trino = \"SELECT ...\" }`. Taking a dialect out needs the property `" + view.ReplaceDropDialectAllowedKey + "`.",
			},
			"default_namespace": schema.StringAttribute{
				Optional: true, Computed: true, PlanModifiers: keep, Validators: []validator.String{session.Parses("namespace", parseDefaultNamespace)},
				MarkdownDescription: "The namespace of the tables that the query names without one, or `\"\"` for none. Left out, it is the view's own, and follows the view when that moves; an imported view keeps another that it has.",
			},
			"properties": propertiesAttribute(),
			"uuid":       schema.StringAttribute{Computed: true, PlanModifiers: keep, MarkdownDescription: "The view's UUID, which renames keep."},
			"version_id": schema.Int64Attribute{Computed: true, MarkdownDescription: "The current version."},
			"timeouts":   session.TimeoutsAttribute(ctx),
		},
	}
}

func (r *viewResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config viewModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	refuse := func(argument, format string, args ...any) {
		resp.Diagnostics.AddAttributeError(path.Root(argument), strings.TrimSpace("Invalid "+config.object()), fmt.Sprintf(format, args...))
	}
	fields, _ := columns.Parse(config.Columns, &resp.Diagnostics)
	for column, field := range tabledef.Walk(fields) {
		if field.RenamedFrom != nil || field.InitialDefault != "" || field.WriteDefault != "" {
			refuse("columns", "Column %s has renamed_from or a default. A view stores no data, so leave them out.", column)
		}
	}
	queries, _ := session.MapStrings(config.SQL)
	seen := map[string]string{}
	for _, dialect := range slices.Sorted(maps.Keys(queries)) {
		if other, taken := seen[foldDialect(dialect)]; taken {
			refuse("sql", "%q and %q are the same dialect. Keep one.", other, dialect)
		} else if foldDialect(dialect) == "" || strings.TrimSpace(queries[dialect]) == "" {
			refuse("sql", "The entry %q needs both a dialect and a query, as in\n\n  sql = { trino = \"SELECT 1 AS id\" }", dialect)
		}
		seen[foldDialect(dialect)] = dialect
	}
}

func (r *viewResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, state viewModel
	if req.Plan.Raw.IsNull() {
		return
	}
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	checkCatalog(r.Session, plan.Catalog, &resp.Diagnostics)
	if req.State.Raw.IsNull() {
		return
	}
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	replaceIfMoved(r.Session, state.Catalog, plan.Catalog, resp)
	var declared types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("default_namespace"), &declared)...)
	if declared.IsNull() && sameNamespace(state.DefaultNamespace, state.Namespace) && !sameNamespace(plan.Namespace, state.Namespace) {
		plan.DefaultNamespace = plan.Namespace
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("default_namespace"), plan.Namespace)...)
	}
	before, _ := state.definition()
	after, known := plan.definition()
	if !known {
		return
	}
	if after.equal(before) {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("version_id"), state.VersionID)...)
	}
	properties, known := session.MapStrings(plan.Properties)
	for _, dialect := range slices.Sorted(maps.Keys(before.queries)) {
		if _, kept := after.queries[dialect]; !kept && known && !strings.EqualFold(properties[view.ReplaceDropDialectAllowedKey], "true") {
			resp.Diagnostics.AddAttributeError(path.Root("sql"), "Cannot take the dialect "+dialect+" out of "+state.object(), fmt.Sprintf(
				"Engines that use it would lose the view. Add it to sql, or allow the loss:\n\n  properties = { %q = \"true\" }\n\nIf you are destroying the view, -refresh=false gets past this.", view.ReplaceDropDialectAllowedKey))
		}
	}
}

func (r *viewResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan viewModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Create, &resp.Diagnostics)
	defer cancel()
	if plan.DefaultNamespace.IsUnknown() {
		plan.DefaultNamespace = plan.Namespace
	}
	var created view.Metadata
	client, id, err := plan.open(ctx, r.Session)
	if err == nil {
		want, _ := plan.definition()
		properties, _ := session.MapStrings(plan.Properties)
		created, err = client.CreateView(ctx, id, want.version(view.InitialVersionID, 0, ""), want.schema(0), properties)
	}
	if createFailed(err, "lakehouse_view", plan.object(), session.ImportID(plan.Catalog.ValueString(), id), &resp.Diagnostics) {
		return
	}
	plan.UUID, plan.VersionID = types.StringValue(created.ViewUUID().String()), types.Int64Value(created.CurrentVersionID())
	plan.identify(ctx, resp.Identity, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &plan)...)
}

func (r *viewResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state viewModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	state.identify(ctx, resp.Identity, &resp.Diagnostics)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, &resp.Diagnostics)
	defer cancel()
	var live view.Metadata
	client, id, err := state.open(ctx, r.Session)
	if err == nil && state.UUID.IsNull() {
		live, err = client.LoadView(ctx, id)
	} else if err == nil {
		live, err = client.LoadOwnView(ctx, id, state.UUID.ValueString())
	}
	if refreshFailed(ctx, err, state.object(), state.UUID.IsNull(), resp) {
		return
	}
	state.refresh(live)
	resp.Diagnostics.Append(resp.State.Set(ctx, &state)...)
}

func (m *viewModel) refresh(live view.Metadata) {
	had, _ := m.definition()
	has := definitionOf(live)
	m.Columns = columns.Refresh(m.Columns, has.columns)
	if !maps.Equal(had.queries, has.queries) {
		m.SQL = session.StringMap(has.queries)
	}
	if m.DefaultNamespace.IsNull() || !slices.Equal(had.defaultNamespace, has.defaultNamespace) {
		m.DefaultNamespace = types.StringValue(tabledef.Path(has.defaultNamespace).String())
	}
	m.Properties = refreshProperties(m.Properties, live.Properties())
	m.UUID, m.VersionID = types.StringValue(live.ViewUUID().String()), types.Int64Value(live.CurrentVersionID())
}

func (r *viewResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state viewModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Update, &resp.Diagnostics)
	defer cancel()
	if !writeFailed(r.update(ctx, &state, &plan), "Cannot update "+state.object(), &resp.Diagnostics) {
		state = plan
	}
	state.identify(ctx, resp.Identity, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &state)...)
}

// update moves the state's address as soon as the view has moved.
func (r *viewResource) update(ctx context.Context, state, plan *viewModel) error {
	client, id, err := plan.open(ctx, r.Session)
	if err != nil {
		return err
	}
	if !state.sameName(plan.address) {
		from, err := session.Ident(state.Namespace, state.Name)
		if err == nil {
			err = client.RenameView(ctx, from, id, state.UUID.ValueString())
		}
		if err != nil {
			return err
		}
		state.address = plan.address
	}
	changed, err := client.ChangeView(ctx, id, state.UUID.ValueString(), func(live view.Metadata) ([]view.Update, error) { return viewUpdates(live, state, plan) })
	if err == nil && plan.VersionID.IsUnknown() {
		plan.VersionID = types.Int64Value(changed.CurrentVersionID())
	}
	return err
}

func (r *viewResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state viewModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Delete, &resp.Diagnostics)
	defer cancel()
	client, id, err := state.open(ctx, r.Session)
	if err == nil {
		err = client.DropView(ctx, id, state.UUID.ValueString())
	}
	deleteFailed(err, state.object(), &resp.Diagnostics)
}
