package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

const (
	catalogActive   = "active"
	catalogInactive = "inactive"

	warehouseDescription  = "The warehouse name, `<account id>_<bucket>`. Give it to the `catalog` argument of other resources and data sources."
	catalogURIDescription = "The Iceberg REST endpoint that engines connect to."
)

// catalogFacts are what the resource and the data source both say of a catalog.
type catalogFacts struct {
	Bucket    types.String `tfsdk:"bucket"`
	Name      types.String `tfsdk:"name"`
	URI       types.String `tfsdk:"uri"`
	Status    types.String `tfsdk:"status"`
	AccountID types.String `tfsdk:"account_id"`
}

func (f *catalogFacts) describe(s *session.Session, accountID string, active bool) {
	bucket, status := f.Bucket.ValueString(), catalogInactive
	if active {
		status = catalogActive
	}
	f.Name, f.URI = types.StringValue(cloudflare.Warehouse(accountID, bucket)), types.StringValue(s.CatalogBaseURL+"/"+accountID+"/"+bucket)
	f.Status, f.AccountID = types.StringValue(status), types.StringValue(accountID)
}

type catalogModel struct {
	catalogFacts
	ForceDestroy types.Bool       `tfsdk:"force_destroy"`
	Timeouts     session.Timeouts `tfsdk:"timeouts"`
}

func (m *catalogModel) describe(s *session.Session, accountID string, active bool) {
	m.catalogFacts.describe(s, accountID, active)
	m.ForceDestroy = orFalse(m.ForceDestroy)
}

type catalogResource struct{ managed }

func newCatalog() *catalogResource {
	return &catalogResource{managed{typeName: "lakehouse_catalog", identity: session.Identity{{Attribute: "bucket", Description: "The name of the catalog's bucket."}}}}
}

// NewCatalog is lakehouse_catalog.
func NewCatalog() resource.Resource { return newCatalog() }

func (r *catalogResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The Iceberg catalog of an R2 bucket: Basin Catalog, formerly R2 Data Catalog.\n\n" +
			"Destroy deletes the catalog, so that a later bucket of the same name inherits no stale tables. " +
			"It refuses one that holds any namespace unless `force_destroy` is set, and never deletes an object from the bucket.",
		Attributes: map[string]schema.Attribute{
			"bucket": schema.StringAttribute{
				Required: true, Validators: []validator.String{validBucket}, PlanModifiers: replaceOnChange(),
				MarkdownDescription: "The name of an existing bucket, managed by this provider or not.",
			},
			"force_destroy": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				MarkdownDescription: "Lets destroy delete a catalog that still holds namespaces, tables or views, Terraform's or not. " +
					"Their files stay in the bucket. It must have been applied before the destroy. Defaults to `false`.",
			},
			"name": stable(warehouseDescription),
			"uri":  stable(catalogURIDescription),
			"status": schema.StringAttribute{
				Computed: true, Default: stringdefault.StaticString(catalogActive),
				MarkdownDescription: "`active`, or `inactive` if it was disabled outside Terraform. The next apply then enables it again, with its tables.",
			},
			"account_id": accountAttribute(),
			"timeouts":   session.TimeoutsAttribute(ctx),
		},
	}
}

// ModifyPlan names the tables that a forced destroy takes along: the plan does not show those that Terraform does not manage.
func (r *catalogResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var state catalogModel
	if req.State.Raw.IsNull() {
		r.Session.PlansNewCatalog.Store(true)
		return
	}
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	client, err := r.Session.Cloudflare()
	if err != nil || !state.ForceDestroy.ValueBool() || keeps(ctx, req, "bucket", state.Bucket) {
		return
	}
	if tables, _ := client.Tables(ctx, state.Bucket.ValueString()); len(tables) > 0 {
		resp.Diagnostics.AddWarning("The catalog of bucket "+state.Bucket.ValueString()+" holds tables",
			"Since force_destroy is set, this apply deletes it with "+tableNames(tables)+". Their files stay in the bucket.")
	}
}

func (r *catalogResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan catalogModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	bucket := plan.Bucket.ValueString()
	create := call{r.Session, &resp.Diagnostics, "Cannot enable the catalog of bucket " + bucket, "", plan.Timeouts.Create}
	create.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		before, err := client.Catalog(ctx, bucket)
		isNew := errors.Is(err, cloudflare.ErrNotFound)
		switch {
		case err != nil && !isNew:
			return err
		case before.Active:
			session.AlreadyExists(&resp.Diagnostics, r.typeName, "The catalog of bucket "+bucket, bucket)
			return nil
		}
		// A failed create is tainted, and so deleted by the next apply: only a new catalog may be recorded as one.
		if err = r.enable(ctx, client, bucket); err != nil && (!isNew || !errors.Is(err, cloudflare.ErrMayExist)) {
			return err
		}
		plan.describe(r.Session, client.AccountID(), true)
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
		r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Bucket)
		if !isNew {
			resp.Diagnostics.AddWarning("Bucket "+bucket+" had a disabled catalog", "It was enabled again, with the namespaces and tables that it held. "+
				"A catalog outlives its bucket, so they may be those of a deleted bucket of this name, without files. "+
				"Import the ones that you want. To be rid of them all, apply force_destroy = true and then replace this resource.")
		}
		return err
	})
}

func (r *catalogResource) enable(ctx context.Context, client *cloudflare.Client, bucket string) error {
	defer r.Session.ForgetCatalog(cloudflare.Warehouse(client.AccountID(), bucket))
	err := client.EnableCatalog(ctx, bucket)
	if errors.Is(err, cloudflare.ErrNotFound) && !errors.Is(err, cloudflare.ErrMayExist) {
		return fmt.Errorf("account %s has no such bucket in the default jurisdiction. Create it with a lakehouse_bucket, and write bucket = lakehouse_bucket.<name>.name", client.AccountID())
	}
	return err
}

func (r *catalogResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state catalogModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Bucket)
	bucket := state.Bucket.ValueString()
	read := call{r.Session, &resp.Diagnostics, "Cannot read the catalog of bucket " + bucket, state.AccountID.ValueString(), state.Timeouts.Read}
	read.refresh(ctx, resp, &state, func(ctx context.Context, client *cloudflare.Client) error {
		if _, err := parseBucket(bucket); err != nil {
			return err
		}
		live, err := client.Catalog(ctx, bucket)
		state.describe(r.Session, client.AccountID(), live.Active)
		return err
	})
}

func (r *catalogResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state catalogModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Bucket)
	bucket := plan.Bucket.ValueString()
	update := call{r.Session, &resp.Diagnostics, "Cannot enable the catalog of bucket " + bucket, state.AccountID.ValueString(), plan.Timeouts.Update}
	if plan.Status.Equal(state.Status) || update.run(ctx, func(ctx context.Context, client *cloudflare.Client) error { return r.enable(ctx, client, bucket) }) {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (r *catalogResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state catalogModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	bucket, force := state.Bucket.ValueString(), state.ForceDestroy.ValueBool()
	defer r.Session.ForgetCatalog(state.Name.ValueString())
	destroy := call{r.Session, &resp.Diagnostics, "Cannot destroy the catalog of bucket " + bucket, state.AccountID.ValueString(), state.Timeouts.Delete}
	destroy.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		if !force {
			if err := requireEmpty(ctx, client, bucket); err != nil {
				return err
			}
		}
		return client.DeleteCatalog(ctx, bucket, force)
	})
}

// requireEmpty does not leave the check to Cloudflare, which does not document what a plain delete does to tables.
func requireEmpty(ctx context.Context, client *cloudflare.Client, bucket string) error {
	namespaces, err := client.Namespaces(ctx, bucket, nil)
	if errors.Is(err, cloudflare.ErrDisabled) {
		// A disabled catalog cannot be listed, so it is enabled for just that long.
		if err = client.EnableCatalog(ctx, bucket); err == nil {
			namespaces, err = client.Namespaces(ctx, bucket, nil)
			err = errors.Join(err, client.DisableCatalog(ctx, bucket))
		}
		if err != nil {
			return fmt.Errorf("it is disabled, and enabling it to see whether it is empty failed; force_destroy = true skips the check: %w", err)
		}
	}
	if len(namespaces) > 0 {
		names := make([]string, len(namespaces))
		for i, namespace := range namespaces {
			names[i] = tabledef.Path(namespace).String()
		}
		return fmt.Errorf("it holds %s, and nothing was deleted. Drop what it holds first, or apply force_destroy = true to delete the catalog with every table in it", counted("namespace", names))
	}
	return cloudflare.IgnoreNotFound(err)
}
