package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

func (f *findings) checkColumns(parent tabledef.Path, want, live []*tabledef.Field, compatible bool) {
	exact, folded := make(map[string]int, len(live)), make(map[string]int, len(live))
	for i, field := range live {
		exact[field.Name], folded[strings.ToLower(field.Name)] = i, i
	}
	matched := make([]bool, len(live))
	var order []int
	for _, expected := range want {
		path := parent.Child(expected.Name)
		i, ok := exact[expected.Name]
		if !ok {
			i, ok = folded[strings.ToLower(expected.Name)]
		}
		if !ok {
			f.add(ColumnMissing, path.String(), expected.TypeString(), "", "Column %s is missing.", path)
			continue
		}
		matched[i], order = true, append(order, i)
		f.checkColumn(path, expected, live[i], compatible)
	}
	if compatible {
		return
	}
	for i, field := range live {
		if path := parent.Child(field.Name); !matched[i] {
			f.add(ColumnUnexpected, path.String(), "", field.TypeString(), "Column %s is in the table, but is not expected.", path)
		}
	}
	if !slices.IsSorted(order) {
		names := func(order []int) string {
			texts := make([]string, len(order))
			for i, position := range order {
				texts[i] = live[position].Name
			}
			return strings.Join(texts, ", ")
		}
		path := cmp.Or(parent.String(), "columns")
		f.add(ColumnOrder, path, names(order), names(slices.Sorted(slices.Values(order))), "The order of the fields in %s differs.", path)
	}
}

func (f *findings) checkColumn(path tabledef.Path, want, live *tabledef.Field, compatible bool) {
	differs := func(code Code, what, expected, actual string) {
		f.add(code, path.String(), expected, actual, "The %s of column %s is %q, not %q.", what, path, actual, expected)
	}
	if want.Name != live.Name {
		differs(ColumnName, "name", want.Name, live.Name)
	}
	if want.Required != live.Required && (want.Required || !compatible) {
		words := map[bool]string{true: "required", false: "optional"}
		f.add(ColumnRequired, path.String(), words[want.Required], words[live.Required], "Column %s is %s, not %s.", path, words[live.Required], words[want.Required])
	}
	if want.Type == live.Type {
		f.checkColumns(path, want.Children, live.Children, compatible)
	} else if _, widened := want.Type.PromotesTo(live.Type); !widened || !compatible {
		differs(ColumnType, "type", want.TypeString(), live.TypeString())
	}
	if compatible {
		return
	}
	// A contract seldom repeats docs and defaults, so they count only where it does.
	if want.Doc != "" && want.Doc != live.Doc {
		differs(ColumnDoc, "doc", want.Doc, live.Doc)
	}
	if want.InitialDefault != "" && want.InitialDefault != live.InitialDefault {
		differs(ColumnDefault, "initial default", want.InitialDefault.Text(), live.InitialDefault.Text())
	}
	if want.WriteDefault != "" && want.WriteDefault != live.WriteDefault {
		differs(ColumnDefault, "write default", want.WriteDefault.Text(), live.WriteDefault.Text())
	}
}

func (f *findings) checkLayout(want Expectations, live *tabledef.Table) {
	if want.IdentifierFields != nil && !live.IdentifiedBy(want.IdentifierFields) {
		termsDiffer(f, IdentifierFields, want.IdentifierFields, live.IdentifierFields())
	}
	if want.PartitionBy != nil && !live.PartitionedBy(want.PartitionBy) {
		termsDiffer(f, PartitionBy, want.PartitionBy, live.PartitionBy())
	}
	if want.SortBy != nil && !live.SortedBy(want.SortBy) {
		termsDiffer(f, SortBy, want.SortBy, live.SortBy())
	}
}

func termsDiffer[T fmt.Stringer](f *findings, code Code, want, live []T) {
	expected, actual := strings.Join(tabledef.Strings(want), ", "), strings.Join(tabledef.Strings(live), ", ")
	f.add(code, string(code), expected, actual, "The table's %s is [%s], not [%s].", code, actual, expected)
}

func (f *findings) checkProperties(want map[string]*string, live map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		switch actual, set := live[key]; {
		case want[key] == nil && set:
			f.add(Property, key, "", actual, "Property %s is %q, but should not be set.", key, actual)
		case want[key] != nil && !set:
			f.add(Property, key, *want[key], "", "Property %s is not set, but should be %q.", key, *want[key])
		case want[key] != nil && *want[key] != actual:
			f.add(Property, key, *want[key], actual, "Property %s is %q, not %q.", key, actual, *want[key])
		}
	}
}
