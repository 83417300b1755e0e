// Package evolve plans a table's migration: from the table as it is and as it is declared,
// to typed steps, findings and one commit. It does no I/O.
//
// Diffing (match, diff, layout) reports what differs, legal or not; judging (judge) decides what is safe.
package evolve

import (
	"cmp"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform-provider-lakehouse/internal/tabledef"
)

// The format of a new table, and the newest that there is.
const (
	DefaultFormatVersion = 2
	MaxFormatVersion     = 3
)

// Declaration is the table that the user wants. A nil list or a zero format leaves that part as it is.
type Declaration struct {
	Columns          []*tabledef.Field
	IdentifierFields []tabledef.Path
	PartitionBy      []tabledef.PartitionTerm
	SortBy           []tabledef.SortTerm
	FormatVersion    int
	Properties       map[string]string

	DropColumns, KeepColumns, AllowUnsafe []tabledef.Path
	RefuseUndeclared                      bool
	// LayoutPending is set if the identifier fields, partitioning or sort order are known only at apply.
	LayoutPending bool
}

// Owned is what the last apply declared.
type Owned struct {
	// Columns are the declared fields as they were left, with their ids.
	Columns    []*tabledef.Field
	Properties map[string]string
	// Spared are the ids of columns whose name is in drop_columns for the sake of the column that they replaced.
	Spared []int
	// Unborn marks a table that is only being created, and so has no rows for a step to endanger.
	Unborn bool
}

// Migration is a plan. If it has errors, only its findings count.
type Migration struct {
	Steps    []Step
	Findings []Finding
	// Checks must hold of the table's data before the steps are committed.
	Checks []Check
	// Target is the definition after the steps, and Declared the part of its columns that is declared.
	Target   *tabledef.Table
	Declared []*tabledef.Field
	// Spared is the next Owned.Spared.
	Spared []int

	live       *tabledef.Table
	properties PropertyChange
}

type planner struct {
	Migration
	owned              Owned
	want               Declaration
	drop, keep, unsafe pathSet
	declared           map[int]bool
	// incomplete is set if a type or a term is not known yet, so that terms cannot be bound.
	incomplete bool
}

// Plan works out the migration. It changes none of its arguments.
func Plan(live *tabledef.Table, owned Owned, want Declaration) *Migration {
	target := *live
	p := &planner{
		Migration: Migration{Target: &target, Declared: owned.Columns, Spared: owned.Spared, live: live},
		owned:     owned, want: want, declared: map[int]bool{}, incomplete: want.LayoutPending,
		drop: newPathSet(want.DropColumns), keep: newPathSet(want.KeepColumns), unsafe: newPathSet(want.AllowUnsafe),
	}
	if version := cmp.Or(want.FormatVersion, live.FormatVersion); version != live.FormatVersion {
		target.FormatVersion = version
		p.step(Step{Kind: UpgradeFormat, Number: version})
	}
	if want.Columns != nil {
		p.judgeDeclaration()
		target.Columns = p.diffSiblings(scope{}, live.Columns, owned.Columns, want.Columns)
		p.Declared = restrict(target.Columns, p.declared)
		p.spareSwapped()
		if !p.incomplete {
			p.diffLayout()
		}
		p.updateNameMapping()
	}
	p.diffProperties()
	p.judge()
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return cmp.Compare(a.Kind, b.Kind) })
	return &p.Migration
}

// Create plans a new table: Target is its definition.
func Create(want Declaration) *Migration {
	return Plan(&tabledef.Table{
		FormatVersion: cmp.Or(want.FormatVersion, DefaultFormatVersion), LastPartitionID: iceberg.PartitionDataIDStart - 1,
	}, Owned{Unborn: true}, want)
}

// Validate returns the errors that a declaration has whatever the table is like.
func Validate(want Declaration) []Finding {
	want.FormatVersion = cmp.Or(want.FormatVersion, MaxFormatVersion)
	keep := newPathSet(want.KeepColumns)
	return slices.DeleteFunc(Create(want).Errors(), func(f Finding) bool {
		return f.Code == CodeNestedDefault || f.Code == CodeUnknownColumn && keep.covers(f.Path)
	})
}

// Errors are the findings that refuse the migration.
func (m *Migration) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(m.Findings), func(f Finding) bool { return f.Warning })
}

// KeepsFieldsOf reports whether a later plan of the same declaration gives each existing column the id that this one does.
func (m *Migration) KeepsFieldsOf(later *Migration) bool {
	var same func(a, b []*tabledef.Field) bool
	same = func(a, b []*tabledef.Field) bool {
		return slices.EqualFunc(a, b, func(a, b *tabledef.Field) bool {
			return a.ID > m.live.LastColumnID || a.ID == b.ID && same(a.Children, b.Children)
		})
	}
	return same(m.Declared, later.Declared)
}

func (p *planner) step(step Step) { p.Steps = append(p.Steps, step) }

// spareSwapped notes the columns that a swap has put in place, so that its leftover drop_columns entry cannot drop them too.
func (p *planner) spareSwapped() {
	p.Spared = nil
	for _, path := range p.want.DropColumns {
		column, field := tabledef.Find(p.want.Columns, path), tabledef.Find(p.Target.Columns, path)
		if column == nil || field == nil {
			continue
		}
		pending := slices.ContainsFunc(column.Field().RenamedFrom, func(source string) bool {
			return tabledef.Find(p.want.Columns, path[:len(path)-1].Child(source)) != nil
		})
		if id := field.Field().ID; !pending || slices.Contains(p.owned.Spared, id) {
			p.Spared = append(p.Spared, id)
		}
	}
}

// pathSet ignores case, as siblings cannot differ by it alone.
type pathSet map[string]bool

func newPathSet(paths []tabledef.Path) pathSet {
	set := pathSet{}
	for _, path := range paths {
		set[path.Fold()] = true
	}
	return set
}

func (s pathSet) has(paths ...tabledef.Path) bool {
	return len(s) > 0 && slices.ContainsFunc(paths, func(path tabledef.Path) bool { return s[path.Fold()] })
}

// covers reports whether the set has the path or an ancestor of it.
func (s pathSet) covers(path tabledef.Path) bool {
	return len(path) > 0 && (s.has(path) || s.covers(path[:len(path)-1]))
}
