package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

const (
	credentialPresent = "present"
	credentialAbsent  = "absent"
	// credentialUnknown is what a disabled catalog has. Planning it back to present sends everything again.
	credentialUnknown = "unknown"
)

func credentialStatus(present bool) types.String {
	if present {
		return types.StringValue(credentialPresent)
	}
	return types.StringValue(credentialAbsent)
}

type catalogMaintenanceModel struct {
	jobsModel
	Catalog          types.String     `tfsdk:"catalog"`
	Token            types.String     `tfsdk:"token"`
	TokenWO          types.String     `tfsdk:"token_wo"`
	TokenWOVersion   types.String     `tfsdk:"token_wo_version"`
	CredentialStatus types.String     `tfsdk:"credential_status"`
	Timeouts         session.Timeouts `tfsdk:"timeouts"`
}

type catalogMaintenanceResource struct{ managed }

var warehousePart = session.IdentityPart{Attribute: "catalog", Description: "The warehouse name, `<account id>_<bucket>`."}

// NewCatalogMaintenance is lakehouse_catalog_maintenance.
func NewCatalogMaintenance() resource.Resource {
	return &catalogMaintenanceResource{managed{typeName: "lakehouse_catalog_maintenance", identity: session.Identity{warehousePart}}}
}

func (r *catalogMaintenanceResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Has Cloudflare compact the tables of an R2 catalog and expire their snapshots. Destroy turns both jobs off for the catalog; a table's own settings stay as they are.\n\n" +
			"~> Switching a job on may reach only 50 of the tables that exist by then, and all later ones. " +
			"The apply that does so reads every table's settings, and names in a warning those that the job does not run on.",
		Attributes: map[string]schema.Attribute{
			"catalog": schema.StringAttribute{
				Required: true, Validators: []validator.String{validWarehouse}, PlanModifiers: replaceOnChange(),
				MarkdownDescription: "The `name` of a `lakehouse_catalog`.",
			},
			"token": schema.StringAttribute{
				Optional: true, Sensitive: true, Validators: []validator.String{stringvalidator.ConflictsWith(path.MatchRoot("token_wo"))},
				MarkdownDescription: "The token that the jobs run with, such as the `value` of a `lakehouse_token` with `access = \"write\"` on the bucket. " +
					"Cloudflare keeps it, so it must outlive the run. This or `token_wo` is required, except after importing a catalog that has one.",
			},
			"token_wo": schema.StringAttribute{
				Optional: true, Sensitive: true, WriteOnly: true, Validators: []validator.String{stringvalidator.AlsoRequires(path.MatchRoot("token_wo_version"))},
				MarkdownDescription: "The same, kept out of the state and plan. An ephemeral `lakehouse_token` is refused, since it is revoked when the run ends.",
			},
			"token_wo_version": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.AlsoRequires(path.MatchRoot("token_wo"))},
				MarkdownDescription: "Any string that changes with `token_wo`, normally the token's id. A change sends the token again.",
			},
			"compaction":          compactionAttribute("If omitted, it is off."),
			"snapshot_expiration": expirationAttribute("If omitted, it is off."),
			"credential_status": schema.StringAttribute{
				Computed: true, Default: stringdefault.StaticString(credentialPresent),
				MarkdownDescription: "`present` if Cloudflare holds a token, which does not mean that it still works. " +
					"Otherwise `absent`, or `unknown` while the catalog is disabled, and the next apply sends the token again.",
			},
			"timeouts": session.TimeoutsAttribute(ctx),
		},
	}
}

// credentialToSend is the configured token if the catalog does not have it yet, else null.
func (m catalogMaintenanceModel) credentialToSend(ctx context.Context, config tfsdk.Config, state catalogMaintenanceModel, diags *diag.Diagnostics) types.String {
	if m.Token.Equal(state.Token) && m.TokenWOVersion.Equal(state.TokenWOVersion) && m.CredentialStatus.Equal(state.CredentialStatus) {
		return types.StringNull()
	}
	token := m.Token
	if token.IsNull() {
		diags.Append(config.GetAttribute(ctx, path.Root("token_wo"), &token)...)
	}
	return token
}

func (r *catalogMaintenanceResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var plan, state catalogMaintenanceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	}
	token := plan.credentialToSend(ctx, req.Config, state, &resp.Diagnostics)
	needed := cmp.Or(state.CredentialStatus.ValueString(), credentialAbsent) == credentialAbsent || !token.IsNull()
	if needed && !token.IsUnknown() && strings.TrimSpace(token.ValueString()) == "" {
		resp.Diagnostics.AddAttributeError(path.Root("token"), "Maintenance needs a token",
			"Cloudflare runs the jobs with a token that may write to the catalog and its bucket, and none is given. "+writerToken+".")
		return
	}
	// Other objections wait for the apply, which may first change that token's permissions.
	if client, err := r.Session.Cloudflare(); err == nil && session.Known(token) {
		if err := checkCredential(ctx, client, token, ""); errors.Is(err, errEphemeralCredential) {
			session.Failed(&resp.Diagnostics, "Maintenance needs a lasting token", err)
		}
	}
}

const writerToken = `Write token = lakehouse_token.<name>.value, for a resource with access = "write" and this bucket in its buckets`

var errEphemeralCredential = errors.New("this is an ephemeral lakehouse_token, which is revoked when the run ends, but Cloudflare keeps using the token for its jobs. " + writerToken)

// checkCredential spares a wait for a token that Cloudflare would never accept, or would accept only for now.
func checkCredential(ctx context.Context, client *cloudflare.Client, value types.String, bucket string) error {
	token, err := client.TokenByValue(ctx, strings.TrimSpace(value.ValueString()))
	if errors.Is(err, cloudflare.ErrNotFound) {
		return nil
	}
	if ephemeralName.MatchString(token.Name) {
		return errEphemeralCredential
	}
	if grant, misfit := cloudflare.GrantOf(client.AccountID(), token.Policies); misfit == nil && (!grant.Write || !slices.Contains(grant.Buckets, bucket)) {
		return fmt.Errorf("token %q may not write to bucket %s. %s", token.Name, bucket, writerToken)
	}
	return err
}

func (r *catalogMaintenanceResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan catalogMaintenanceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	r.write(ctx, call{diags: &resp.Diagnostics, timeout: plan.Timeouts.Create}, req.Config, plan, catalogMaintenanceModel{}, &resp.State)
	if !resp.State.Raw.IsNull() {
		r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Catalog)
	}
}

func (r *catalogMaintenanceResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state catalogMaintenanceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Catalog)
	r.write(ctx, call{diags: &resp.Diagnostics, timeout: plan.Timeouts.Update}, req.Config, plan, state, &resp.State)
}

// write sends the credential, which Cloudflare wants first, and then the settings. It saves the state after each.
func (r *catalogMaintenanceResource) write(ctx context.Context, c call, config tfsdk.Config, plan, state catalogMaintenanceModel, saved *tfsdk.State) {
	target, _ := parseWarehouse(plan.Catalog.ValueString())
	token := plan.credentialToSend(ctx, config, state, c.diags)
	wanted, before := canonical(plan.settings()), canonical(state.settings())
	c.session, c.account, c.failure = r.Session, target.account, "Cannot set up maintenance for catalog "+plan.Catalog.ValueString()
	c.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		if !token.IsNull() {
			if err := storeCredential(ctx, client, token, target.bucket); err != nil {
				return err
			}
			stored := plan
			stored.jobsModel = state.jobsModel
			c.diags.Append(saved.Set(ctx, stored)...)
		}
		if err := client.SetCatalogMaintenance(ctx, target.bucket, wanted); err != nil {
			return err
		}
		c.diags.Append(saved.Set(ctx, plan)...)
		if wanted.Compacts() && !before.Compacts() || wanted.Expires() && !before.Expires() {
			warnOfTablesLeftOut(ctx, client, c.diags, target.bucket, wanted)
		}
		return nil
	})
}

func storeCredential(ctx context.Context, client *cloudflare.Client, token types.String, bucket string) error {
	if err := checkCredential(ctx, client, token, bucket); err != nil {
		return err
	}
	err := client.StoreCredential(ctx, bucket, strings.TrimSpace(token.ValueString()))
	if errors.Is(err, cloudflare.ErrCredentialRefused) {
		return fmt.Errorf("%w. %s", err, writerToken)
	}
	return err
}

// warnOfTablesLeftOut names the tables and leaves them alone: nothing tells one that Cloudflare
// skipped from one that was exempted on purpose, and an override can never be taken back.
func warnOfTablesLeftOut(ctx context.Context, client *cloudflare.Client, diags *diag.Diagnostics, bucket string, wanted cloudflare.Maintenance) {
	const cause = "Switching a job on may reach only 50 of a catalog's existing tables, and a table's own setting comes first. "
	tables, err := client.TablesLeftOut(ctx, bucket, wanted)
	if err != nil {
		diags.AddWarning("Maintenance may not run on every table in bucket "+bucket, session.Sentence(cause+"Checking which it reached failed: "+err.Error()))
	}
	if len(tables) == 0 {
		return
	}
	var entries strings.Builder
	for _, table := range tables {
		namespace := tabledef.Path(table.Namespace)
		fmt.Fprintf(&entries, "      %s = [%s, %s]\n", tabledef.QuoteHCL(namespace.Child(table.Name).String()), tabledef.QuoteHCL(namespace.String()), tabledef.QuoteHCL(table.Name))
	}
	diags.AddWarning(fmt.Sprintf("Maintenance does not run on %d of the tables in bucket %s", len(tables), bucket), cause+
		"To cover those that were not exempted on purpose, add:\n\n"+
		"  resource \"lakehouse_table_maintenance\" \"left_out\" {\n    for_each = {\n"+entries.String()+`    }
    catalog             = lakehouse_catalog_maintenance.<name>.catalog
    namespace           = each.value[0]
    table               = each.value[1]
    compaction          = lakehouse_catalog_maintenance.<name>.compaction
    snapshot_expiration = lakehouse_catalog_maintenance.<name>.snapshot_expiration
  }`)
}

func (r *catalogMaintenanceResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state catalogMaintenanceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Catalog)
	target, err := parseWarehouse(state.Catalog.ValueString())
	read := call{r.Session, &resp.Diagnostics, "Cannot read the maintenance of catalog " + state.Catalog.ValueString(), target.account, state.Timeouts.Read}
	session.Failed(&resp.Diagnostics, read.failure, err)
	read.refresh(ctx, resp, &state, func(ctx context.Context, client *cloudflare.Client) error {
		live, hasCredential, err := client.CatalogMaintenance(ctx, target.bucket)
		if errors.Is(err, cloudflare.ErrDisabled) {
			state.CredentialStatus = types.StringValue(credentialUnknown)
			return nil
		}
		state.describe(canonical(state.settings()), live)
		state.CredentialStatus = credentialStatus(hasCredential)
		return err
	})
}

func (r *catalogMaintenanceResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state catalogMaintenanceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	target, _ := parseWarehouse(state.Catalog.ValueString())
	destroy := call{r.Session, &resp.Diagnostics, "Cannot turn off maintenance for catalog " + state.Catalog.ValueString(), target.account, state.Timeouts.Delete}
	destroy.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		// Without a credential Cloudflare refuses any write, even one that changes nothing.
		live, hasCredential, err := client.CatalogMaintenance(ctx, target.bucket)
		if hasCredential && (live.Compacts() || live.Expires()) {
			err = client.SetCatalogMaintenance(ctx, target.bucket, canonical(cloudflare.Maintenance{}))
		}
		if errors.Is(err, cloudflare.ErrDisabled) || !hasCredential && (live.Compacts() || live.Expires()) {
			resp.Diagnostics.AddWarning("Maintenance of catalog "+state.Catalog.ValueString()+" was left as it is",
				"The catalog is disabled or has no token, so its settings cannot be changed. Its jobs may resume when it is enabled and has one.")
			return nil
		}
		return cloudflare.IgnoreNotFound(err)
	})
}
