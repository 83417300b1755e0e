package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go/table"
)

// HistoryFilter narrows a table's snapshots. Its zero value keeps all that are retained, on any branch.
type HistoryFilter struct {
	// Ref keeps the ancestry of a branch or tag.
	Ref       string
	Operation table.Operation
	// Since keeps what was committed at that time or later.
	Since *time.Time
	// SinceID keeps what follows that snapshot on Ref, or on main.
	SinceID *int64
}

// History lists the snapshots that match, newest first.
func History(meta table.Metadata, filter HistoryFilter) ([]*table.Snapshot, error) {
	snapshots, err := filter.lineage(meta)
	return slices.DeleteFunc(snapshots, func(s *table.Snapshot) bool {
		return filter.Operation != "" && Operation(s) != filter.Operation ||
			filter.Since != nil && time.UnixMilli(s.TimestampMs).Before(*filter.Since)
	}), err
}

func (f HistoryFilter) lineage(meta table.Metadata) ([]*table.Snapshot, error) {
	if f.Ref == "" && f.SinceID == nil {
		return newestFirst(meta.Snapshots()), nil
	}
	head, err := Select(meta, Selector{Ref: f.Ref})
	if err != nil {
		return nil, err
	}
	if f.SinceID == nil {
		return ancestry(meta, head), nil
	}
	after, found := following(ancestry(meta, head), *f.SinceID)
	if !found {
		return nil, fmt.Errorf("snapshot %d is not in the retained history of %s, so what followed it cannot be listed: "+
			"it was rolled back, has expired, or is on another branch", *f.SinceID, cmp.Or(f.Ref, table.MainBranch))
	}
	return after, nil
}

func ancestry(meta table.Metadata, head *table.Snapshot) []*table.Snapshot {
	if head == nil {
		return nil
	}
	return slices.Collect(Ancestors(meta, head.SnapshotID))
}

// following cuts an ancestry at the snapshot id, which may have expired as long as its child has not.
func following(ancestry []*table.Snapshot, id int64) (after []*table.Snapshot, found bool) {
	for i, snapshot := range ancestry {
		if snapshot.SnapshotID == id {
			return ancestry[:i], true
		}
		if parent := snapshot.ParentSnapshotID; parent != nil && *parent == id {
			return ancestry[:i+1], true
		}
	}
	return nil, false
}

func newestFirst(snapshots []table.Snapshot) []*table.Snapshot {
	sorted := make([]*table.Snapshot, 0, len(snapshots))
	for i := range slices.Backward(snapshots) {
		sorted = append(sorted, &snapshots[i])
	}
	slices.SortStableFunc(sorted, func(a, b *table.Snapshot) int { return compareAge(b, a) })
	return sorted
}

// compareAge puts the older snapshot first. Writers' clocks differ, so time decides only in format 1, which has no sequence numbers.
func compareAge(a, b *table.Snapshot) int {
	return cmp.Or(cmp.Compare(a.SequenceNumber, b.SequenceNumber), cmp.Compare(a.TimestampMs, b.TimestampMs))
}

// Operation is empty for a snapshot without a summary, which format 1 allows.
func Operation(snapshot *table.Snapshot) table.Operation {
	if snapshot.Summary == nil {
		return ""
	}
	return snapshot.Summary.Operation
}

// Counter reads a number from a snapshot's summary, or gives nil if the commit did not report it.
func Counter(snapshot *table.Snapshot, key string) *int64 {
	if snapshot.Summary == nil {
		return nil
	}
	n, err := strconv.ParseInt(snapshot.Summary.Properties[key], 10, 64)
	if err != nil {
		return nil
	}
	return &n
}
