package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Identity lists the string attributes that name a resource. They make up both its
// resource identity and, joined by slashes, its import id.
type Identity []IdentityPart

// IdentityPart is one such attribute.
type IdentityPart struct {
	Attribute, Description string
	// Optional allows an empty part, which is null.
	Optional bool
}

// CatalogDescription describes every `catalog` argument.
const CatalogDescription = "The Iceberg warehouse name. On Cloudflare it is `<account id>_<bucket>`, the `name` of a `lakehouse_catalog`. " +
	"With the provider's `rest` argument it is optional and defaults to `rest.warehouse`."

// CatalogPart is the first part of an Iceberg object's identity.
var CatalogPart = IdentityPart{Attribute: "catalog", Description: "The warehouse name; optional with the provider's `rest` argument.", Optional: true}

// Schema is the identity's schema.
func (id Identity) Schema() identityschema.Schema {
	attributes := map[string]identityschema.Attribute{}
	for _, part := range id {
		attributes[part.Attribute] = identityschema.StringAttribute{Description: part.Description, RequiredForImport: !part.Optional, OptionalForImport: part.Optional}
	}
	return identityschema.Schema{Attributes: attributes}
}

// Set stores the identity, given one value a part. Create, Read and Update must each call it, even when the object is gone.
func (id Identity) Set(ctx context.Context, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics, values ...types.String) {
	for i, part := range id {
		diags.Append(identity.SetAttribute(ctx, path.Root(part.Attribute), values[i])...)
	}
}

// Import copies an import id's or an identity's parts into the state, for Read to fill in the rest.
func (id Identity) Import(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	values := make([]types.String, len(id))
	if req.ID == "" {
		for i, part := range id {
			resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root(part.Attribute), &values[i])...)
		}
	} else if !id.split(strings.TrimSpace(req.ID), values) {
		form := make([]string, len(id))
		for i, part := range id {
			form[i] = "<" + part.Attribute + ">"
		}
		detail := fmt.Sprintf("%q is not of the form %s.", req.ID, strings.Join(form, "/"))
		if id[0].Optional {
			detail += " With the provider's rest argument the catalog may be empty, so that the id starts with a slash."
		}
		resp.Diagnostics.AddError("Invalid import id", detail)
		return
	}
	id.Set(ctx, resp.Identity, &resp.Diagnostics, values...)
	for i, part := range id {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(part.Attribute), values[i])...)
	}
}

// split reads from the right, because a warehouse such as s3://bucket/path or an ARN holds slashes itself.
func (id Identity) split(text string, values []types.String) bool {
	for i, attribute := range slices.Backward(id) {
		part := text
		if i > 0 {
			slash := strings.LastIndexByte(text, '/')
			if slash < 0 {
				return false
			}
			text, part = text[:slash], text[slash+1:]
		}
		if part == "" && !attribute.Optional || strings.Contains(part, "/") && attribute.Attribute != CatalogPart.Attribute {
			return false
		}
		values[i] = OptionalString(part)
	}
	return true
}

// NamespaceImportID is the import id of a namespace.
func NamespaceImportID(catalogName string, namespace []string) string {
	return catalogName + "/" + tabledef.Path(namespace).String()
}

// ImportID is the import id of a table or view.
func ImportID(catalogName string, id catalog.Ident) string {
	return NamespaceImportID(catalogName, id.Namespace) + "/" + id.Name
}

// AlreadyExists is the error of a create that found its object there. Nothing is adopted silently.
func AlreadyExists(diags *diag.Diagnostics, resourceType, object, importID string) {
	diags.AddError(object+" already exists", fmt.Sprintf(
		"It was left as it is. To manage it, import it; otherwise choose another name.\n\n  import {\n    to = %s.<name>\n    id = %s\n  }",
		resourceType, tabledef.QuoteHCL(importID)))
}
