package evolve

import (
	"slices"

	"github.com/apache/iceberg-go"

	"terraform-provider-lakehouse/internal/tabledef"
)

// updateNameMapping teaches an existing name mapping the new names. Files without field ids are read through it.
func (p *planner) updateNameMapping() {
	if p.live.NameMapping != nil && slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Kind == AddColumn || s.Kind == RenameColumn }) {
		p.Target.NameMapping = p.mapSiblings(nil, p.live.NameMapping, p.live.Columns, p.Target.Columns)
	}
}

// mapSiblings never takes a name from the field that has it, even a dropped one: old files would then fill the wrong column.
func (p *planner) mapSiblings(parent tabledef.Path, mapped []iceberg.MappedField, live, target []*tabledef.Field) []iceberg.MappedField {
	mapped = slices.Clone(mapped)
	holders, positions := map[string]int{}, map[int]int{}
	for i, entry := range mapped {
		if entry.FieldID != nil {
			positions[*entry.FieldID] = i
		}
		for _, name := range entry.Names {
			holders[name] = i
		}
	}
	before := make(map[int]tabledef.Field, len(live))
	for _, field := range live {
		before[field.ID] = *field
	}
	for _, field := range target {
		i, known := positions[field.ID]
		holder, held := holders[field.Name]
		changed := before[field.ID].Name != field.Name
		switch {
		case changed && held && (!known || holder != i):
			p.warn(CodeMappedNameReused, parent.Child(field.Name), "In the table's name mapping this name stays with the column that had it, so files without field ids will not fill this one by that name.")
		case changed && !held && known:
			mapped[i].Names = append(slices.Clip(mapped[i].Names), field.Name)
		case changed && !held:
			i, known = len(mapped), true
			mapped = append(mapped, iceberg.MappedField{FieldID: new(field.ID), Names: []string{field.Name}})
		}
		if known && field.Type.Nested() {
			mapped[i].Fields = p.mapSiblings(parent.Child(field.Name), mapped[i].Fields, before[field.ID].Children, field.Children)
		}
	}
	return mapped
}
