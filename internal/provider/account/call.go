// Package account holds what lives in a Cloudflare account: buckets, catalogs, tokens and maintenance.
package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

// managed is what every resource here has in common.
type managed struct {
	session.Resource
	typeName string
	identity session.Identity
}

func (m *managed) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = m.typeName
}

func (m *managed) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = m.identity.Schema()
}

func (m *managed) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	m.identity.Import(ctx, req, resp)
}

// call is one operation on an object in Cloudflare.
type call struct {
	session *session.Session
	diags   *diag.Diagnostics
	// failure is the summary of its error.
	failure string
	// account is where the object is known to be, if anywhere.
	account string
	// timeout is a method of the resource's timeouts, or nil for the default.
	timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)
}

// run does the work within the time allowed, and reports whether it succeeded.
// After an earlier error, or in another account than the object's, it does nothing.
func (c call) run(ctx context.Context, work func(context.Context, *cloudflare.Client) error) bool {
	if c.timeout == nil {
		c.timeout = session.Timeouts{}.Read
	}
	ctx, cancel := session.Deadline(ctx, c.timeout, c.diags)
	defer cancel()
	if c.diags.HasError() {
		return false
	}
	client, err := c.session.Cloudflare()
	if err == nil && c.account != "" && c.account != client.AccountID() {
		err = fmt.Errorf("it belongs to account %s, but the provider is set to account %s. Set account_id (or CLOUDFLARE_ACCOUNT_ID) to the former; "+
			"to leave the object behind instead, take it out of the state with a removed block", c.account, client.AccountID())
	}
	if err == nil {
		err = work(ctx, client)
	}
	return !session.Failed(c.diags, c.failure, withAdvice(err)) && !c.diags.HasError()
}

// refresh runs a resource's read and stores the model that it filled in.
// Only ErrNotFound removes the resource; while nothing can be asked, the state stays as it is.
func (c call) refresh(ctx context.Context, resp *resource.ReadResponse, model any, read func(context.Context, *cloudflare.Client) error) {
	if c.session.Pending {
		return
	}
	gone := false
	ok := c.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		err := read(ctx, client)
		if gone = errors.Is(err, cloudflare.ErrNotFound); gone {
			return nil
		}
		return err
	})
	if gone {
		resp.State.RemoveResource(ctx)
	} else if ok {
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}

func withAdvice(err error) error {
	if denied := cloudflare.Denied(err); denied != nil {
		return fmt.Errorf("%w.\n\nThe provider's token (api_token, or CLOUDFLARE_API_TOKEN) must be valid and have the permission %q on this account", err, denied.Permission())
	}
	switch {
	case errors.Is(err, cloudflare.ErrDisabled):
		return fmt.Errorf("%w.\n\nThe catalog is disabled; applying its lakehouse_catalog enables it again", err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w.\n\nThe time allowed ran out: apply again, or raise the resource's timeouts", err)
	}
	return err
}

// stable is a computed string that no update changes.
func stable(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func accountAttribute() schema.StringAttribute {
	return stable("The Cloudflare account that it is in. A provider set to another account reports an error, and never takes it for deleted.")
}

func replaceOnChange() []planmodifier.String {
	return []planmodifier.String{stringplanmodifier.RequiresReplace()}
}

// keeps reports whether a plan leaves in place a resource that a change to the attribute would replace.
func keeps(ctx context.Context, req resource.ModifyPlanRequest, attribute string, current types.String) bool {
	var planned types.String
	return !req.Plan.Raw.IsNull() && !req.Plan.GetAttribute(ctx, path.Root(attribute), &planned).HasError() && planned.Equal(current)
}

// orFalse fills in the default of a flag that an import left null.
func orFalse(flag types.Bool) types.Bool { return types.BoolValue(flag.ValueBool()) }
