package tables

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/session"
)

type refModel struct {
	Catalog        types.String     `tfsdk:"catalog"`
	Namespace      types.String     `tfsdk:"namespace"`
	Table          types.String     `tfsdk:"table"`
	Name           types.String     `tfsdk:"name"`
	Type           types.String     `tfsdk:"type"`
	SnapshotID     types.String     `tfsdk:"snapshot_id"`
	MaxRefAge      types.String     `tfsdk:"max_ref_age"`
	MaxSnapshotAge types.String     `tfsdk:"max_snapshot_age"`
	MinSnapshots   types.Int64      `tfsdk:"min_snapshots"`
	ForceDestroy   types.Bool       `tfsdk:"force_destroy"`
	TableUUID      types.String     `tfsdk:"table_uuid"`
	Timeouts       session.Timeouts `tfsdk:"timeouts"`
}

func (m *refModel) table() address { return address{m.Catalog, m.Namespace, m.Table} }

func (m *refModel) object() string {
	kind := m.Type.ValueString()
	if kind == "" {
		kind = "ref"
	}
	return fmt.Sprintf("%s %s of table %s", kind, m.Name.ValueString(), m.table())
}

var refIdentity = session.Identity{
	session.CatalogPart, namespacePart,
	{Attribute: "table", Description: "The table's name."},
	{Attribute: "name", Description: "The tag's or branch's name."},
}

func (m *refModel) identify(ctx context.Context, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	refIdentity.Set(ctx, identity, diags, m.Catalog, m.Namespace, m.Table, m.Name)
}

// load gets the ref's table by the given one of the client's methods, and checks its UUID if that is known.
func (m *refModel) load(ctx context.Context, s *session.Session, by tableLoader) (*catalog.Client, *catalog.Table, error) {
	client, live, err := m.table().load(ctx, s, by)
	if err == nil && session.Known(m.TableUUID) {
		err = live.CheckUUID(m.TableUUID.ValueString())
	}
	return client, live, err
}

type refResource struct{ session.Resource }

// NewRef returns lakehouse_ref.
func NewRef() resource.Resource { return &refResource{} }

func (r *refResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = req.ProviderTypeName+"_ref", true
}

func (r *refResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = refIdentity.Schema()
}

func (r *refResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	refIdentity.Import(ctx, req, resp)
}

func checkRefName(name string) (string, error) {
	switch {
	case strings.EqualFold(name, table.MainBranch):
		return "", errors.New("main belongs to the table's writers; choose another name, or use the lakehouse_rollback action to move it")
	case name == "" || strings.TrimSpace(name) != name:
		return "", errors.New("a name cannot be empty, or start or end with a space")
	}
	return name, nil
}

func (r *refResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replace, keep := []planmodifier.String{stringplanmodifier.RequiresReplace()}, []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	duration := []validator.String{session.ValidDuration}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A tag or branch of a table. A tag stays on its snapshot. A branch is advanced by writers, which is no drift, and is never moved or destroyed in a way that loses commits unless `force_destroy` says so.",
		Attributes: map[string]schema.Attribute{
			"catalog":   catalogAttribute(),
			"namespace": namespaceAttribute("The table's namespace."),
			"table":     nameAttribute("The table's name. The ref follows a table that is renamed; another table forces replacement."),
			"name": schema.StringAttribute{
				Required: true, PlanModifiers: replace, Validators: []validator.String{session.Parses("ref name", checkRefName)},
				MarkdownDescription: "The name, which cannot be `main`. Another name forces replacement.",
			},
			"type": schema.StringAttribute{
				Required: true, PlanModifiers: replace, Validators: []validator.String{stringvalidator.OneOf(string(table.TagRef), string(table.BranchRef))},
				MarkdownDescription: "`tag` or `branch`. The other one forces replacement.",
			},
			"snapshot_id": schema.StringAttribute{
				Optional: true, Computed: true, PlanModifiers: keep, Validators: []validator.String{session.Parses("snapshot id", inspect.ParseSnapshotID)},
				MarkdownDescription: "A tag's snapshot, which it must have. For a branch, where it starts, by default the table's current snapshot; the branch is moved only if its history does not hold this one.",
			},
			"max_ref_age": schema.StringAttribute{
				Optional: true, Validators: duration,
				MarkdownDescription: "How old its snapshot may get before snapshot expiration removes the ref, such as `90d`. The next plan would then create it again.",
			},
			"max_snapshot_age": schema.StringAttribute{Optional: true, Validators: duration, MarkdownDescription: "For a branch, the age past which its snapshots may expire."},
			"min_snapshots": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.Between(1, math.MaxInt32)},
				MarkdownDescription: "For a branch, how many snapshots expiration leaves on it.",
			},
			"force_destroy": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				MarkdownDescription: "Allow destroying or moving a branch that has commits which `main` lacks. Defaults to false. To count for a destroy, it must have been applied.",
			},
			"table_uuid": schema.StringAttribute{Computed: true, PlanModifiers: keep, MarkdownDescription: "The UUID of the table that has the ref."},
			"timeouts":   session.TimeoutsAttribute(ctx),
		},
	}
}

func (r *refResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config refModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if config.Type.ValueString() != string(table.TagRef) {
		return
	}
	summary := "Invalid tag " + config.Name.ValueString()
	if config.SnapshotID.IsNull() {
		resp.Diagnostics.AddAttributeError(path.Root("snapshot_id"), summary, "A tag needs a snapshot, and a table that was never written to has none. Write, for example:\n\n  snapshot_id = data.lakehouse_snapshot.<name>.snapshot_id")
	}
	for name, value := range map[string]attr.Value{"max_snapshot_age": config.MaxSnapshotAge, "min_snapshots": config.MinSnapshots} {
		if !value.IsNull() {
			resp.Diagnostics.AddAttributeError(path.Root(name), summary, name+" is for branches. Take it out; a tag's lifetime is max_ref_age.")
		}
	}
}

func (r *refResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, state refModel
	if !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
		checkCatalog(r.Session, plan.Catalog, &resp.Diagnostics)
	}
	if req.State.Raw.IsNull() || req.Plan.Raw.Equal(req.State.Raw) {
		return
	}
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, &resp.Diagnostics)
	defer cancel()
	if !req.Plan.Raw.IsNull() {
		replaceIfMoved(r.Session, state.Catalog, plan.Catalog, resp)
		// A name that does not exist yet is taken for a rename in this apply; Update checks that it was.
		if plan.table().known() && !state.table().sameName(plan.table()) {
			if _, _, err := plan.load(ctx, r.Session, (*catalog.Client).Table); errors.Is(err, catalog.ErrReplaced) {
				resp.RequiresReplace.Append(path.Root("namespace"), path.Root("table"))
			}
		}
	}

	// This only brings a refusal forward. If the table cannot be loaded now, the apply decides.
	_, live, err := state.load(ctx, r.Session, (*catalog.Client).Table)
	switch {
	case err != nil:
	case req.Plan.Raw.IsNull() || len(resp.RequiresReplace) > 0 || !plan.Name.Equal(state.Name) || !plan.Type.Equal(state.Type):
		_, err = state.removal(live)
		session.Failed(&resp.Diagnostics, "Cannot destroy "+state.object(), err)
	case !plan.SnapshotID.IsUnknown() && !plan.ForceDestroy.IsUnknown():
		_, err = plan.commit(live, &state)
		session.Failed(&resp.Diagnostics, "Cannot update "+state.object(), err)
	}
}

func (r *refResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan refModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Create, &resp.Diagnostics)
	defer cancel()
	client, live, err := plan.load(ctx, r.Session, (*catalog.Client).LoadTable)
	if err == nil {
		err = plan.start(live)
	}
	if err == nil {
		_, err = client.ChangeTable(ctx, live, func(t *catalog.Table) (catalog.Commit, error) { return plan.commit(t, nil) })
	}
	id, _ := session.Ident(plan.Namespace, plan.Table)
	if createFailed(err, "lakehouse_ref", plan.object(), session.ImportID(plan.Catalog.ValueString(), id)+"/"+plan.Name.ValueString(), &resp.Diagnostics) {
		return
	}
	plan.identify(ctx, resp.Identity, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &plan)...)
}

func (r *refResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state refModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, &resp.Diagnostics)
	defer cancel()
	importing := state.TableUUID.IsNull()
	client, live, err := state.load(ctx, r.Session, (*catalog.Client).RefreshTable)
	// An apply may have stopped between renaming the table and updating its refs.
	if gone(err) && client != nil {
		if id, seen := client.RefreshedAs(state.TableUUID.ValueString()); seen {
			var moved address
			moved.moveTo(id)
			state.Namespace, state.Table = moved.Namespace, moved.Name
			_, live, err = state.load(ctx, r.Session, (*catalog.Client).RefreshTable)
		}
	}
	state.identify(ctx, resp.Identity, &resp.Diagnostics)
	if err == nil {
		err = state.refresh(live)
	}
	if !refreshFailed(ctx, err, state.object(), importing, resp) {
		resp.Diagnostics.Append(resp.State.Set(ctx, &state)...)
	}
}

func (r *refResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state refModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Update, &resp.Diagnostics)
	defer cancel()
	client, live, err := plan.load(ctx, r.Session, (*catalog.Client).LoadTable)
	if errors.Is(err, catalog.ErrReplaced) {
		err = fmt.Errorf("%w. That is not the table that has the ref; plan again to replace the ref", err)
	} else if err == nil {
		state.Namespace, state.Table = plan.Namespace, plan.Table
		_, err = client.ChangeTable(ctx, live, func(t *catalog.Table) (catalog.Commit, error) { return plan.commit(t, &state) })
	}
	if !writeFailed(err, "Cannot update "+state.object(), &resp.Diagnostics) {
		state = plan
	}
	state.identify(ctx, resp.Identity, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &state)...)
}

func (r *refResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state refModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Delete, &resp.Diagnostics)
	defer cancel()
	client, live, err := state.load(ctx, r.Session, (*catalog.Client).LoadTable)
	if err == nil {
		_, err = client.ChangeTable(ctx, live, state.removal)
	}
	deleteFailed(err, state.object(), &resp.Diagnostics)
}
