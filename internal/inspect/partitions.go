package inspect

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
)

// Totals counts live files.
type Totals struct {
	// Records and Bytes are those of the data files, before any delete is applied.
	DataFiles, Records, Bytes int64
	// PositionDeletes and EqualityDeletes are the records in delete files.
	DeleteFiles, PositionDeletes, EqualityDeletes int64
}

func (t *Totals) add(e *entry) {
	switch e.content {
	case Data:
		t.DataFiles, t.Records, t.Bytes = t.DataFiles+1, t.Records+e.records, t.Bytes+e.bytes
	case PositionDeletes:
		t.DeleteFiles, t.PositionDeletes = t.DeleteFiles+1, t.PositionDeletes+e.records
	case EqualityDeletes:
		t.DeleteFiles, t.EqualityDeletes = t.DeleteFiles+1, t.EqualityDeletes+e.records
	}
}

// Query narrows a listing of files or partitions.
type Query struct {
	Partition PartitionValues
	// Limit caps the rows, and nothing else.
	Limit int
}

// Listing is the answer to a Query.
type Listing[Row any] struct {
	Rows []Row
	// Total and Totals cover all that the filter matches, whatever the limit.
	Total  int64
	Totals Totals
	// UncoveredSpecs have live files that the filter left out only because the spec lacks one of its fields.
	UncoveredSpecs []int
}

// list runs a scan under the query's filter, and fills in all of the listing but its rows.
func (l *Listing[Row]) list(ctx context.Context, r *Reader, query Query, s scan) (err error) {
	if s.filter, err = r.newPartitionFilter(query.Partition); err != nil {
		return err
	}
	manifests, err := r.Manifests(ctx)
	if err != nil {
		return err
	}
	l.UncoveredSpecs = s.filter.uncoveredSpecs(manifests)
	visit := s.visit
	s.visit = func(e *entry) {
		l.Totals.add(e)
		visit(e)
	}
	return r.scan(ctx, manifests, s)
}

// Partition is the live files that have the same values under the same spec.
type Partition struct {
	SpecID int
	Values PartitionValues
	Totals
}

// Partitions lists partitions by spec, and within a spec in the order of their values, nulls first.
func (r *Reader) Partitions(ctx context.Context, query Query) (*Listing[Partition], error) {
	bySpec := map[int]map[string]*Totals{}
	for id := range r.specs {
		bySpec[id] = map[string]*Totals{}
	}
	listing := &Listing[Partition]{}
	err := listing.list(ctx, r, query, scan{visit: func(e *entry) {
		partitions := bySpec[e.manifest.SpecID]
		totals := partitions[string(e.partition)]
		if totals == nil {
			totals = &Totals{}
			partitions[string(e.partition)] = totals
			listing.Total++
		}
		totals.add(e)
	}})
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(bySpec)) {
		tuples := make([]tuple, 0, len(bySpec[id]))
		for key := range bySpec[id] {
			tuples = append(tuples, tuple(key))
		}
		slices.SortFunc(tuples, compareTuples)
		for _, t := range tuples[:min(len(tuples), query.Limit-len(listing.Rows))] {
			listing.Rows = append(listing.Rows, Partition{SpecID: id, Values: r.partitionValues(id, t), Totals: *bySpec[id][string(t)]})
		}
	}
	return listing, nil
}

func compareTuples(a, b tuple) (order int) {
	for order == 0 && len(a) > 0 {
		x, restA := a.next()
		y, restB := b.next()
		// The stored length tells null from empty.
		order, a, b = cmp.Or(bytes.Compare(x, y), cmp.Compare(a[0], b[0])), restA, restB
	}
	return order
}
