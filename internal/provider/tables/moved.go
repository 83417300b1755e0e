package tables

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// A move from Apache's Iceberg provider carries over the name and the owned properties. The refresh that
// follows fills in the rest, as after an import. Its state names no warehouse, so the provider's `rest` does.

func (r *namespaceResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var source struct {
			Name       tabledef.Path     `json:"name"`
			Properties map[string]string `json:"user_properties"`
		}
		if movedFrom("iceberg_namespace", req, &source, &resp.Diagnostics) {
			adopt(ctx, resp, namespaceIdentity, source.Properties, source.Name.String())
		}
	}}}
}

func (r *tableResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var source struct {
			Namespace  tabledef.Path     `json:"namespace"`
			Name       string            `json:"name"`
			Properties map[string]string `json:"user_properties"`
		}
		if movedFrom("iceberg_table", req, &source, &resp.Diagnostics) {
			for key := range reservedProperties {
				delete(source.Properties, key)
			}
			adopt(ctx, resp, objectIdentity, source.Properties, source.Namespace.String(), source.Name)
		}
	}}}
}

func movedFrom[T any](typeName string, req resource.MoveStateRequest, source *T, diags *diag.Diagnostics) bool {
	return req.SourceTypeName == typeName && !session.Failed(diags, "Cannot read the state of "+typeName, json.Unmarshal(req.SourceRawState.JSON, source))
}

// adopt takes the identity's parts after the catalog.
func adopt(ctx context.Context, resp *resource.MoveStateResponse, identity session.Identity, properties map[string]string, names ...string) {
	values := []types.String{types.StringNull()}
	for i, name := range names {
		values = append(values, types.StringValue(name))
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root(identity[i+1].Attribute), name)...)
	}
	if len(properties) > 0 {
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("properties"), properties)...)
	}
	identity.Set(ctx, resp.TargetIdentity, &resp.Diagnostics, values...)
}
