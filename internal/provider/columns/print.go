package columns

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/provider/packed"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Value prints fields as a user would write them, leaving out what has its default.
func Value(fields []*tabledef.Field) types.Dynamic {
	return types.DynamicValue(list(fields))
}

// Refresh returns the live fields, keeping the state's spelling of each column that means the same.
func Refresh(state types.Dynamic, live []*tabledef.Field) types.Dynamic {
	// A state that does not parse, such as a table's whose columns were all dropped, is printed anew.
	declared, _ := Parse(state, new(diag.Diagnostics))
	if declared != nil && slices.EqualFunc(declared, live, (*tabledef.Field).Describes) {
		return state
	}
	opened, _ := packed.Open(state) // if it fails, nothing was declared
	spellings, _ := elements(underlying(opened))
	positions := make(map[string]int, len(declared))
	for i, field := range declared {
		positions[field.Name] = i
	}
	entries := make([]attr.Value, len(live))
	for i, field := range live {
		if at, ok := positions[field.Name]; ok && declared[at].Describes(field) {
			entries[i] = spellings[at]
		} else {
			entries[i] = column(field)
		}
	}
	return types.DynamicValue(tuple(entries))
}

func list(fields []*tabledef.Field) attr.Value {
	entries := make([]attr.Value, len(fields))
	for i, field := range fields {
		entries[i] = column(field)
	}
	return tuple(entries)
}

func column(field *tabledef.Field) attr.Value {
	keys := typeKeys(field, field.Required)
	keys["name"] = types.StringValue(field.Name)
	if field.Doc != "" {
		keys["doc"] = types.StringValue(field.Doc)
	}
	// Defaults are strings, which no JSON tool rounds.
	if field.InitialDefault != "" {
		keys["initial_default"] = types.StringValue(field.InitialDefault.Text())
	}
	if field.WriteDefault != "" && field.WriteDefault != field.InitialDefault {
		keys["write_default"] = types.StringValue(field.WriteDefault.Text())
	}
	return object(keys)
}

func typeKeys(field *tabledef.Field, required bool) map[string]attr.Value {
	keys := map[string]attr.Value{"type": types.StringValue(string(field.Type))}
	if required {
		keys["required"] = types.BoolValue(true)
	}
	switch {
	case fitsInline(field):
		keys["type"] = types.StringValue(field.TypeString())
	case field.Type == tabledef.Struct:
		keys["fields"] = list(field.Children)
	default:
		for _, part := range field.Children {
			keys[part.Name] = object(typeKeys(part, part.Required && part.Name != tabledef.KeyName))
		}
	}
	return keys
}

// fitsInline is true of primitives, and of lists and maps of optional values that hold no struct.
func fitsInline(field *tabledef.Field) bool {
	return field.Type != tabledef.Struct && !slices.ContainsFunc(field.Children, func(part *tabledef.Field) bool {
		return part.Required && part.Name != tabledef.KeyName || !fitsInline(part)
	})
}

func object(keys map[string]attr.Value) attr.Value {
	keyTypes := make(map[string]attr.Type, len(keys))
	for key, value := range keys {
		keyTypes[key] = value.Type(context.Background())
	}
	return types.ObjectValueMust(keyTypes, keys)
}

func tuple(entries []attr.Value) attr.Value {
	entryTypes := make([]attr.Type, len(entries))
	for i, entry := range entries {
		entryTypes[i] = entry.Type(context.Background())
	}
	return types.TupleValueMust(entryTypes, entries)
}
