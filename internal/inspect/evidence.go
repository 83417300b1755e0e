package inspect

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/tabledef"
)

// What a table's files say about a migration step that relies on them.

// maxMeasuredFields is how many fields writers keep statistics for unless they are told otherwise.
const maxMeasuredFields = 100

// HasNulls reports whether a live data file on any branch is known to hold nulls in a field, or to lack it.
func (r *Reader) HasNulls(ctx context.Context, field tabledef.Lineage) (bool, error) {
	evidence := r.newNullEvidence(field)
	found := false
	for _, ref := range r.meta.Refs() {
		if ref.SnapshotRefType != table.BranchRef {
			continue
		}
		branch := r.at(r.meta.SnapshotByID(ref.SnapshotID))
		manifests, err := branch.Manifests(ctx)
		if err == nil {
			err = branch.scan(ctx, manifests, scan{columns: evidence.columns, visit: func(e *entry) { found = found || evidence.shownBy(e) }})
		}
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (r *Reader) at(snapshot *table.Snapshot) *Reader {
	moved := *r
	moved.Snapshot = snapshot
	return &moved
}

type nullEvidence struct {
	field *tabledef.Field
	// columns are the field and its siblings, and own is the field's place among them.
	columns []int64
	own     int
	// inOptional is set if the field's nulls are also counted where a parent is null.
	inOptional bool
	// measured is set if a file that has the field would have statistics for it.
	measured bool
	// predating are the snapshots that were written before the field was added.
	predating map[int64]bool
}

func (r *Reader) newNullEvidence(lineage tabledef.Lineage) *nullEvidence {
	n := &nullEvidence{field: lineage.Field(), predating: map[int64]bool{}}
	siblings := r.table.Columns
	for _, parent := range lineage[:len(lineage)-1] {
		siblings, n.inOptional = parent.Children, n.inOptional || !parent.Required || parent.Type != tabledef.Struct
	}
	for _, sibling := range siblings {
		n.columns = append(n.columns, int64(sibling.ID))
	}
	slices.Sort(n.columns)
	n.own = slices.Index(n.columns, int64(n.field.ID))

	n.measured = !n.field.Type.Nested() && r.table.LastColumnID <= maxMeasuredFields
	for key := range r.meta.Properties() {
		n.measured = n.measured && !strings.HasPrefix(key, "write.metadata.metrics.")
	}
	lacking := map[int]bool{}
	for _, schema := range r.meta.Schemas() {
		_, has := schema.FindFieldByID(n.field.ID)
		lacking[schema.ID] = !has
	}
	for _, snapshot := range r.meta.Snapshots() {
		n.predating[snapshot.SnapshotID] = snapshot.SchemaID != nil && lacking[*snapshot.SchemaID]
	}
	return n
}

func (n *nullEvidence) shownBy(e *entry) bool {
	if e.content != Data || e.records == 0 {
		return false
	}
	own := e.stats[n.own]
	if own.nulls.ok && !n.inOptional {
		return own.nulls.n > 0
	}
	if own.nulls.ok {
		// A null parent is a null in every sibling too, so only more nulls than a sibling has are the field's own.
		return slices.ContainsFunc(e.stats, func(sibling rawStats) bool { return sibling.nulls.ok && sibling.nulls.n < own.nulls.n })
	}
	if n.field.InitialDefault != "" {
		return false
	}
	addedBy := e.manifest.AddedSnapshotID
	if e.snapshotID.ok {
		addedBy = &e.snapshotID.n
	}
	return addedBy != nil && n.predating[*addedBy] || n.measured && slices.ContainsFunc(e.stats, func(sibling rawStats) bool { return sibling.nulls.ok })
}

// parallelLists is how many manifest lists are read at a time.
const parallelLists = 16

// UsesSpec reports whether any retained snapshot has a manifest of a partition spec.
func (r *Reader) UsesSpec(ctx context.Context, specID int) (bool, error) {
	var found sync.Once
	used := false
	searching, stop := context.WithCancel(ctx)
	defer stop()
	group, groupCtx := errgroup.WithContext(searching)
	group.SetLimit(parallelLists)
	for _, snapshot := range r.meta.Snapshots() {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			manifests, err := r.at(&snapshot).Manifests(groupCtx)
			if slices.ContainsFunc(manifests, func(m *Manifest) bool { return m.SpecID == specID }) {
				found.Do(func() { used = true; stop() })
			}
			return err
		})
	}
	if err := group.Wait(); err != nil && !used {
		return false, err
	}
	return used, ctx.Err()
}
