package evolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

const (
	argumentIdentifiers = "identifier_fields"
	argumentPartitionBy = "partition_by"
	argumentSortBy      = "sort_by"
)

// diffLayout binds the identifier fields, partitioning and sort order to the target's columns.
func (p *planner) diffLayout() {
	p.diffIdentifiers()
	p.diffPartitioning()
	p.diffSortOrder()
}

func joined[T fmt.Stringer](items []T) string { return strings.Join(tabledef.Strings(items), ", ") }

func (p *planner) diffIdentifiers() {
	if p.want.IdentifierFields == nil {
		return
	}
	var ids []int
	for _, path := range p.want.IdentifierFields {
		if source := p.bind(argumentIdentifiers, path); source != nil {
			ids = append(ids, source.Field().ID)
		}
	}
	slices.Sort(ids)
	if p.Target.IdentifierIDs = slices.Compact(ids); !slices.Equal(p.Target.IdentifierIDs, p.live.IdentifierIDs) {
		p.step(Step{Kind: SetIdentifiers, From: joined(p.live.IdentifierFields()), To: joined(p.Target.IdentifierFields())})
	}
}

func (p *planner) diffSortOrder() {
	if p.want.SortBy == nil {
		return
	}
	var fields []tabledef.SortField
	for _, term := range p.want.SortBy {
		if source := p.bindTerm(argumentSortBy, term.Term); source != nil {
			fields = append(fields, tabledef.SortField{SourceID: source.Field().ID, Transform: term.Transform, Descending: term.Descending, NullsLast: term.NullsLast})
		}
	}
	if slices.Equal(fields, p.live.Order().Fields) {
		return
	}
	order := tabledef.Order{Fields: fields}
	if i := slices.IndexFunc(p.live.Orders, func(o tabledef.Order) bool { return slices.Equal(o.Fields, fields) }); i >= 0 {
		order = p.live.Orders[i]
	} else {
		// Id 0 is reserved for no order.
		if len(fields) > 0 {
			order.ID = 1
			for _, other := range p.live.Orders {
				order.ID = max(order.ID, other.ID+1)
			}
		}
		p.Target.Orders = append(slices.Clip(p.live.Orders), order)
	}
	p.Target.OrderID = order.ID
	p.step(Step{Kind: SetSortOrder, From: joined(p.live.SortBy()), To: joined(p.Target.SortBy())})
}

func isVoid(f tabledef.PartitionField) bool { return f.Transform == tabledef.Void }

func withoutVoids(fields []tabledef.PartitionField) []tabledef.PartitionField {
	return slices.DeleteFunc(slices.Clone(fields), isVoid)
}

func sameValues(a, b tabledef.PartitionField) bool {
	return a.SourceID == b.SourceID && a.Transform == b.Transform
}

func (p *planner) diffPartitioning() {
	current := p.live.Spec().Fields
	fields := withoutVoids(current)
	for i, field := range fields {
		fields[i].Name = p.followRename(field)
	}
	if p.want.PartitionBy != nil {
		fields = p.bindPartitionTerms(fields)
	}
	switch unchanged := slices.Equal(fields, withoutVoids(current)); {
	case unchanged && len(p.Steps) == 0:
		return
	case p.Target.FormatVersion == 1:
		fields = p.keepSlots(current, fields)
	case unchanged && p.live.FormatVersion > 1 && !slices.ContainsFunc(current, func(f tabledef.PartitionField) bool { return p.staleVoid(f, fields) }):
		return
	}
	if slices.Equal(fields, current) {
		return
	}

	spec := tabledef.Spec{Fields: fields}
	if i := slices.IndexFunc(p.live.Specs, func(s tabledef.Spec) bool { return slices.Equal(s.Fields, fields) }); i >= 0 {
		spec = p.live.Specs[i]
	} else {
		for _, other := range p.live.Specs {
			spec.ID = max(spec.ID, other.ID+1)
		}
		p.Target.Specs = append(slices.Clip(p.live.Specs), spec)
	}
	p.Target.SpecID = spec.ID

	renamed := false
	for _, field := range withoutVoids(fields) {
		i := slices.IndexFunc(current, func(f tabledef.PartitionField) bool { return f.ID == field.ID })
		if i >= 0 && current[i].Name != field.Name && sameValues(current[i], field) {
			renamed = true
			p.step(Step{Kind: RenamePartitionField, From: current[i].Name, To: field.Name})
		}
	}
	if !renamed || !slices.EqualFunc(withoutVoids(fields), withoutVoids(current), sameValues) {
		p.step(Step{Kind: SetPartitioning, From: joined(p.live.PartitionBy()), To: joined(p.Target.PartitionBy())})
	}
}

// followRename renames a partition field that is named after its column, along with the column.
func (p *planner) followRename(field tabledef.PartitionField) string {
	source := tabledef.FindID(p.Target.Columns, field.SourceID)
	before := tabledef.Term{Transform: field.Transform, Source: p.live.PathOf(field.SourceID)}
	if i := slices.Index(before.DefaultNames(), field.Name); i >= 0 && source != nil {
		followed := field
		followed.Name = tabledef.Term{Transform: field.Transform, Source: source.Path()}.DefaultNames()[i]
		if followed.Name != field.Name && nameHeldByAnother(p.live.Specs, followed) {
			followed.Name += fmt.Sprint("_", field.ID)
		}
		return followed.Name
	}
	return field.Name
}

// bindPartitionTerms gives a field that stays, or returns, the id that it had.
func (p *planner) bindPartitionTerms(current []tabledef.PartitionField) []tabledef.PartitionField {
	known := current
	if p.Target.FormatVersion > 1 {
		for _, spec := range p.live.Specs {
			for _, field := range spec.Fields {
				field.Name = ""
				known = append(known, field)
			}
		}
	}
	var fields []tabledef.PartitionField
	for _, term := range p.want.PartitionBy {
		source := p.bindTerm(argumentPartitionBy, term.Term)
		if source == nil {
			continue
		}
		field := tabledef.PartitionField{SourceID: source.Field().ID, Transform: term.Transform}
		if i := slices.IndexFunc(known, func(f tabledef.PartitionField) bool { return sameValues(f, field) }); i >= 0 {
			field = known[i]
		} else {
			p.Target.LastPartitionID++
			field.ID = p.Target.LastPartitionID
		}
		if field.Name = cmp.Or(term.Name, field.Name); field.Name == "" {
			field.Name = tabledef.Term{Transform: term.Transform, Source: source.Path()}.DefaultNames()[0]
			if p.Target.FormatVersion > 1 && nameHeldByAnother(p.live.Specs, field) {
				field.Name += fmt.Sprint("_", field.ID)
			}
		}
		fields = append(fields, field)
	}
	return fields
}

// nameHeldByAnother reports whether another partition field has this one's name in the newest spec that it is in.
// Engines put the fields of all specs in one struct, where the two would collide.
func nameHeldByAnother(specs []tabledef.Spec, field tabledef.PartitionField) bool {
	seen := map[int]bool{field.ID: true}
	for _, spec := range slices.SortedFunc(slices.Values(specs), func(a, b tabledef.Spec) int { return cmp.Compare(b.ID, a.ID) }) {
		for _, other := range spec.Fields {
			if !seen[other.ID] && other.Name == field.Name {
				return true
			}
			seen[other.ID] = true
		}
	}
	return false
}

// keepSlots lays fields out for format 1, where a field's id is its position: one that is removed
// stays as a void slot, and new ones go last.
func (p *planner) keepSlots(current, fields []tabledef.PartitionField) []tabledef.PartitionField {
	slots := slices.Clone(current)
	added := slices.Clone(fields)
	for i, slot := range slots {
		if j := slices.IndexFunc(added, func(f tabledef.PartitionField) bool { return f.ID == slot.ID }); j >= 0 {
			slots[i] = added[j]
			added = slices.Delete(added, j, j+1)
			continue
		}
		slots[i].Transform = tabledef.Void
		if tabledef.FindID(p.Target.Columns, slot.SourceID) == nil {
			slots[i].SourceID = p.anyPrimitiveID()
		}
		for p.staleVoid(slots[i], fields) && tabledef.FindID(p.Target.Columns, slots[i].SourceID) != nil ||
			!isVoid(slot) && columnNamed(p.Target.Columns, slots[i].Name) != nil {
			slots[i].Name += fmt.Sprint("_", slot.ID)
		}
	}
	for _, field := range added {
		if len(slots) > 0 {
			field.ID = slots[len(slots)-1].ID + 1
		}
		slots = append(slots, field)
		p.Target.LastPartitionID = max(p.Target.LastPartitionID, field.ID)
	}
	return slots
}

// staleVoid reports whether a void slot has lost its column, or holds a name that something else needs.
func (p *planner) staleVoid(slot tabledef.PartitionField, fields []tabledef.PartitionField) bool {
	if !isVoid(slot) {
		return false
	}
	namesake := columnNamed(p.Target.Columns, slot.Name)
	return tabledef.FindID(p.Target.Columns, slot.SourceID) == nil || namesake != nil && namesake.ID != slot.SourceID ||
		slices.ContainsFunc(fields, func(f tabledef.PartitionField) bool { return strings.EqualFold(f.Name, slot.Name) })
}

// columnNamed finds the column that a partition field's name would collide with.
// Engines join a nested field's names with dots, and do not quote one that holds a dot itself.
func columnNamed(fields []*tabledef.Field, name string) *tabledef.Field {
	for _, field := range fields {
		if strings.EqualFold(field.Name, name) {
			return field
		}
		if rest, inside := strings.CutPrefix(name, field.Name+"."); inside {
			if found := columnNamed(field.Children, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// anyPrimitiveID is a source for a void slot whose own is dropped; the slot's values are null whichever it is.
func (p *planner) anyPrimitiveID() int {
	for path, field := range tabledef.Walk(p.Target.Columns) {
		if !field.Type.Nested() && !inCollection(tabledef.Find(p.Target.Columns, path)) {
			return field.ID
		}
	}
	return p.Target.Columns[0].ID
}
