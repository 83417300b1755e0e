package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

// File is a live data file, delete file or deletion vector.
type File struct {
	Path    string
	Content Content
	// Format is in lower case.
	Format         string
	Records, Bytes int64
	SpecID         int
	Partition      PartitionValues
	// SnapshotID added the file.
	SnapshotID     *int64
	SequenceNumber int64
	// ReferencedDataFile is empty unless all of a delete file's rows are about one data file, and it says so.
	ReferencedDataFile string
	// Stats are keyed by the names that were asked for.
	Stats map[string]ColumnStats
}

// ColumnStats has nil for whatever the writer did not record.
type ColumnStats struct {
	Lower, Upper        *string
	Values, Nulls, NaNs *int64
}

// Files lists live files, highest sequence number first and then by path, with statistics for the named columns.
func (r *Reader) Files(ctx context.Context, query Query, statsFor []string) (*Listing[File], error) {
	columns := make(map[string]*tabledef.Field, len(statsFor))
	var ids []int64
	for _, name := range statsFor {
		column, err := r.statsColumn(name)
		if err != nil {
			return nil, err
		}
		if query.Limit > 0 {
			columns[name], ids = column, append(ids, int64(column.ID))
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	listing, first := &Listing[File]{}, firstEntries{limit: query.Limit}
	if err := listing.list(ctx, r, query, scan{columns: ids, visit: first.offer}); err != nil {
		return nil, err
	}
	listing.Total = listing.Totals.DataFiles + listing.Totals.DeleteFiles
	first.trim()
	for _, e := range first.entries {
		file := r.file(e)
		for name, column := range columns {
			i, _ := slices.BinarySearch(ids, int64(column.ID))
			stats, err := e.stats[i].decode(valueTypeOf(column))
			if err != nil {
				return nil, manifestError(e.manifest, fmt.Errorf("the bounds of %s in %s: %w", name, e.path, err))
			}
			file.Stats[name] = stats
		}
		listing.Rows = append(listing.Rows, file)
	}
	return listing, nil
}

func (r *Reader) file(e *entry) File {
	return File{
		Path: printable(e.path), Content: e.content, Format: strings.ToLower(printable(e.format)), Records: e.records, Bytes: e.bytes,
		SpecID: e.manifest.SpecID, Partition: r.partitionValues(e.manifest.SpecID, e.partition),
		SnapshotID:     cmp.Or(optional(e.snapshotID.n, e.snapshotID.ok), e.manifest.AddedSnapshotID),
		SequenceNumber: e.sequence(), ReferencedDataFile: printable(e.referenced), Stats: map[string]ColumnStats{},
	}
}

func (s rawStats) decode(t valueType) (ColumnStats, error) {
	lower, lowerErr := t.bound(s.lower)
	upper, upperErr := t.bound(s.upper)
	if err := errors.Join(lowerErr, upperErr); err != nil {
		return ColumnStats{}, err
	}
	return ColumnStats{
		Lower: t.text(lower), Upper: t.text(upper),
		Values: optional(s.values.n, s.values.ok), Nulls: optional(s.nulls.n, s.nulls.ok), NaNs: optional(s.nans.n, s.nans.ok),
	}, nil
}

// firstEntries keeps the entries that sort first, in memory that depends on the limit alone.
type firstEntries struct {
	limit   int
	entries []*entry
	// last is the last of a full set: what sorts after it need not be copied.
	last *entry
}

func (f *firstEntries) offer(e *entry) {
	if f.limit == 0 || f.last != nil && compareEntries(e, f.last) >= 0 {
		return
	}
	if f.entries = append(f.entries, e.clone()); len(f.entries)/2 >= f.limit {
		f.trim()
		f.last = f.entries[f.limit-1]
	}
}

func (f *firstEntries) trim() {
	slices.SortFunc(f.entries, compareEntries)
	f.entries = f.entries[:min(len(f.entries), f.limit)]
}

func compareEntries(a, b *entry) int {
	if order := cmp.Compare(b.sequence(), a.sequence()); order != 0 {
		return order
	}
	// Deletion vectors can share a file.
	return cmp.Or(bytes.Compare(a.path, b.path), bytes.Compare(a.referenced, b.referenced))
}

func (e *entry) clone() *entry {
	c := *e
	c.path, c.format, c.referenced = bytes.Clone(e.path), bytes.Clone(e.format), bytes.Clone(e.referenced)
	c.partition, c.stats = bytes.Clone(e.partition), slices.Clone(e.stats)
	for i, s := range c.stats {
		c.stats[i].lower, c.stats[i].upper = bytes.Clone(s.lower), bytes.Clone(s.upper)
	}
	return &c
}
