package inspect_test

import (
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
)

func minute(n float64) *time.Time {
	return new(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(time.Minute))))
}

// rolledBack commits 1, 2 and 3 at those minutes, goes back to 2 at minute 4, and commits 4 and 5 at minutes 5 and 6.
// The tag v1 is on 1, and the branch audit on 3.
func rolledBack(t *testing.T, version int) *acctest.Synthetic {
	t.Helper()
	s := orders(t, version)
	s.Commit(table.OpAppend)
	s.Commit(table.OpOverwrite)
	s.Commit(table.OpAppend)
	s.SetCurrent(id(2))
	s.Commit(table.OpAppend)
	s.Commit(table.OpReplace)
	s.Refs["v1"] = table.SnapshotRef{SnapshotID: id(1), SnapshotRefType: table.TagRef}
	s.Refs["audit"] = table.SnapshotRef{SnapshotID: id(3), SnapshotRefType: table.BranchRef}
	return s
}

func expire(s *acctest.Synthetic, commits ...int64) *acctest.Synthetic {
	for _, n := range commits {
		s.Snapshots = slices.DeleteFunc(s.Snapshots, func(snapshot table.Snapshot) bool { return snapshot.SnapshotID == id(n) })
	}
	return s
}

func TestSelect(t *testing.T) {
	meta := rolledBack(t, 2).Metadata()
	for want, selectors := range map[int64][]inspect.Selector{
		1: {{Ref: "v1"}, {AsOf: minute(1)}, {AsOf: minute(1.999)}, {Previous: 3}, {Ref: "audit", Previous: 2}},
		2: {{AsOf: minute(4)}, {AsOf: minute(4.5)}, {Previous: 2}, {ID: new(id(3)), Previous: 1}},
		3: {{ID: new(id(3))}, {Ref: "audit"}, {AsOf: minute(3.5)}},
		5: {{}, {Ref: "main"}, {AsOf: minute(1000)}},
	} {
		for _, selector := range selectors {
			got, err := inspect.Select(meta, selector)
			require.NoError(t, err)
			require.Equal(t, id(want), got.SnapshotID, "%+v", selector)
		}
	}
	require.True(t, inspect.IsAncestor(meta, id(2), id(5)))
	require.False(t, inspect.IsAncestor(meta, id(3), id(5)))
}

func TestSelectorThatMatchesNothing(t *testing.T) {
	meta := expire(rolledBack(t, 2), 2).Metadata()
	for want, selector := range map[string]inspect.Selector{
		"has no snapshot 7": {ID: new(int64(7))},
		`no branch or tag "V1"; it has ["audit" "main" "v1"]`: {Ref: "V1"},
		"starts at 2024-01-01T00:01:00.000Z":                  {AsOf: minute(0.999)},
		"but has expired":                                     {AsOf: minute(4.5)},
		"goes only 1 back":                                    {Previous: 2},
		"at most one":                                         {Ref: "v1", AsOf: minute(9)},
	} {
		_, err := inspect.Select(meta, selector)
		require.ErrorContains(t, err, want)
	}
}

func TestTimeInAHoleOfTheLogIsNotTakenForTheSnapshotBefore(t *testing.T) {
	for _, version := range []int{1, 2} {
		s := orders(t, version)
		for range 3 {
			s.Commit(table.OpAppend)
		}
		expire(s, 2).Log = slices.Delete(s.Log, 1, 2)
		for _, parent := range []*int64{new(id(2)), nil} {
			s.Snapshots[1].ParentSnapshotID = parent
			_, err := inspect.Select(s.Metadata(), inspect.Selector{AsOf: minute(2.5)})
			require.ErrorContains(t, err, "between 2024-01-01T00:01:00.000Z and 2024-01-01T00:03:00.000Z have expired")
			require.Equal(t, id(1), openAt(t, s, inspect.Selector{AsOf: minute(1)}).Snapshot.SnapshotID)
		}
	}
}

func TestEmptyTable(t *testing.T) {
	s := orders(t, 2)
	reader := openAt(t, s, inspect.Selector{Ref: "main"})
	require.Nil(t, reader.Snapshot)
	require.Equal(t, &inspect.Listing[inspect.File]{}, files(t, reader, all, "id"))
	require.Empty(t, s.TakeReads())
	for _, selector := range []inspect.Selector{{Previous: 1}, {AsOf: minute(1)}} {
		_, err := inspect.Select(s.Metadata(), selector)
		require.ErrorContains(t, err, "matches nothing")
	}
}

func TestAncestryEndsOnACycle(t *testing.T) {
	s := rolledBack(t, 2)
	s.Snapshots[0].ParentSnapshotID = new(id(5))
	require.Len(t, slices.Collect(inspect.Ancestors(s.Metadata(), id(5))), 4)
}

func TestHistory(t *testing.T) {
	for _, version := range []int{1, 2} {
		s := rolledBack(t, version)
		check := func(filter inspect.HistoryFilter, want ...int64) {
			t.Helper()
			snapshots, err := inspect.History(s.Metadata(), filter)
			require.NoError(t, err)
			var got []int64
			for _, snapshot := range snapshots {
				got = append(got, snapshot.SnapshotID-id(0))
			}
			require.Equal(t, want, got)
		}
		// Catalogs keep snapshots in any order.
		s.Snapshots[0], s.Snapshots[3] = s.Snapshots[3], s.Snapshots[0]
		check(inspect.HistoryFilter{}, 5, 4, 3, 2, 1)
		check(inspect.HistoryFilter{Ref: "main"}, 5, 4, 2, 1)
		check(inspect.HistoryFilter{Ref: "audit", Operation: table.OpAppend}, 3, 1)
		check(inspect.HistoryFilter{Since: minute(3)}, 5, 4, 3)
		check(inspect.HistoryFilter{SinceID: new(id(5))})
		check(inspect.HistoryFilter{SinceID: new(id(1)), Ref: "audit"}, 3, 2)

		expire(s, 2)
		check(inspect.HistoryFilter{SinceID: new(id(2))}, 5, 4)
		for _, lost := range []int64{1, 3} {
			_, err := inspect.History(s.Metadata(), inspect.HistoryFilter{SinceID: new(id(lost))})
			require.ErrorContains(t, err, "not in the retained history of main")
		}
	}
}
