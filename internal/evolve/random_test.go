package evolve_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/tabledef"
)

// author edits a configuration at random, as a careful user would, and knows which field is which:
// each declared field is one object for its whole life, and renamed_from and drop_columns entries pile up.
type author struct {
	*rand.Rand
	root   *tabledef.Field
	format int
	// ids has the id of each field that has been applied.
	ids map[*tabledef.Field]int
	// touched fields were edited since the last apply.
	touched map[*tabledef.Field]bool
	drops   []drop
	names   int

	partitions, sorts map[*tabledef.Field]tabledef.Transform
}

type drop struct {
	parent *tabledef.Field
	name   string
}

var promotions = map[tabledef.Type]tabledef.Type{"int": "long", "float": "double", "decimal(5, 2)": "decimal(9, 2)"}

func (a *author) name() string {
	a.names++
	return fmt.Sprintf([]string{"c%d", "C %d", "c.%d", "列%d"}[a.IntN(4)], a.names)
}

func (a *author) field(name string, depth int) *tabledef.Field {
	field := &tabledef.Field{Name: name, Required: a.IntN(3) == 0}
	a.touched[field] = true
	switch kind := a.IntN(7); {
	case depth > 0 && kind < 2:
		field.Type = tabledef.Struct
		for range 1 + a.IntN(3) {
			field.Children = append(field.Children, a.field(a.name(), depth-1))
		}
	case depth > 0 && kind == 2:
		field.Type, field.Children = tabledef.List, []*tabledef.Field{a.field("element", depth-1)}
	case depth > 0 && kind == 3:
		field.Type, field.Children = tabledef.Map, []*tabledef.Field{{Name: "key", Type: tabledef.String, Required: true}, a.field("value", depth-1)}
	default:
		field.Type = []tabledef.Type{"int", "float", "decimal(5, 2)", "string", "timestamp"}[a.IntN(5)]
	}
	return field
}

func (a *author) edit() {
	structs := []*tabledef.Field{a.root}
	for _, field := range tabledef.Walk(a.root.Children) {
		if field.Type == tabledef.Struct && a.ids[field] != 0 {
			structs = append(structs, field)
		}
	}
	parent := structs[a.IntN(len(structs))]
	i, j := a.IntN(len(parent.Children)), a.IntN(len(parent.Children))
	field, other := parent.Children[i], parent.Children[j]
	fresh := !a.touched[field]
	add := func(name string) {
		added := a.field(name, 3)
		if added.Required = false; a.format == 3 && added.Type == tabledef.Int {
			added.Required, added.InitialDefault = true, "7"
		}
		parent.Children = slices.Insert(parent.Children, a.IntN(len(parent.Children)+1), added)
	}
	switch a.IntN(11) {
	case 0:
		add(a.name())
	case 1, 2:
		if fresh && !slices.Contains(a.drops, drop{parent, field.Name}) {
			former := field.Name
			field.Name, field.RenamedFrom, a.touched[field] = a.name(), []string{former}, true
			if a.IntN(2) == 0 {
				add(former)
			}
		}
	case 3:
		if fresh && len(parent.Children) > 1 && !slices.Contains(a.drops, drop{parent, field.Name}) {
			parent.Children, a.drops = slices.Delete(parent.Children, i, i+1), append(a.drops, drop{parent, field.Name})
		}
	case 4:
		// Backfill and swap. A name that another column once had is left out, as the two hints would contradict each other.
		if fresh && !a.touched[other] && i != j && len(field.RenamedFrom)+len(other.RenamedFrom) == 0 && !a.wasFormerName(parent, field.Name) {
			other.Name, other.RenamedFrom, a.touched[other] = field.Name, []string{other.Name}, true
			parent.Children, a.drops = slices.Delete(parent.Children, i, i+1), append(a.drops, drop{parent, field.Name})
		}
	case 5:
		parent.Children[i], parent.Children[j] = other, field
	case 6:
		for field.Type == tabledef.List || field.Type == tabledef.Map {
			field = field.Children[len(field.Children)-1]
		}
		if wider, ok := promotions[field.Type]; ok && a.IntN(2) == 0 {
			field.Type = wider
		} else {
			field.Required = false
		}
	case 7:
		field.Doc = []string{"", "doc", "other"}[a.IntN(3)]
	case 8:
		a.toggle(a.partitions, field)
	case 9:
		a.toggle(a.sorts, field)
	case 10:
		a.format = min(3, a.format+a.IntN(3)/2)
	}
}

func (a *author) wasFormerName(parent *tabledef.Field, name string) bool {
	return slices.ContainsFunc(parent.Children, func(f *tabledef.Field) bool { return slices.Contains(f.RenamedFrom, name) })
}

func (a *author) toggle(terms map[*tabledef.Field]tabledef.Transform, field *tabledef.Field) {
	transform := []tabledef.Transform{"identity", "bucket[4]", "truncate[2]", "day"}[a.IntN(4)]
	if terms[field] != "" {
		delete(terms, field)
	} else if !field.Type.Nested() && transform.Iceberg().CanTransform(field.Iceberg()) {
		terms[field] = transform
	}
}

func (a *author) declaration() evolve.Declaration {
	want := evolve.Declaration{Columns: a.root.Children, FormatVersion: a.format, PartitionBy: []tabledef.PartitionTerm{}, SortBy: []tabledef.SortTerm{}}
	paths := map[*tabledef.Field]tabledef.Path{a.root: {}}
	for path, field := range tabledef.Walk(a.root.Children) {
		paths[field] = path
		if slices.Contains(path, "element") || slices.Contains(path, "value") {
			continue
		}
		if transform := a.partitions[field]; transform != "" {
			want.PartitionBy = append(want.PartitionBy, tabledef.PartitionTerm{Term: tabledef.Term{Transform: transform, Source: path}})
		}
		if transform := a.sorts[field]; transform != "" {
			want.SortBy = append(want.SortBy, tabledef.SortTerm{Term: tabledef.Term{Transform: transform, Source: path}})
		}
	}
	for _, d := range a.drops {
		if parent, ok := paths[d.parent]; ok {
			want.DropColumns = append(want.DropColumns, parent.Child(d.name))
		}
	}
	return want
}

// checkIDs fails if a surviving field changed its id, or a new one took an id that was ever used.
func (a *author) checkIDs(t *testing.T, live *tabledef.Table, highestBefore int) {
	t.Helper()
	for path, field := range tabledef.Walk(a.root.Children) {
		id := tabledef.Find(live.Columns, path).Field().ID
		if before, applied := a.ids[field]; applied {
			require.Equal(t, before, id, "the id of %s", path)
		} else {
			require.Greater(t, id, highestBefore, "the id of %s", path)
		}
		a.ids[field] = id
	}
	clear(a.touched)
}

func requireAsDeclared(t *testing.T, live *tabledef.Table, want evolve.Declaration) {
	t.Helper()
	require.True(t, slices.EqualFunc(want.Columns, live.Columns, (*tabledef.Field).Describes), "columns")
	require.True(t, live.PartitionedBy(want.PartitionBy), "partitioned by %s, not %s", live.PartitionBy(), want.PartitionBy)
	require.True(t, live.SortedBy(want.SortBy), "sorted by %s, not %s", live.SortBy(), want.SortBy)
	require.Equal(t, want.FormatVersion, live.FormatVersion)
}

// requireJavaCanBind holds every spec to what Iceberg's Java library demands when it loads a table.
func requireJavaCanBind(t *testing.T, live *tabledef.Table) {
	t.Helper()
	schema := tabledef.Schema(0, live.Columns, nil)
	for _, spec := range live.Specs {
		for _, field := range spec.Fields {
			require.NotNil(t, tabledef.FindID(live.Columns, field.SourceID), "the source of %s", field.Name)
			if namesake, ok := schema.FindFieldByName(field.Name); ok {
				require.Equal(t, field.SourceID, namesake.ID, "the column named %s", field.Name)
			}
		}
	}
}

func TestRandomEditSequences(t *testing.T) {
	kinds := map[evolve.Kind]int{}
	for seed := range uint64(1000) {
		ok := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a := &author{
				Rand: rand.New(rand.NewPCG(seed, 0)), root: &tabledef.Field{}, ids: map[*tabledef.Field]int{}, touched: map[*tabledef.Field]bool{},
				partitions: map[*tabledef.Field]tabledef.Transform{}, sorts: map[*tabledef.Field]tabledef.Transform{},
			}
			a.format = 1 + a.IntN(3)
			for range 2 + a.IntN(4) {
				a.root.Children = append(a.root.Children, a.field(a.name(), 3))
			}
			tt := createTable(t, a.declaration())
			a.checkIDs(t, tt.live(), 0)
			partitionIDs := map[int]string{}
			for range 5 {
				for range 1 + a.IntN(6) {
					a.edit()
				}
				want, highest := a.declaration(), tt.live().LastColumnID
				for _, step := range tt.apply(want).Steps {
					kinds[step.Kind]++
				}
				requireAsDeclared(t, tt.live(), want)
				a.checkIDs(t, tt.live(), highest)
				requireJavaCanBind(t, tt.live())
				for _, field := range tt.live().Spec().Fields {
					if meaning := fmt.Sprint(field.SourceID, field.Transform); field.Transform != tabledef.Void {
						require.Contains(t, []string{"", meaning}, partitionIDs[field.ID], "partition field id %d is reused", field.ID)
						partitionIDs[field.ID] = meaning
					}
				}
			}
			replayed := createTable(t, a.declaration())
			requireAsDeclared(t, replayed.live(), a.declaration())
			require.Empty(t, replayed.apply(a.declaration()).Steps)
		})
		require.True(t, ok)
	}
	for _, kind := range []evolve.Kind{
		evolve.UpgradeFormat, evolve.DropColumn, evolve.RenameColumn, evolve.AddColumn, evolve.MoveColumn, evolve.ChangeType,
		evolve.MakeOptional, evolve.SetDoc, evolve.SetPartitioning, evolve.RenamePartitionField, evolve.RemoveSpec, evolve.SetSortOrder,
	} {
		require.Greater(t, kinds[kind], 20, "too few steps of kind %d to mean much", kind)
	}
}
