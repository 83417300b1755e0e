package session

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Resource is embedded by resources and list resources. Session is nil during validation.
type Resource struct{ Session *Session }

// Configure takes the provider's session.
func (r *Resource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.Session, _ = req.ProviderData.(*Session)
}

// DataSource is embedded by data sources.
type DataSource struct{ Session *Session }

// Configure takes the provider's session.
func (d *DataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.Session, _ = req.ProviderData.(*Session)
}

// Ephemeral is embedded by ephemeral resources.
type Ephemeral struct{ Session *Session }

// Configure takes the provider's session.
func (e *Ephemeral) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.Session, _ = req.ProviderData.(*Session)
}

// Action is embedded by actions.
type Action struct{ Session *Session }

// Configure takes the provider's session.
func (a *Action) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.Session, _ = req.ProviderData.(*Session)
}
