package inspect

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"
)

// checkAge gives times, not an age, so that a finding is the same from one plan to the next.
func (f *findings) checkAge(ancestry []*table.Snapshot, maxAge time.Duration, now time.Time) {
	const path = "max_snapshot_age"
	limit := strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(maxAge.String())
	expected := "a write within " + limit
	if len(ancestry) == 0 {
		f.add(Stale, path, expected, "", "The table has never been written to.")
		return
	}
	// If only compactions are retained, the last write came before the oldest of them.
	i := slices.IndexFunc(ancestry, func(s *table.Snapshot) bool { return Operation(s) != table.OpReplace })
	if i < 0 {
		i = len(ancestry) - 1
	}
	last := ancestry[i]
	at, old := FormatMillis(last.TimestampMs), now.Sub(time.UnixMilli(last.TimestampMs)) > maxAge
	switch operation := Operation(last); {
	case old:
		f.add(Stale, path, expected, at, "Nothing has been written since %s, which is more than %s ago.", at, limit)
	case operation == table.OpReplace:
		f.add(Indeterminate, path, expected, "", "Only compactions are retained, so the time of the last write is not known. It was before %s.", at)
	case operation == "":
		f.add(Indeterminate, path, expected, at, "Snapshot %d does not say whether it wrote data or compacted it.", last.SnapshotID)
	}
}

func (f *findings) checkSince(meta table.Metadata, ancestry []*table.Snapshot, id int64) {
	const path = "since_snapshot_id"
	expected, head := strconv.FormatInt(id, 10), ""
	if len(ancestry) > 0 {
		head = strconv.FormatInt(ancestry[0].SnapshotID, 10)
	}
	since := meta.SnapshotByID(id)
	after, found := following(ancestry, id)
	switch {
	case since == nil:
		f.add(Expired, path, expected, head, "Snapshot %d has expired, or was never in this table.", id)
	case !found && mayPrecede(since, ancestry):
		f.add(Indeterminate, path, expected, head, "Snapshots after %d have expired, so what happened since is not known.", id)
	case !found:
		f.add(RolledBack, path, expected, head, "Snapshot %d is not in the history: it was rolled back, or is on another branch.", id)
	}

	rewrites := slices.DeleteFunc(slices.Clone(after), func(s *table.Snapshot) bool {
		return Operation(s) != table.OpOverwrite && Operation(s) != table.OpDelete
	})
	if n := len(rewrites); n > 0 {
		first := rewrites[n-1]
		f.add(Rewritten, path, expected, strconv.FormatInt(first.SnapshotID, 10), "Rows were overwritten or deleted since snapshot %d, first by snapshot %d (%s) at %s. Such commits: %d.",
			id, first.SnapshotID, Operation(first), FormatMillis(first.TimestampMs), n)
	} else if i := slices.IndexFunc(after, func(s *table.Snapshot) bool { return Operation(s) != table.OpAppend && Operation(s) != table.OpReplace }); i >= 0 {
		f.add(Indeterminate, path, expected, head, "Snapshot %d does not say whether it changed existing rows.", after[i].SnapshotID)
	}
}

// mayPrecede reports whether a snapshot could lie in the part of an ancestry that has expired.
func mayPrecede(snapshot *table.Snapshot, ancestry []*table.Snapshot) bool {
	if len(ancestry) == 0 {
		return false
	}
	oldest := ancestry[len(ancestry)-1]
	// Some writers clear the parent of a snapshot when they expire it, so a missing one proves nothing.
	return compareAge(snapshot, oldest) <= 0
}
