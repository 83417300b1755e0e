package columns

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/tabledef"
)

// underlying unwraps a dynamic value. Null is nil, the same as absent.
func underlying(value attr.Value) attr.Value {
	if dynamic, ok := value.(types.Dynamic); ok && !dynamic.IsNull() && !dynamic.IsUnknown() {
		value = dynamic.UnderlyingValue()
	}
	if value == nil || value.IsNull() {
		return nil
	}
	return value
}

// elements reads a tuple or a list. A set has lost the columns' order.
func elements(value attr.Value) ([]attr.Value, bool) {
	switch v := value.(type) {
	case types.Tuple:
		return v.Elements(), !v.IsUnknown()
	case types.List:
		return v.Elements(), !v.IsUnknown()
	}
	return nil, false
}

// attributes reads an object or a map, without its nulls.
func attributes(value attr.Value) (map[string]attr.Value, bool) {
	var keys map[string]attr.Value
	switch v := value.(type) {
	case types.Object:
		keys = v.Attributes()
	case types.Map:
		keys = v.Elements()
	default:
		return nil, false
	}
	for key, entry := range keys {
		keys[key] = underlying(entry)
	}
	maps.DeleteFunc(keys, func(_ string, entry attr.Value) bool { return entry == nil })
	return keys, !value.IsUnknown()
}

func text(value attr.Value) (string, bool) {
	s, ok := value.(types.String)
	return s.ValueString(), ok && !s.IsUnknown()
}

// boolean takes strings too: a list(any) variable turns booleans into them, and people quote them in YAML.
func boolean(value attr.Value) (result, ok bool) {
	if b, isBool := value.(types.Bool); isBool {
		return b.ValueBool(), !b.IsUnknown()
	}
	spelling, _ := text(value)
	switch strings.ToLower(strings.TrimSpace(spelling)) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	return false, false
}

// literal spells a default. Only a numeric column takes a number, since YAML's 010 is no longer the text that was typed.
func literal(value attr.Value, t tabledef.Type) (string, bool) {
	switch v := value.(type) {
	case types.Bool:
		return strconv.FormatBool(v.ValueBool()), t == tabledef.Boolean
	case types.Number:
		return v.ValueBigFloat().Text('f', -1), isNumber(t) || t.Family() == tabledef.Decimal
	}
	if entries, ok := elements(value); ok {
		return "[]", len(entries) == 0 && t.Nested()
	}
	if keys, ok := attributes(value); ok {
		return "{}", len(keys) == 0 && t.Nested()
	}
	return text(value)
}

func isNumber(t tabledef.Type) bool {
	return t == tabledef.Int || t == tabledef.Long || t == tabledef.Float || t == tabledef.Double
}

func describe(value attr.Value) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case types.Bool:
		return "the boolean " + v.String()
	case types.Number:
		return "the number " + v.ValueBigFloat().Text('g', -1)
	case types.String:
		return fmt.Sprintf("%.60q", v.ValueString())
	case types.Object, types.Map:
		return "an object"
	default:
		return "a list"
	}
}
