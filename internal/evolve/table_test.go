package evolve_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/tabledef"
)

// testTable is a table in memory, whose commits iceberg-go carries out from their JSON, as a catalog would.
type testTable struct {
	t        testing.TB
	metadata table.Metadata
	owned    evolve.Owned
}

func createTable(t testing.TB, want evolve.Declaration) *testTable {
	t.Helper()
	m := evolve.Create(want)
	require.Empty(t, m.Errors())
	order, err := m.Target.Order().Iceberg()
	require.NoError(t, err)
	metadata, err := table.NewMetadata(tabledef.Schema(0, m.Target.Columns, m.Target.IdentifierIDs), m.Target.Spec().Iceberg(), order,
		"s3://bucket/t", map[string]string{"format-version": strconv.Itoa(m.Target.FormatVersion)})
	require.NoError(t, err)
	tt := &testTable{t: t, metadata: metadata}
	tt.update(nil)
	tt.owned = evolve.Owned{Columns: tt.live().Columns}
	return tt
}

func (tt *testTable) live() *tabledef.Table { return tabledef.FromMetadata(tt.metadata) }

func (tt *testTable) plan(want evolve.Declaration) *evolve.Migration {
	return evolve.Plan(tt.live(), tt.owned, want)
}

func (tt *testTable) update(updates []table.Update) {
	tt.t.Helper()
	var decoded table.Updates
	if updates != nil {
		sent, err := json.Marshal(updates)
		require.NoError(tt.t, err)
		require.NoError(tt.t, json.Unmarshal(sent, &decoded))
	}
	updated, err := table.UpdateTableMetadata(tt.metadata, decoded, "")
	require.NoError(tt.t, err)
	stored, err := json.Marshal(updated)
	require.NoError(tt.t, err)
	tt.metadata, err = table.ParseMetadataBytes(stored)
	require.NoError(tt.t, err)
}

func (tt *testTable) commit(m *evolve.Migration) {
	tt.t.Helper()
	require.Empty(tt.t, m.Errors())
	requirements, updates, err := m.Commit(tt.metadata)
	require.NoError(tt.t, err)
	for _, requirement := range requirements {
		require.NoError(tt.t, requirement.Validate(tt.metadata))
	}
	require.Equal(tt.t, len(m.Steps) > 0, len(updates) > 0, "there are updates exactly when there are steps: %s", m.Steps)
	tt.update(updates)
}

// apply migrates, and checks that nothing is left to do, whether or not the new state was saved.
func (tt *testTable) apply(want evolve.Declaration) *evolve.Migration {
	tt.t.Helper()
	m := tt.plan(want)
	tt.commit(m)
	for _, tt.owned = range []evolve.Owned{tt.owned, {Columns: m.Declared, Spared: m.Spared}} {
		again := tt.plan(want)
		require.Empty(tt.t, again.Errors())
		require.Empty(tt.t, tabledef.Strings(again.Steps), "after %s", m.Steps)
		require.True(tt.t, tabledef.Equal(m.Declared, again.Declared))
	}
	return m
}

// outside makes a change as an engine would: it knows all the columns, and leaves no trace in what is owned.
func (tt *testTable) outside(want evolve.Declaration) {
	tt.t.Helper()
	live := tt.live()
	tt.commit(evolve.Plan(live, evolve.Owned{Columns: live.Columns}, want))
}

// declare reads a declaration from clauses separated by semicolons: first the columns as in an inline
// struct, then such as "from new old", "drop a", "partition day(ts)", "initial a 1" or "format 3".
func declare(t testing.TB, text string) evolve.Declaration {
	t.Helper()
	clauses := strings.Split(text, ";")
	root, err := tabledef.ParseType("struct<" + clauses[0] + ">")
	require.NoError(t, err)
	want := evolve.Declaration{Columns: root.Children}
	for _, clause := range clauses[1:] {
		keyword, rest, _ := strings.Cut(strings.TrimSpace(clause), " ")
		words := strings.Fields(rest)
		column := func() *tabledef.Field { return tabledef.Find(want.Columns, strings.Split(words[0], ".")).Field() }
		switch keyword {
		case "from":
			column().RenamedFrom = words[1:]
		case "initial":
			column().InitialDefault = tabledef.Value(words[1])
		case "write":
			column().WriteDefault = tabledef.Value(words[1])
		case "drop":
			want.DropColumns = parseEach(t, rest, tabledef.ParsePath)
		case "keep":
			want.KeepColumns = parseEach(t, rest, tabledef.ParsePath)
		case "unsafe":
			want.AllowUnsafe = parseEach(t, rest, tabledef.ParsePath)
		case "key":
			want.IdentifierFields = parseEach(t, rest, tabledef.ParsePath)
		case "partition":
			want.PartitionBy = parseEach(t, rest, tabledef.ParsePartitionTerm)
		case "sort":
			want.SortBy = parseEach(t, rest, tabledef.ParseSortTerm)
		case "format":
			want.FormatVersion, _ = strconv.Atoi(rest)
		case "strict":
			want.RefuseUndeclared = true
		default:
			t.Fatalf("unknown clause %q", clause)
		}
	}
	return want
}

func parseEach[T any](t testing.TB, text string, parse func(string) (T, error)) []T {
	t.Helper()
	items := []T{}
	for part := range strings.SplitSeq(text, "|") {
		if part != "" {
			item, err := parse(part)
			require.NoError(t, err)
			items = append(items, item)
		}
	}
	return items
}
