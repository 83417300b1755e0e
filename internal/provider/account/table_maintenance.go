package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/resourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

type tableMaintenanceModel struct {
	jobsModel
	Catalog   types.String     `tfsdk:"catalog"`
	Namespace types.String     `tfsdk:"namespace"`
	Table     types.String     `tfsdk:"table"`
	TableUUID types.String     `tfsdk:"table_uuid"`
	Timeouts  session.Timeouts `tfsdk:"timeouts"`
}

func (m tableMaintenanceModel) String() string {
	return "table " + m.Namespace.ValueString() + "." + m.Table.ValueString()
}

type tableMaintenanceResource struct{ managed }

// NewTableMaintenance is lakehouse_table_maintenance.
func NewTableMaintenance() resource.Resource {
	return &tableMaintenanceResource{managed{typeName: "lakehouse_table_maintenance", identity: session.Identity{
		warehousePart, {Attribute: "namespace", Description: "The table's namespace."}, {Attribute: "table", Description: "The table's name."},
	}}}
}

func (r *tableMaintenanceResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.managed.Metadata(ctx, req, resp)
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *tableMaintenanceResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const omitted = "If omitted, the table's setting is left as it is."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Overrides the maintenance settings of an R2 catalog for one table.\n\n" +
			"~> Cloudflare cannot clear an override, and the catalog's values might expire snapshots that the override kept. So destroy leaves the table's settings as they are.",
		Attributes: map[string]schema.Attribute{
			"catalog": schema.StringAttribute{
				Required: true, Validators: []validator.String{validWarehouse}, PlanModifiers: replaceOnChange(),
				MarkdownDescription: "The `catalog` of a `lakehouse_catalog_maintenance`, which must come first: it holds the token, " +
					"and a table's snapshots can expire only if its catalog's do.",
			},
			"namespace": schema.StringAttribute{Required: true, Validators: []validator.String{session.ValidNamespace}, MarkdownDescription: "The table's namespace."},
			"table": schema.StringAttribute{
				Required: true, Validators: []validator.String{session.ValidName},
				MarkdownDescription: "The table's name. It changes in place, so that it follows a renamed `lakehouse_table`.",
			},
			"compaction":          compactionAttribute(omitted),
			"snapshot_expiration": expirationAttribute(omitted),
			"table_uuid":          schema.StringAttribute{Computed: true, MarkdownDescription: "The table that has the settings. If another takes its name, they are planned anew for that one."},
			"timeouts":            session.TimeoutsAttribute(ctx),
		},
	}
}

func (r *tableMaintenanceResource) ConfigValidators(context.Context) []resource.ConfigValidator {
	return []resource.ConfigValidator{resourcevalidator.AtLeastOneOf(path.MatchRoot("compaction"), path.MatchRoot("snapshot_expiration"))}
}

func (r *tableMaintenanceResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() {
		return
	}
	var plan, state tableMaintenanceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	}
	if plan.Compaction.IsNull() && !state.Compaction.IsNull() || plan.Expiration.IsNull() && !state.Expiration.IsNull() {
		resp.Diagnostics.AddWarning("The maintenance settings of "+state.String()+" stay in force",
			"Cloudflare cannot clear a table's override, so a job that is no longer configured keeps its settings for as long as the table exists. "+
				"To stop a job, apply it with enabled = false first.")
	}
}

func (r *tableMaintenanceResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan tableMaintenanceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	r.write(ctx, call{diags: &resp.Diagnostics, timeout: plan.Timeouts.Create}, plan, &resp.State, resp.Identity)
}

func (r *tableMaintenanceResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan tableMaintenanceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	r.write(ctx, call{diags: &resp.Diagnostics, timeout: plan.Timeouts.Update}, plan, &resp.State, resp.Identity)
}

func (r *tableMaintenanceResource) write(ctx context.Context, c call, plan tableMaintenanceModel, saved *tfsdk.State, identity *tfsdk.ResourceIdentity) {
	target, _ := parseWarehouse(plan.Catalog.ValueString())
	c.session, c.account, c.failure = r.Session, target.account, "Cannot set up maintenance for "+plan.String()
	c.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		table, uuid, err := r.find(ctx, plan)
		if err == nil {
			err = client.SetTableMaintenance(ctx, target.bucket, table, plan.settings())
		}
		if errors.Is(err, cloudflare.ErrCatalogExpirationOff) {
			return fmt.Errorf("%w. Give the catalog a lakehouse_catalog_maintenance with snapshot_expiration, and write catalog = lakehouse_catalog_maintenance.<name>.catalog here", err)
		}
		if err == nil {
			plan.TableUUID = uuid
			c.diags.Append(saved.Set(ctx, plan)...)
			r.identity.Set(ctx, identity, c.diags, plan.Catalog, plan.Namespace, plan.Table)
		}
		return err
	})
}

// find asks the Iceberg catalog for the table. It shares the load with the table's own resource, and costs no API call.
func (r *tableMaintenanceResource) find(ctx context.Context, m tableMaintenanceModel) (table cloudflare.Table, uuid types.String, err error) {
	if r.Session.Rest != nil {
		return table, uuid, errors.New("maintenance is for R2's catalogs, and this provider is set to another by its rest argument. Use a provider block without it")
	}
	id, err := session.Ident(m.Namespace, m.Table)
	if err != nil {
		return table, uuid, err
	}
	client, err := r.Session.Catalog(ctx, m.Catalog.ValueString())
	if err != nil {
		return table, uuid, err
	}
	loaded, err := client.Table(ctx, id)
	if err != nil {
		return table, uuid, err
	}
	return cloudflare.Table(id), types.StringValue(loaded.Metadata.TableUUID().String()), nil
}

func (r *tableMaintenanceResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state tableMaintenanceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Catalog, state.Namespace, state.Table)
	target, err := parseWarehouse(state.Catalog.ValueString())
	read := call{r.Session, &resp.Diagnostics, "Cannot read the maintenance of " + state.String(), target.account, state.Timeouts.Read}
	session.Failed(&resp.Diagnostics, read.failure, err)
	read.refresh(ctx, resp, &state, func(ctx context.Context, client *cloudflare.Client) error {
		imported := state.TableUUID.IsNull()
		table, uuid, err := r.find(ctx, state)
		if errors.Is(err, catalog.ErrNotFound) || errors.Is(err, session.ErrCatalogGone) || err == nil && !imported && !uuid.Equal(state.TableUUID) {
			return cloudflare.ErrNotFound
		}
		var live cloudflare.Maintenance
		if err == nil {
			live, err = client.TableMaintenance(ctx, target.bucket, table)
		}
		if !imported && (errors.Is(err, session.ErrCatalogDisabled) || errors.Is(err, cloudflare.ErrDisabled)) {
			return nil
		}
		if imported {
			// Nothing says which settings are overrides, so an import takes over both jobs.
			live = canonical(live)
			state.Compaction, state.Expiration = asWritten(compactionObject(*live.Compaction)), asWritten(expirationObject(*live.Expiration))
		}
		state.describe(state.settings(), live)
		state.TableUUID = uuid
		return err
	})
}

// Delete leaves the settings, as the plan said that it would.
func (r *tableMaintenanceResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}
