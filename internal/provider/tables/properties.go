package tables

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func propertiesAttribute() schema.Attribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: "Only the keys given here are managed; a key that is taken out is removed. Keys set by engines or the catalog are left alone, and an import manages none.",
	}
}

// refreshProperties returns the live values of the keys that the state owns.
func refreshProperties(state types.Map, live map[string]string) types.Map {
	if state.IsNull() {
		return state
	}
	owned := map[string]attr.Value{}
	for key, value := range state.Elements() {
		if text, exists := live[key]; value.IsNull() {
			owned[key] = value
		} else if exists {
			owned[key] = types.StringValue(text)
		}
	}
	return types.MapValueMust(types.StringType, owned)
}

// checkProperties reports each property that refusal gives a reason against.
func checkProperties(properties types.Map, object string, diags *diag.Diagnostics, refusal func(key string, value types.String) string) {
	elements := properties.Elements()
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		value, _ := elements[key].(types.String)
		if reason := refusal(key, value); reason != "" && !value.IsNull() {
			diags.AddAttributeError(path.Root("properties").AtMapKey(key), "Invalid property "+key+" of "+object, reason)
		}
	}
}
