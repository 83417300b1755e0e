package account

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

type tokenResource struct{ managed }

// NewToken is the resource lakehouse_token.
func NewToken() resource.Resource {
	return &tokenResource{managed{typeName: "lakehouse_token", identity: session.Identity{{Attribute: "id", Description: tokenIDDescription}}}}
}

func (r *tokenResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	secret := func(description string) schema.StringAttribute {
		attribute := stable(description + " Cloudflare reveals it only once, so it is null for an imported token.")
		attribute.Sensitive = true
		return attribute
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "An account API token with just the permissions that a reader or writer of tables needs, and the same token as S3 keys. " +
			"Creating it waits until it works, unless `allowed_ips` or `not_before` rule out trying it.\n\n" +
			"~> The secret is stored in Terraform's state. For a token that only one run needs, use the ephemeral `lakehouse_token`.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Validators: validTokenName(maxTokenNameLength),
				MarkdownDescription: "The name in Cloudflare's dashboard.",
			},
			"access":  schema.StringAttribute{Required: true, Validators: accessLevels.validators("access"), MarkdownDescription: accessDescription},
			"buckets": schema.SetAttribute{Required: true, ElementType: types.StringType, Validators: validBuckets, MarkdownDescription: bucketsDescription},
			"sql":     schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false), MarkdownDescription: sqlDescription},
			"expires_on": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.ValidTime}, MarkdownDescription: "When the token stops working, in RFC 3339 form. By default it never does.",
			},
			"not_before": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.ValidTime}, MarkdownDescription: "When the token starts working, in RFC 3339 form.",
			},
			"allowed_ips": schema.SetAttribute{
				Optional: true, ElementType: types.StringType,
				Validators:          []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(validIPRange)},
				MarkdownDescription: "The addresses or CIDR ranges that may use the token. If omitted, any may. Omit it for a maintenance token, which Cloudflare's own jobs use.",
			},
			"keepers": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				PlanModifiers:       []planmodifier.Map{mapplanmodifier.RequiresReplaceIf(keepersChanged, rotatesTheToken, rotatesTheToken)},
				MarkdownDescription: "Any values. " + rotatesTheToken + " Every other argument changes in place and keeps the secret.",
			},
			"id":    stable(tokenIDDescription),
			"value": secret(tokenValueDescription),
			"status": schema.StringAttribute{
				Computed: true, Default: stringdefault.StaticString(cloudflare.TokenActive), PlanModifiers: replaceOnChange(),
				MarkdownDescription: "`active`. A token found expired, disabled or revoked is planned anew, with another secret.",
			},
			"permissions": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "What the token may do, one permission on one resource an entry. An edit made outside Terraform shows here, and is put back.",
			},
			"s3_access_key_id":     stable(keyIDDescription),
			"s3_secret_access_key": secret(keySecretDescription),
			"s3_endpoint":          stable(s3EndpointDescription),
			"account_id":           accountAttribute(),
			"timeouts":             session.TimeoutsAttribute(ctx),
		},
	}
}

const rotatesTheToken = "Changing them replaces the token with one that has another secret."

func keepersChanged(_ context.Context, req planmodifier.MapRequest, resp *mapplanmodifier.RequiresReplaceIfFuncResponse) {
	resp.RequiresReplace = req.PlanValue.IsUnknown() || len(req.PlanValue.Elements())+len(req.StateValue.Elements()) > 0
}

func (r *tokenResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var plan, state tokenModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	}

	grant, known := plan.grant()
	permissions := types.ListUnknown(types.StringType)
	if known {
		const anyAccount = "any" // The words are the same for every account.
		permissions = session.StringList(cloudflare.Permissions(anyAccount, grant.Policies(anyAccount)))
	}
	resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("permissions"), permissions)...)
	if grant.Write && accessLevels.of(state.Access) != accessWrite {
		resp.Diagnostics.AddAttributeWarning(path.Root("access"), "A write token can change every catalog in the account",
			"Cloudflare grants catalog access only for a whole account. The buckets argument limits which files the token can read and write, "+
				"but it can alter or drop the tables of any catalog. Keep catalogs that must be safe from each other in separate accounts.")
	}

	expiry := timeOf(plan.ExpiresOn)
	switch {
	case expiry.IsZero():
	case !expiry.After(timeOf(plan.NotBefore)):
		resp.Diagnostics.AddAttributeError(path.Root("expires_on"), "Token would never work",
			fmt.Sprintf("expires_on = %s is not after not_before = %s.", plan.ExpiresOn, plan.NotBefore))
	case expiry.Before(time.Now()) && (!plan.Status.Equal(state.Status) || !plan.ExpiresOn.Equal(state.ExpiresOn)):
		resp.Diagnostics.AddAttributeError(path.Root("expires_on"), "Token expiry is in the past",
			fmt.Sprintf("Token %s has expires_on = %s. Set a later time or remove the argument, and a new token is planned. "+
				"To destroy the configuration as it is, add -refresh=false.", plan.Name, plan.ExpiresOn))
	}
}

func (r *tokenResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan tokenModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	create := call{r.Session, &resp.Diagnostics, "Cannot create token " + plan.Name.String(), "", plan.Timeouts.Create}
	create.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		token, err := client.CreateToken(ctx, plan.spec(client.AccountID()))
		if token.ID == "" {
			return err
		}
		made := plan
		made.describe(r.Session, client.AccountID(), token)
		resp.Diagnostics.Append(resp.State.Set(ctx, made)...)
		r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, made.ID)
		if err = errors.Join(err, plan.carriedOut(made)); err == nil {
			grant, _ := plan.grant()
			awaitToken(ctx, client, &resp.Diagnostics, token, grant)
		}
		return err
	})
}

// carriedOut names what Cloudflare accepted and then did not do, such as taking an expiry away.
func (m tokenModel) carriedOut(live tokenModel) error {
	var ignored []string
	for _, c := range []struct {
		name       string
		want, have attr.Value
	}{
		{"name", m.Name, live.Name},
		{"permissions", m.Permissions, live.Permissions},
		{"expires_on", m.ExpiresOn, live.ExpiresOn},
		{"not_before", m.NotBefore, live.NotBefore},
		{"allowed_ips", m.AllowedIPs, live.AllowedIPs},
		{"status", m.Status, live.Status},
	} {
		if !c.want.Equal(c.have) {
			ignored = append(ignored, fmt.Sprintf("%s is %s, not %s", c.name, c.have, c.want))
		}
	}
	if len(ignored) > 0 {
		return fmt.Errorf("the request was accepted, but %s. To get a new token as configured, apply with -replace", strings.Join(ignored, "; "))
	}
	return nil
}

func (r *tokenResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state tokenModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, state.ID)
	read := call{r.Session, &resp.Diagnostics, "Cannot read token " + state.ID.ValueString(), state.AccountID.ValueString(), state.Timeouts.Read}
	read.refresh(ctx, resp, &state, func(ctx context.Context, client *cloudflare.Client) error {
		live, err := client.Token(ctx, state.ID.ValueString())
		if imported := state.AccountID.IsNull(); err == nil && imported {
			err = adoptable(client.AccountID(), live)
		}
		state.describe(r.Session, client.AccountID(), live)
		return err
	})
}

func (r *tokenResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan tokenModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	r.identity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.ID)
	update := call{r.Session, &resp.Diagnostics, "Cannot update token " + plan.Name.String(), plan.AccountID.ValueString(), plan.Timeouts.Update}
	update.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		token, err := client.UpdateToken(ctx, plan.ID.ValueString(), plan.spec(client.AccountID()))
		if err != nil {
			return err
		}
		made := plan
		made.describe(r.Session, client.AccountID(), token)
		made.S3Endpoint = plan.S3Endpoint // Only a refresh may change it.
		resp.Diagnostics.Append(resp.State.Set(ctx, made)...)
		return plan.carriedOut(made)
	})
}

func (r *tokenResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state tokenModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	destroy := call{r.Session, &resp.Diagnostics, "Cannot revoke token " + state.Name.String(), state.AccountID.ValueString(), state.Timeouts.Delete}
	destroy.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		return client.DeleteToken(ctx, state.ID.ValueString())
	})
}
