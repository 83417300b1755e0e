// Package tables has the resources that live in an Iceberg catalog: namespaces, tables, views and refs.
package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// address is where a table or view is.
type address struct {
	Catalog   types.String `tfsdk:"catalog"`
	Namespace types.String `tfsdk:"namespace"`
	Name      types.String `tfsdk:"name"`
}

var (
	namespacePart  = session.IdentityPart{Attribute: "namespace", Description: "The namespace, as a dotted path."}
	objectIdentity = session.Identity{session.CatalogPart, namespacePart, {Attribute: "name", Description: "The name within the namespace."}}
)

func catalogAttribute() schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: session.CatalogDescription + " Another catalog forces replacement."}
}

func namespaceAttribute(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, Validators: []validator.String{session.ValidNamespace}, MarkdownDescription: description}
}

func nameAttribute(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, Validators: []validator.String{session.ValidName}, MarkdownDescription: description}
}

func (a address) String() string {
	parts := []string{a.Namespace.ValueString(), a.Name.ValueString()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

func (a address) known() bool { return !a.Namespace.IsUnknown() && !a.Name.IsUnknown() }

// sameName ignores how the namespace is quoted.
func (a address) sameName(other address) bool {
	return sameNamespace(a.Namespace, other.Namespace) && a.Name.Equal(other.Name)
}

func sameNamespace(a, b types.String) bool {
	first, err := session.ParseNamespace(a.ValueString())
	second, _ := session.ParseNamespace(b.ValueString())
	return err == nil && slices.Equal(first, second)
}

func (a address) open(ctx context.Context, s *session.Session) (*catalog.Client, catalog.Ident, error) {
	id, err := session.Ident(a.Namespace, a.Name)
	if err != nil {
		return nil, id, err
	}
	client, err := s.Catalog(ctx, a.Catalog.ValueString())
	return client, id, err
}

// checkCatalog refuses a `catalog` that names none.
func checkCatalog(s *session.Session, name types.String, diags *diag.Diagnostics) {
	if _, _, err := s.Address(name.ValueString()); err != nil && !name.IsUnknown() && !s.Pending {
		diags.AddAttributeError(path.Root("catalog"), "Invalid catalog", "The "+session.Sentence(err.Error()))
	}
}

// replaceIfMoved forces replacement if `catalog` names another one. Spelling out the provider's default does not.
func replaceIfMoved(s *session.Session, state, plan types.String, resp *resource.ModifyPlanResponse) {
	if state.Equal(plan) {
		return
	}
	// Only a new catalog is reason enough to replace on a guess. A value that is merely late must not cost a table.
	if plan.IsUnknown() && !s.PlansNewCatalog.Load() {
		resp.Diagnostics.AddAttributeWarning(path.Root("catalog"), "The catalog is known only after apply",
			"It is taken to be the same as now. If it turns out to be another, the apply stops here and changes nothing; plan again then.")
		return
	}
	_, from, _ := s.Address(state.ValueString())
	if _, to, err := s.Address(plan.ValueString()); err != nil || plan.IsUnknown() || from != to {
		resp.RequiresReplace.Append(path.Root("catalog"))
	}
}

// gone reports whether the service itself says that the object, or its whole catalog, no longer exists.
func gone(err error) bool {
	return errors.Is(err, catalog.ErrNotFound) || errors.Is(err, catalog.ErrReplaced) || errors.Is(err, session.ErrCatalogGone)
}

// refreshFailed handles the error of a Read, if there is one. Only an object that is gone leaves the state.
func refreshFailed(ctx context.Context, err error, object string, importing bool, resp *resource.ReadResponse) bool {
	switch {
	case err == nil:
		return false
	case importing:
		session.Failed(&resp.Diagnostics, "Cannot import "+object, err)
	case errors.Is(err, session.ErrPending):
	case errors.Is(err, session.ErrCatalogDisabled):
		resp.Diagnostics.AddWarning("The catalog is disabled", fmt.Sprintf("Cannot refresh %s, so its state is kept: %s.", object, err))
	case errors.Is(err, catalog.ErrReplaced):
		resp.State.RemoveResource(ctx)
		resp.Diagnostics.AddWarning("The "+object+" was replaced",
			fmt.Sprintf("It leaves the state, and what has its place is not touched: %s. If it is still in the configuration, the apply creates it or shows how to import it.", err))
	case gone(err):
		resp.State.RemoveResource(ctx)
		resp.Diagnostics.AddWarning("The "+object+" no longer exists",
			"It was dropped or renamed outside Terraform. If it is still in the configuration it will be created again, and will be empty.")
	default:
		session.Failed(&resp.Diagnostics, "Cannot read "+object, err)
	}
	return true
}

// createFailed handles the error of a Create, if there is one.
func createFailed(err error, resourceType, object, importID string, diags *diag.Diagnostics) bool {
	if errors.Is(err, catalog.ErrExists) {
		session.AlreadyExists(diags, resourceType, "The "+object, importID)
		return true
	}
	return writeFailed(err, "Cannot create "+object, diags)
}

// deleteFailed handles the error of a Delete. An object that is already gone is none.
func deleteFailed(err error, object string, diags *diag.Diagnostics) {
	if errors.Is(err, catalog.ErrReplaced) {
		diags.AddWarning("The "+object+" was replaced outside Terraform", "The object that has its place was not dropped: "+err.Error()+".")
	} else if !gone(err) {
		writeFailed(err, "Cannot destroy "+object, diags)
	}
}

func writeFailed(err error, summary string, diags *diag.Diagnostics) bool {
	if _, missing := errors.AsType[*catalog.MissingNamespaceError](err); missing {
		err = fmt.Errorf("%w. Declare it as a lakehouse_namespace, and refer to that resource's name so that it is created first", err)
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w. Apply again, or raise the resource's timeouts", err)
	}
	return session.Failed(diags, summary, err)
}

func (a address) identify(ctx context.Context, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	objectIdentity.Set(ctx, identity, diags, a.Catalog, a.Namespace, a.Name)
}

func (a *address) moveTo(id catalog.Ident) {
	a.Namespace, a.Name = types.StringValue(tabledef.Path(id.Namespace).String()), types.StringValue(id.Name)
}

// tableLoader is one of a client's ways to get a table.
type tableLoader func(*catalog.Client, context.Context, catalog.Ident) (*catalog.Table, error)

func (a address) load(ctx context.Context, s *session.Session, by tableLoader) (*catalog.Client, *catalog.Table, error) {
	client, id, err := a.open(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	live, err := by(client, ctx, id)
	return client, live, err
}
