package tables

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/session"
)

type namespaceModel struct {
	Catalog    types.String     `tfsdk:"catalog"`
	Name       types.String     `tfsdk:"name"`
	Properties types.Map        `tfsdk:"properties"`
	Timeouts   session.Timeouts `tfsdk:"timeouts"`
}

func (m namespaceModel) String() string { return "namespace " + m.Name.ValueString() }

func (m namespaceModel) open(ctx context.Context, s *session.Session) (*catalog.Client, []string, error) {
	levels, err := session.ParseNamespace(m.Name.ValueString())
	if err != nil {
		return nil, nil, err
	}
	client, err := s.Catalog(ctx, m.Catalog.ValueString())
	return client, levels, err
}

var namespaceIdentity = session.Identity{session.CatalogPart, {Attribute: "name", Description: namespacePart.Description}}

type namespaceResource struct{ session.Resource }

// NewNamespace returns lakehouse_namespace.
func NewNamespace() resource.Resource { return &namespaceResource{} }

func (r *namespaceResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = req.ProviderTypeName+"_namespace", true
}

func (r *namespaceResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "An Iceberg namespace. Only an empty one can be destroyed, so renaming one that holds tables needs " +
			"`lifecycle { create_before_destroy = true }`: the new namespace is made, the tables move to it in place, and the old one is dropped.",
		Attributes: map[string]schema.Attribute{
			"catalog":    catalogAttribute(),
			"name":       namespaceAttribute("The name. A nested namespace is a dotted path such as `sales.eu`, whose parent must exist; backticks quote a part that holds a dot. Another name forces replacement."),
			"properties": propertiesAttribute(),
			"timeouts":   session.TimeoutsAttribute(ctx),
		},
	}
}

func (r *namespaceResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = namespaceIdentity.Schema()
}

func (r *namespaceResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	namespaceIdentity.Import(ctx, req, resp)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, importingKey, []byte("true"))...)
}

// importingKey tells Read that a namespace is being imported; its state would look the same otherwise.
const importingKey = "importing"

func (r *namespaceResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, state namespaceModel
	if req.Plan.Raw.IsNull() {
		return
	}
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	checkCatalog(r.Session, plan.Catalog, &resp.Diagnostics)
	if onR2(r.Session) {
		checkProperties(plan.Properties, plan.String(), &resp.Diagnostics, r2NamespacePropertyRefusal)
		if levels, err := session.ParseNamespace(plan.Name.ValueString()); err == nil && r2NamespaceRefusal(levels) != "" {
			resp.Diagnostics.AddAttributeError(path.Root("name"), "Invalid "+plan.String(), r2NamespaceRefusal(levels))
		}
	}
	if req.State.Raw.IsNull() {
		return
	}
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	replaceIfMoved(r.Session, state.Catalog, plan.Catalog, resp)
	if !sameNamespace(plan.Name, state.Name) {
		r.planRename(ctx, state, plan, resp)
	} else if before, owned := state.Properties.Elements()[locationProperty]; owned && onR2(r.Session) {
		checkProperties(plan.Properties, plan.String(), &resp.Diagnostics, func(key string, value types.String) string {
			if key == locationProperty && session.Known(value) && !value.Equal(before) {
				return fmt.Sprintf("R2 cannot change a namespace's location. Write %s, or take the key out.", before)
			}
			return ""
		})
	}
}

func (r *namespaceResource) planRename(ctx context.Context, state, plan namespaceModel, resp *resource.ModifyPlanResponse) {
	resp.RequiresReplace.Append(path.Root("name"))
	if strings.EqualFold(state.Name.ValueString(), plan.Name.ValueString()) {
		resp.Diagnostics.AddAttributeError(path.Root("name"), "Cannot rename "+state.String(), fmt.Sprintf(
			"The new name differs only by case, which some catalogs take for the same namespace. Rename it through a third name, or keep:\n\n  name = %s", state.Name))
		return
	}
	// A provider cannot see a resource's lifecycle block, so this can only warn. The apply fails safely without it.
	if client, levels, err := state.open(ctx, r.Session); err == nil {
		if held := contents(ctx, client, levels); held != "" {
			resp.Diagnostics.AddAttributeWarning(path.Root("name"), "Renaming "+state.String()+" needs create_before_destroy", fmt.Sprintf(
				"It holds %s, and only an empty namespace can be dropped. Unless the resource already has it, add this, so that its tables and views move in place first:\n\n  lifecycle {\n    create_before_destroy = true\n  }", held))
		}
	}
}

// contents names some of what a namespace holds. It serves messages, so what cannot be listed is left out.
func contents(ctx context.Context, client *catalog.Client, namespace []string) string {
	tables, _ := client.Tables(ctx, namespace)
	views, _ := client.Views(ctx, namespace)
	children, _ := client.Namespaces(ctx, namespace)
	var names []string
	for _, id := range slices.Concat(tables, views) {
		names = append(names, id.Name)
	}
	for _, child := range children {
		names = append(names, strings.Join(child, "."))
	}
	if len(names) > 5 {
		names = append(names[:5], fmt.Sprintf("and %d more", len(names)-5))
	}
	return strings.Join(names, ", ")
}

func (r *namespaceResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan namespaceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Create, &resp.Diagnostics)
	defer cancel()
	client, levels, err := plan.open(ctx, r.Session)
	if err == nil {
		properties, _ := session.MapStrings(plan.Properties)
		err = client.CreateNamespace(ctx, levels, properties)
	}
	if createFailed(err, "lakehouse_namespace", plan.String(), session.NamespaceImportID(plan.Catalog.ValueString(), levels), &resp.Diagnostics) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	namespaceIdentity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Catalog, plan.Name)
}

func (r *namespaceResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state namespaceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	namespaceIdentity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Catalog, state.Name)
	importing, _ := req.Private.GetKey(ctx, importingKey)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, importingKey, nil)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, &resp.Diagnostics)
	defer cancel()

	var live map[string]string
	client, levels, err := state.open(ctx, r.Session)
	if err == nil {
		live, err = client.Namespace(ctx, levels)
	}
	if refreshFailed(ctx, err, state.String(), importing != nil, resp) {
		return
	}
	state.Properties = refreshProperties(state.Properties, live)
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
}

func (r *namespaceResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state namespaceModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	namespaceIdentity.Set(ctx, resp.Identity, &resp.Diagnostics, state.Catalog, state.Name)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Update, &resp.Diagnostics)
	defer cancel()

	owned, _ := session.MapStrings(state.Properties)
	want, _ := session.MapStrings(plan.Properties)
	// Catalogs refuse to remove a location, so one that is taken out only stops being managed.
	if _, kept := want[locationProperty]; !kept {
		delete(owned, locationProperty)
	}
	if change := evolve.PropertyChanges(owned, want); len(change.Set)+len(change.Remove) > 0 {
		client, levels, err := plan.open(ctx, r.Session)
		if err == nil {
			err = client.UpdateNamespace(ctx, levels, change.Against)
		}
		if writeFailed(err, "Cannot update "+plan.String(), &resp.Diagnostics) {
			return
		}
	}
	resp.State.Raw = req.Plan.Raw
	namespaceIdentity.Set(ctx, resp.Identity, &resp.Diagnostics, plan.Catalog, plan.Name)
}

func (r *namespaceResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state namespaceModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Delete, &resp.Diagnostics)
	defer cancel()
	client, levels, err := state.open(ctx, r.Session)
	if err == nil {
		err = client.DropNamespace(ctx, levels)
	}
	if catalog.HasStatus(err, http.StatusConflict) || catalog.HasStatus(err, http.StatusBadRequest) {
		if held := contents(ctx, client, levels); held != "" {
			err = fmt.Errorf("it still holds %s. Drop or move that first. To rename a namespace together with its tables, add:\n\n  lifecycle {\n    create_before_destroy = true\n  }", held)
		}
	}
	deleteFailed(err, state.String(), &resp.Diagnostics)
}
