// Package evolve plans a table's migration: from the table as it is and as it is declared,
// to typed steps, findings and one commit. It does no I/O.
//
// Diffing (match, diff, layout) reports what differs, legal or not; judging (judge) decides what is safe.
package evolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform-provider-lakehouse/internal/tabledef"
)

// DefaultFormatVersion is a new table's format.
const DefaultFormatVersion = 2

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
}

// Owned is what the last apply declared.
type Owned struct {
	// Columns are the declared fields as they were left, with their ids.
	Columns    []*tabledef.Field
	Properties map[string]string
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

	live *tabledef.Table
	want Declaration
}

type planner struct {
	Migration
	owned              Owned
	drop, keep, unsafe pathSet
	declared           map[int]bool
	// incomplete is set if a type is not known yet, so that terms cannot be bound.
	incomplete bool
}

// Plan works out the migration. It changes none of its arguments.
func Plan(live *tabledef.Table, owned Owned, want Declaration) *Migration {
	target := *live
	p := &planner{
		Migration: Migration{Target: &target, Declared: owned.Columns, live: live, want: want},
		owned:     owned, declared: map[int]bool{},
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
	want.FormatVersion = cmp.Or(want.FormatVersion, 3)
	keep := newPathSet(want.KeepColumns)
	return slices.DeleteFunc(Create(want).Errors(), func(f Finding) bool {
		return f.Code == CodeUnknownColumn && keep.covers(f.Path)
	})
}

// Errors are the findings that refuse the migration.
func (m *Migration) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(m.Findings), func(f Finding) bool { return f.Warning })
}

func (p *planner) step(step Step) { p.Steps = append(p.Steps, step) }

func (p *planner) diffProperties() {
	set, remove := PropertyChanges(p.owned.Properties, p.want.Properties)
	for _, key := range slices.Sorted(maps.Keys(set)) {
		p.step(Step{Kind: SetProperty, To: key})
	}
	for _, key := range remove {
		p.step(Step{Kind: RemoveProperty, To: key})
	}
}

// PropertyChanges compares the properties that were declared with those that are.
func PropertyChanges(owned, want map[string]string) (set map[string]string, remove []string) {
	set = map[string]string{}
	for key, value := range want {
		if had, ok := owned[key]; !ok || had != value {
			set[key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(owned)) {
		if _, ok := want[key]; !ok {
			remove = append(remove, key)
		}
	}
	return set, remove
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
