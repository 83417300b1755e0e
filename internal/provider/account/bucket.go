package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// noHint stands in for a hint that was not given: Terraform lets a plan keep the state's value only if that is not null.
const noHint = "auto"

var (
	locationHints  = append(choices{noHint}, cloudflare.LocationHints...)
	storageClasses = choices(cloudflare.StorageClasses)
)

type bucketModel struct {
	Name         types.String     `tfsdk:"name"`
	LocationHint types.String     `tfsdk:"location_hint"`
	StorageClass types.String     `tfsdk:"storage_class"`
	ForceDestroy types.Bool       `tfsdk:"force_destroy"`
	Location     types.String     `tfsdk:"location"`
	CreatedAt    types.String     `tfsdk:"created_at"`
	AccountID    types.String     `tfsdk:"account_id"`
	Timeouts     session.Timeouts `tfsdk:"timeouts"`
}

func (m *bucketModel) describe(accountID string, live cloudflare.Bucket) {
	m.AccountID, m.ForceDestroy = types.StringValue(accountID), orFalse(m.ForceDestroy)
	m.LocationHint = types.StringValue(cmp.Or(m.LocationHint.ValueString(), noHint))
	m.StorageClass = storageClasses.keep(m.StorageClass, cmp.Or(live.StorageClass, storageClasses.of(m.StorageClass), storageClasses[0]))
	m.Location, m.CreatedAt = session.OptionalString(strings.ToLower(live.Location)), session.OptionalString(live.CreatedAt)
}

type bucketResource struct{ managed }

func newBucket() *bucketResource {
	return &bucketResource{managed{typeName: "lakehouse_bucket", identity: session.Identity{{Attribute: "name", Description: "The bucket's name."}}}}
}

// NewBucket is lakehouse_bucket.
func NewBucket() resource.Resource { return newBucket() }

func (r *bucketResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "An R2 bucket. It is in the default jurisdiction, the only one in which Cloudflare offers catalogs.\n\n" +
			"A bucket that holds objects is destroyed only with `force_destroy`, and never while its catalog holds tables.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Validators: []validator.String{validBucket}, PlanModifiers: replaceOnChange(),
				MarkdownDescription: "3 to 63 lower-case letters, digits and hyphens. A new name is a new, empty bucket.",
			},
			"location_hint": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(noHint), Validators: locationHints.validators("location hint"),
				MarkdownDescription: "Where to create the bucket, if Cloudflare can: one of " + locationHints.String() + ". Defaults to `auto`. " +
					"It counts only at creation; changing it later plans nothing.",
			},
			"storage_class": schema.StringAttribute{
				Optional: true, Computed: true, Validators: storageClasses.validators("storage class"),
				PlanModifiers:       []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
				MarkdownDescription: "The class of new objects: one of " + storageClasses.String() + ". If omitted, a new bucket is `Standard` and an existing one is left as it is.",
			},
			"force_destroy": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				MarkdownDescription: "Lets destroy delete every object in the bucket, for good. It must have been applied before the destroy. Defaults to `false`.",
			},
			"location":   stable("Where the bucket is, in lower case."),
			"created_at": stable("When the bucket was created."),
			"account_id": accountAttribute(),
			"timeouts":   session.TimeoutsAttribute(ctx),
		},
	}
}

func (r *bucketResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() {
		return
	}
	var state bucketModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("location_hint"), state.LocationHint)...)
	}
	client, err := r.Session.Cloudflare()
	if err != nil || keeps(ctx, req, "name", state.Name) {
		return
	}
	// Only a warning, since the same apply may remove the objects first. Delete has the last word, errors included.
	if full, _ := client.HasObjects(ctx, state.Name.ValueString()); full {
		outcome := "Unless this apply removes them first, it will stop at the bucket. " + allowEmptying + "."
		if state.ForceDestroy.ValueBool() {
			outcome = "Since force_destroy is set, this apply deletes them for good."
		}
		resp.Diagnostics.AddWarning("Bucket "+state.Name.ValueString()+" holds objects", outcome)
	}
}

func (r *bucketResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan bucketModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	spec := cloudflare.BucketSpec{
		Name: plan.Name.ValueString(), StorageClass: storageClasses.of(plan.StorageClass),
		LocationHint: strings.TrimPrefix(locationHints.of(plan.LocationHint), noHint),
	}
	call{r.Session, &resp.Diagnostics, "Cannot create bucket " + spec.Name, "", plan.Timeouts.Create}.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		live, err := client.CreateBucket(ctx, spec)
		if errors.Is(err, cloudflare.ErrExists) {
			session.AlreadyExists(&resp.Diagnostics, r.typeName, "Bucket "+spec.Name, spec.Name)
			return nil
		}
		// A bucket that may exist is recorded, so that the next refresh finds out.
		if err == nil || errors.Is(err, cloudflare.ErrMayExist) {
			plan.describe(client.AccountID(), live)
			resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
			r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Name)
		}
		return err
	})
}

func (r *bucketResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state bucketModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Name)
	name, imported := state.Name.ValueString(), state.AccountID.IsNull()
	read := call{r.Session, &resp.Diagnostics, "Cannot read bucket " + name, state.AccountID.ValueString(), state.Timeouts.Read}
	read.refresh(ctx, resp, &state, func(ctx context.Context, client *cloudflare.Client) error {
		if _, err := parseBucket(name); err != nil {
			return err
		}
		live, err := client.Bucket(ctx, name)
		if imported && errors.Is(err, cloudflare.ErrNotFound) {
			return fmt.Errorf("account %s has no such bucket in the default jurisdiction. %s", client.AccountID(), onlyDefaultJurisdiction)
		}
		state.describe(client.AccountID(), live)
		return err
	})
}

const onlyDefaultJurisdiction = "A bucket in another jurisdiction, such as eu, cannot have a catalog, so this provider does not manage it"

func (r *bucketResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state bucketModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Name)
	name, class := plan.Name.ValueString(), storageClasses.of(plan.StorageClass)
	update := call{r.Session, &resp.Diagnostics, "Cannot update bucket " + name, state.AccountID.ValueString(), plan.Timeouts.Update}
	if class == storageClasses.of(state.StorageClass) || update.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		return client.SetStorageClass(ctx, name, class)
	}) {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

const allowEmptying = "To delete the bucket with all that it holds, apply force_destroy = true first. R2 keeps a dropped table's files, even purged ones for six days"

func (r *bucketResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state bucketModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	name := state.Name.ValueString()
	destroy := call{r.Session, &resp.Diagnostics, "Cannot destroy bucket " + name, state.AccountID.ValueString(), state.Timeouts.Delete}
	destroy.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		tables, unlisted := client.Tables(ctx, name)
		switch {
		case errors.Is(unlisted, cloudflare.ErrNotFound):
			unlisted = nil
		case len(tables) > 0:
			return fmt.Errorf("its catalog holds %s. Nothing was deleted. Drop them first, or destroy a lakehouse_catalog with force_destroy = true on this bucket", tableNames(tables))
		case unlisted != nil && !errors.Is(unlisted, cloudflare.ErrDisabled) && cloudflare.Denied(unlisted) == nil:
			return unlisted
		}
		// Where the tables cannot be listed, an empty bucket still proves that none has any data.
		switch err := client.DeleteBucket(ctx, name); {
		case !errors.Is(err, cloudflare.ErrNotEmpty):
			return err
		case !state.ForceDestroy.ValueBool():
			return errors.New("it holds objects, and nothing was deleted. " + allowEmptying)
		case unlisted != nil:
			return fmt.Errorf("it holds objects that may belong to tables, and nothing was deleted. Its catalog could not be checked: %w", unlisted)
		}
		if err := client.EmptyBucket(ctx, name); err != nil {
			return err
		}
		return client.DeleteBucket(ctx, name)
	})
}

func tableNames(tables []cloudflare.Table) string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = tabledef.Path(table.Namespace).Child(table.Name).String()
	}
	return counted("table", names)
}

// counted gives a count and the first few names, as in "2 tables (a, b)".
func counted(noun string, names []string) string {
	const shown = 10
	count := len(names)
	if count != 1 {
		noun += "s"
	}
	if count > shown {
		names = append(names[:shown:shown], "...")
	}
	return fmt.Sprintf("%d %s (%s)", count, noun, strings.Join(names, ", "))
}
