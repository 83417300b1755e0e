// Package inspect answers questions about an Iceberg table's snapshots, manifests and files, and checks a table against expectations.
// Its only I/O goes through the Storage that it is handed.
package inspect

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Selector names one snapshot: by at most one of ID, Ref and AsOf, and then Previous parents back. Its zero value is the current snapshot.
type Selector struct {
	ID       *int64
	Ref      string
	AsOf     *time.Time
	Previous int
}

// ParseSnapshotID reads a snapshot id from its decimal form.
func ParseSnapshotID(text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a snapshot id, which is a 64-bit whole number such as \"3051729675574597004\"", text)
	}
	return id, nil
}

// Select finds the snapshot that s names. Only the current snapshot of a table that has none gives nil without an error.
func Select(meta table.Metadata, s Selector) (*table.Snapshot, error) {
	start, err := s.start(meta)
	if err != nil || s.Previous == 0 {
		return start, err
	}
	if start == nil {
		return nil, fmt.Errorf("previous = %d matches nothing: the table has no current snapshot", s.Previous)
	}
	back := 0
	for snapshot := range Ancestors(meta, start.SnapshotID) {
		if back == s.Previous {
			return snapshot, nil
		}
		back++
	}
	return nil, fmt.Errorf("previous = %d matches nothing: the retained history goes only %d back from snapshot %d", s.Previous, back-1, start.SnapshotID)
}

func (s Selector) start(meta table.Metadata) (*table.Snapshot, error) {
	switch {
	case s.ID != nil && s.Ref != "", s.ID != nil && s.AsOf != nil, s.Ref != "" && s.AsOf != nil:
		return nil, errors.New("give at most one of snapshot_id, ref and as_of")
	case s.ID != nil:
		if snapshot := meta.SnapshotByID(*s.ID); snapshot != nil {
			return snapshot, nil
		}
		return nil, fmt.Errorf("the table has no snapshot %d: it has expired, or belongs to another table", *s.ID)
	case s.AsOf != nil:
		return currentAt(meta, *s.AsOf)
	case s.Ref == "" || s.Ref == table.MainBranch:
		return meta.CurrentSnapshot(), nil
	}
	if snapshot := meta.SnapshotByName(s.Ref); snapshot != nil {
		return snapshot, nil
	}
	return nil, fmt.Errorf("the table has no branch or tag %q; it has %q", s.Ref, slices.Sorted(maps.Keys(maps.Collect(meta.Refs()))))
}

// currentAt follows the snapshot log, not commit times, which would pick a snapshot that was rolled back or is on another branch.
func currentAt(meta table.Metadata, at time.Time) (*table.Snapshot, error) {
	log := slices.Collect(meta.SnapshotLogs())
	asOf := at.Format(time.RFC3339Nano)
	if len(log) == 0 {
		return nil, fmt.Errorf("as_of = %q matches nothing: the table's snapshot log is empty", asOf)
	}
	for i, entry := range slices.Backward(log) {
		if entry.TimestampMs > at.UnixMilli() {
			continue
		}
		snapshot := meta.SnapshotByID(entry.SnapshotID)
		if snapshot == nil {
			return nil, fmt.Errorf("snapshot %d was current at %s, but has expired", entry.SnapshotID, asOf)
		}
		if i+1 < len(log) && entry.TimestampMs < at.UnixMilli() && expiredBetween(meta, snapshot, meta.SnapshotByID(log[i+1].SnapshotID)) {
			return nil, fmt.Errorf("which snapshot was current at %s is not known: those between %s and %s have expired",
				asOf, FormatMillis(entry.TimestampMs), FormatMillis(log[i+1].TimestampMs))
		}
		return snapshot, nil
	}
	return nil, fmt.Errorf("as_of = %q is before the table's retained history, which starts at %s", asOf, FormatMillis(log[0].TimestampMs))
}

// expiredBetween finds a hole between two neighbours in the snapshot log. Expiry should cut the log's whole start,
// but some libraries take out only the expired entries, and may clear the parent id that pointed to one.
func expiredBetween(meta table.Metadata, earlier, later *table.Snapshot) bool {
	if later == nil || compareAge(later, earlier) <= 0 || later.SequenceNumber == earlier.SequenceNumber+1 {
		return false
	}
	return later.ParentSnapshotID == nil || meta.SnapshotByID(*later.ParentSnapshotID) == nil
}

// Ancestors yields the snapshot id and then its parents, as far as they are retained.
func Ancestors(meta table.Metadata, id int64) iter.Seq[*table.Snapshot] {
	return func(yield func(*table.Snapshot) bool) {
		seen := map[int64]bool{} // corrupt metadata can hold a cycle
		for next := &id; next != nil && !seen[*next]; {
			seen[*next] = true
			snapshot := meta.SnapshotByID(*next)
			if snapshot == nil || !yield(snapshot) {
				return
			}
			next = snapshot.ParentSnapshotID
		}
	}
}

// IsAncestor reports whether ancestor is head itself or a retained snapshot that head descends from.
func IsAncestor(meta table.Metadata, ancestor, head int64) bool {
	for snapshot := range Ancestors(meta, head) {
		if snapshot.SnapshotID == ancestor {
			return true
		}
	}
	return false
}

// SchemaOf gives the schema that a snapshot was written under, or nil if the table does not say.
func SchemaOf(meta table.Metadata, snapshot *table.Snapshot) *iceberg.Schema {
	schemas := meta.Schemas()
	if snapshot.SchemaID == nil && len(schemas) == 1 {
		return schemas[0]
	}
	for _, schema := range schemas {
		if snapshot.SchemaID != nil && schema.ID == *snapshot.SchemaID {
			return schema
		}
	}
	return nil
}

// FormatMillis prints one of Iceberg's commit times in RFC 3339. The fixed width makes such strings sort by time.
func FormatMillis(ms int64) string {
	return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z")
}
