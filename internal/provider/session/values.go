package session

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// OptionalString is null for the empty string.
func OptionalString(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// StringList is never null.
func StringList(texts []string) types.List {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}

// StringMap is never null.
func StringMap(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

// MapStrings returns a map's known entries, and whether that is all of them. Null entries count as absent.
func MapStrings(value types.Map) (texts map[string]string, known bool) {
	texts, known = map[string]string{}, !value.IsUnknown()
	for key, element := range value.Elements() {
		if text, ok := element.(types.String); ok && Known(text) {
			texts[key] = text.ValueString()
		}
		known = known && !element.IsUnknown()
	}
	return texts, known
}

// ParseList parses each entry of a list of strings that has been validated. The result is nil
// if the list is null, or is not wholly known, in which case known is false.
func ParseList[T any](list types.List, parse func(string) (T, error)) (parsed []T, known bool) {
	if !Known(list) {
		return nil, list.IsNull()
	}
	parsed = []T{}
	for _, element := range list.Elements() {
		text, _ := element.(types.String)
		item, err := parse(text.ValueString())
		if err != nil || !Known(text) {
			return nil, false
		}
		parsed = append(parsed, item)
	}
	return parsed, true
}
