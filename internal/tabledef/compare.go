package tabledef

import (
	"cmp"
	"slices"
)

// Describes reports whether a declared field means the same as a live one, at every depth.
func (f *Field) Describes(live *Field) bool {
	return f.Name == live.Name && f.Type == live.Type && f.Required == live.Required && f.Doc == live.Doc &&
		cmp.Or(f.InitialDefault, live.InitialDefault) == live.InitialDefault && f.WriteDefaultOver(live) == live.WriteDefault &&
		slices.EqualFunc(f.Children, live.Children, (*Field).Describes)
}

// WriteDefaultOver is the write default that a declared field asks of an existing one.
// Left out, it is the initial default, unless the field has none to change.
func (f *Field) WriteDefaultOver(live *Field) Value {
	if f.WriteDefault != "" || live.WriteDefault == "" {
		return f.WriteDefault
	}
	return cmp.Or(f.InitialDefault, live.InitialDefault.As(f.Type))
}

func (t *Table) binds(term Term, transform Transform, sourceID int) bool {
	source := Find(t.Columns, term.Source)
	return source != nil && source.Field().ID == sourceID && term.Transform == transform
}

// PartitionedBy reports whether the terms describe the current spec.
// On format 1, where fields cannot move, their order does not count.
func (t *Table) PartitionedBy(terms []PartitionTerm) bool {
	fields := slices.DeleteFunc(slices.Clone(t.Spec().Fields), func(f PartitionField) bool { return f.Transform == Void })
	for _, term := range terms {
		i := slices.IndexFunc(fields, func(f PartitionField) bool {
			return t.binds(term.Term, f.Transform, f.SourceID) && cmp.Or(term.Name, f.Name) == f.Name
		})
		if i < 0 || i > 0 && t.FormatVersion > 1 {
			return false
		}
		fields = slices.Delete(fields, i, i+1)
	}
	return len(fields) == 0
}

// SortedBy reports whether the terms describe the current sort order.
func (t *Table) SortedBy(terms []SortTerm) bool {
	return slices.EqualFunc(terms, t.Order().Fields, func(term SortTerm, f SortField) bool {
		return t.binds(term.Term, f.Transform, f.SourceID) && term.Descending == f.Descending && term.NullsLast == f.NullsLast
	})
}

// IdentifiedBy reports whether the paths are the identifier fields, in any order.
func (t *Table) IdentifiedBy(paths []Path) bool {
	var ids []int
	for _, path := range paths {
		field := Find(t.Columns, path)
		if field == nil {
			return false
		}
		ids = append(ids, field.Field().ID)
	}
	slices.Sort(ids)
	return slices.Equal(slices.Compact(ids), t.IdentifierIDs)
}
