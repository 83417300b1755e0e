package evolve

import (
	"slices"

	"terraform-provider-lakehouse/internal/tabledef"
)

// Observation is a table's columns, split by whether they were declared.
type Observation struct {
	// Columns are the declared fields as the table has them now.
	Columns []*tabledef.Field
	// FieldIDs are the ids of those that still exist, by declared path.
	FieldIDs map[string]int
	// Undeclared are the paths of the other fields, without their children, sorted.
	Undeclared []string
}

// Observe follows the declared fields by id, so that one renamed outside is still recognised.
func Observe(live, declared []*tabledef.Field) Observation {
	ids := idsOf(declared)
	o := Observation{Columns: restrict(live, ids), FieldIDs: make(map[string]int, len(ids))}
	exists := idsOf(o.Columns)
	for path, field := range tabledef.Walk(declared) {
		if exists[field.ID] {
			o.FieldIDs[path.String()] = field.ID
		}
	}
	o.findUndeclared(nil, live, ids)
	slices.Sort(o.Undeclared)
	return o
}

func (o *Observation) findUndeclared(parent tabledef.Path, fields []*tabledef.Field, declared map[int]bool) {
	for _, field := range fields {
		switch {
		case !declared[field.ID]:
			o.Undeclared = append(o.Undeclared, parent.Child(field.Name).String())
		case field.Type.Nested():
			o.findUndeclared(parent.Child(field.Name), field.Children, declared)
		}
	}
}

func idsOf(fields []*tabledef.Field) map[int]bool {
	ids := make(map[int]bool, len(fields))
	for _, field := range tabledef.Walk(fields) {
		ids[field.ID] = true
	}
	return ids
}

// restrict leaves out the struct fields whose ids are not in the set. A list or map keeps its parts, or it would be no type.
func restrict(fields []*tabledef.Field, ids map[int]bool) []*tabledef.Field {
	kept := make([]*tabledef.Field, 0, len(fields))
	for _, field := range fields {
		if ids[field.ID] {
			kept = append(kept, restrictBelow(field, ids))
		}
	}
	return kept
}

func restrictBelow(field *tabledef.Field, ids map[int]bool) *tabledef.Field {
	if !field.Type.Nested() {
		return field
	}
	copied := *field
	if field.Type == tabledef.Struct {
		copied.Children = restrict(field.Children, ids)
		return &copied
	}
	copied.Children = make([]*tabledef.Field, len(field.Children))
	for i, part := range field.Children {
		copied.Children[i] = restrictBelow(part, ids)
	}
	return &copied
}
