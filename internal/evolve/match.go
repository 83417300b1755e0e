package evolve

import (
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

// scope is the parent of a set of siblings.
type scope struct {
	// path is its declared path, and formerPath the one that the last apply declared.
	path, formerPath tabledef.Path
	// parent is its kind, and empty at the top level.
	parent   tabledef.Type
	inMapKey bool
}

func (s scope) named(set pathSet, name string) bool {
	return len(set) > 0 && set.has(s.path.Child(name), s.formerPath.Child(name))
}

// slot is an existing sibling, or a declared one that was dropped outside.
type slot struct {
	// live is nil if it was dropped outside, and owned if it was never declared.
	live, owned *tabledef.Field
	position    int
	// heir is the declared column that keeps this field's id.
	heir *tabledef.Field
	// swapped marks a column that gives its name up to another in a backfill and swap.
	swapped bool
}

// name is what the configuration last called the field, whatever engines have renamed it to since.
func (s *slot) name() string {
	if s.owned != nil {
		return s.owned.Name
	}
	return s.live.Name
}

func (s *slot) free() bool { return s != nil && s.heir == nil && !s.swapped }

// matching pairs one level's declared columns with the table's fields.
type matching struct {
	*planner
	at    scope
	slots []*slot
	// byOwnedName has the declared slots, and byLiveName those that exist.
	byOwnedName, byLiveName map[string]*slot
	wanted                  map[string]*tabledef.Field
	sources                 map[*tabledef.Field]*slot
}

// match resolves renames, then names as last declared, then names as the table has them.
func (p *planner) match(at scope, live, owned, want []*tabledef.Field) *matching {
	m := &matching{
		planner: p, at: at, slots: make([]*slot, len(live)),
		byOwnedName: make(map[string]*slot, len(owned)), byLiveName: make(map[string]*slot, len(live)),
		wanted: make(map[string]*tabledef.Field, len(want)), sources: make(map[*tabledef.Field]*slot, len(want)),
	}
	byID := make(map[int]*slot, len(owned))
	for _, field := range owned {
		s := &slot{owned: field}
		byID[field.ID], m.byOwnedName[field.Name] = s, s
	}
	for i, field := range live {
		s := byID[field.ID]
		if s == nil {
			s = &slot{}
		}
		s.live, s.position = field, i
		m.slots[i], m.byLiveName[field.Name] = s, s
	}
	for _, column := range want {
		m.wanted[column.Name] = column
	}

	for _, column := range want {
		// A rename frees a name, which may let the next one in a chain go ahead.
		for column != nil {
			column = m.rename(column)
		}
	}
	for _, column := range want {
		if s := m.byOwnedName[column.Name]; m.sources[column] == nil && s.free() && s.live != nil {
			m.pair(column, s)
		}
	}
	for _, column := range want {
		if s := m.byLiveName[column.Name]; m.sources[column] == nil && s.free() && !m.dropped(s) {
			m.pair(column, s)
		} else if m.sources[column] == nil && s != nil && s.heir != nil && s.heir.Name == s.name() && m.byOwnedName[column.Name] == nil {
			m.refuse(CodeRenameAmbiguous, at.path.Child(column.Name),
				"%s was renamed to this outside Terraform, and now both names are declared. If this one holds its data and %[1]s is new, write:%s"+
					"Otherwise leave this one out for one apply, which renames the column back.", s.name(), hcl(columnHCL(column.Name, column, renamedFromHCL(s.name()))))
		}
	}
	return m
}

func (m *matching) pair(column *tabledef.Field, s *slot) { m.sources[column], s.heir = s, column }

func (m *matching) dropped(s *slot) bool { return s.swapped || s.heir == nil && m.mayDrop(s) }

// mayDrop is true only of a field that was declared and that the entry is meant for, so that a stale one never drops a later namesake.
func (m *matching) mayDrop(s *slot) bool {
	return s.owned != nil && m.at.named(m.drop, s.name()) && !slices.Contains(m.owned.Spared, s.owned.ID)
}

func (m *matching) undeclared(name string) *slot {
	if s := m.byLiveName[name]; s != nil && s.owned == nil {
		return s
	}
	return nil
}

// rename applies a column's renamed_from if it can, and returns the column whose name that frees.
func (m *matching) rename(column *tabledef.Field) *tabledef.Field {
	if len(column.RenamedFrom) == 0 || m.sources[column] != nil || m.undeclared(column.Name) != nil {
		return nil
	}
	// A declared name stays taken even if its field was dropped outside: its former name may be another column's by now.
	holder := m.byOwnedName[column.Name]
	swap := holder.free()
	if swap && !m.mayDrop(holder) {
		return nil
	}
	var found []*slot
	for _, name := range column.RenamedFrom {
		s := m.byOwnedName[name]
		if s == nil && !swap {
			s = m.undeclared(name)
		}
		// A swap's source must leave the configuration, or the swap would be done again at every apply.
		if s != nil && s.live != nil && name != column.Name && (!swap || m.wanted[name] == nil) && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return nil
	}
	source := found[0]
	if !m.unambiguous(column, found) && source.heir != nil {
		return nil
	}
	if m.pair(column, source); swap {
		holder.swapped = true
	}
	return m.wanted[source.name()]
}

func (m *matching) unambiguous(column *tabledef.Field, found []*slot) bool {
	path, source := m.at.path.Child(column.Name), found[0]
	switch {
	case len(found) > 1:
		names := make([]string, len(found))
		for i, s := range found {
			names[i] = s.name()
		}
		m.refuse(CodeRenameAmbiguous, path, "The table has more than one of its former names: %s. Keep the one whose data it should hold:%s",
			strings.Join(names, ", "), hcl(renamedFromHCL(source.name())))
	case source.heir != nil:
		m.refuse(CodeRenameAmbiguous, path, "Both it and %s are renamed from %s, whose data can go to only one. Remove this from the other:%s",
			source.heir.Name, source.name(), hcl(renamedFromHCL(source.name())))
	case m.mayDrop(source) || m.at.named(m.keep, source.name()):
		m.refuse(CodeConflictingIntent, path, "It is renamed from %s, which is also in drop_columns or keep_columns. To rename, take it out of that list; otherwise remove:%s",
			source.name(), hcl(renamedFromHCL(source.name())))
	default:
		return true
	}
	return false
}

// unmoved marks a longest run of columns that are already in order; the others need a move.
func (m *matching) unmoved(want []*tabledef.Field) map[*slot]bool {
	type link struct {
		slot     *slot
		previous *link
	}
	var tails []*link
	for _, column := range want {
		s := m.sources[column]
		if s == nil {
			continue
		}
		length, _ := slices.BinarySearchFunc(tails, s.position, func(l *link, position int) int { return l.slot.position - position })
		l := &link{slot: s}
		if length > 0 {
			l.previous = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, nil)
		}
		tails[length] = l
	}
	stays := make(map[*slot]bool, len(tails))
	if len(tails) > 0 {
		for l := tails[len(tails)-1]; l != nil; l = l.previous {
			stays[l.slot] = true
		}
	}
	return stays
}
