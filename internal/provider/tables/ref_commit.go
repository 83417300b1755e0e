package tables

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/session"
)

// ref is a snapshot reference in comparable form. Zero is a retention setting that is not set.
type ref struct {
	kind                      table.RefType
	snapshotID                int64
	maxRefAge, maxSnapshotAge time.Duration
	minSnapshots              int
}

func findRef(live *catalog.Table, name string) (found ref, ok bool) {
	for candidate, stored := range live.Metadata.Refs() {
		if candidate != name {
			continue
		}
		found = ref{kind: stored.SnapshotRefType, snapshotID: stored.SnapshotID, maxRefAge: fromMillis(stored.MaxRefAgeMs), maxSnapshotAge: fromMillis(stored.MaxSnapshotAgeMs)}
		if stored.MinSnapshotsToKeep != nil {
			found.minSnapshots = *stored.MinSnapshotsToKeep
		}
		return found, true
	}
	return found, false
}

// fromMillis takes an age too long for a Duration, such as Java's Long.MAX_VALUE, for no limit.
func fromMillis(ms *int64) time.Duration {
	if ms == nil || time.Duration(*ms) > (1<<63-1)/time.Millisecond {
		return 0
	}
	return time.Duration(*ms) * time.Millisecond
}

// set moves a ref from a head, which is nil if it must not exist yet.
func (r ref) set(name string, head *int64) catalog.Commit {
	return catalog.Commit{
		Requirements: []table.Requirement{table.AssertRefSnapshotID(name, head)},
		Updates:      []table.Update{table.NewSetSnapshotRefUpdate(name, r.snapshotID, r.kind, r.maxRefAge.Milliseconds(), r.maxSnapshotAge.Milliseconds(), r.minSnapshots)},
	}
}

// wanted reads a model that has been validated.
func (m *refModel) wanted() ref {
	r := ref{kind: table.RefType(m.Type.ValueString()), minSnapshots: int(m.MinSnapshots.ValueInt64())}
	r.snapshotID, _ = inspect.ParseSnapshotID(m.SnapshotID.ValueString())
	r.maxRefAge, _ = session.ParseDuration(m.MaxRefAge.ValueString())
	r.maxSnapshotAge, _ = session.ParseDuration(m.MaxSnapshotAge.ValueString())
	return r
}

// satisfies reports whether a live ref is where the given snapshot asks: a tag on it, a branch on or past it.
func (r ref) satisfies(metadata table.Metadata, snapshotID int64) bool {
	if r.snapshotID == snapshotID || r.kind == table.TagRef {
		return r.snapshotID == snapshotID
	}
	// Expiration cuts a branch's history short, so only reaching back to the start's time without meeting it proves a move.
	start := metadata.SnapshotByID(snapshotID)
	for snapshot := range inspect.Ancestors(metadata, r.snapshotID) {
		if start != nil && snapshot.TimestampMs <= start.TimestampMs {
			return inspect.IsAncestor(metadata, snapshotID, r.snapshotID)
		}
	}
	return true
}

func (m *refModel) refresh(live *catalog.Table) error {
	if _, err := checkRefName(m.Name.ValueString()); err != nil {
		return err
	}
	current, exists := findRef(live, m.Name.ValueString())
	if !exists {
		return fmt.Errorf("the table has no such ref: %w", catalog.ErrNotFound)
	}
	if m.SnapshotID.IsNull() || !current.satisfies(live.Metadata, m.wanted().snapshotID) {
		m.SnapshotID = types.StringValue(strconv.FormatInt(current.snapshotID, 10))
	}
	age := func(state types.String, live time.Duration) types.String {
		if live == 0 {
			return types.StringNull()
		}
		return session.KeepDuration(state, live)
	}
	m.Type, m.TableUUID = types.StringValue(string(current.kind)), types.StringValue(live.Metadata.TableUUID().String())
	m.MaxRefAge, m.MaxSnapshotAge = age(m.MaxRefAge, current.maxRefAge), age(m.MaxSnapshotAge, current.maxSnapshotAge)
	if m.MinSnapshots = types.Int64Null(); current.minSnapshots > 0 {
		m.MinSnapshots = types.Int64Value(int64(current.minSnapshots))
	}
	m.ForceDestroy = types.BoolValue(m.ForceDestroy.ValueBool())
	return nil
}

// start fills in what a new ref takes from its table.
func (m *refModel) start(live *catalog.Table) error {
	if _, exists := findRef(live, m.Name.ValueString()); exists {
		return catalog.ErrExists
	}
	m.TableUUID = types.StringValue(live.Metadata.TableUUID().String())
	if !m.SnapshotID.IsUnknown() {
		return nil
	}
	current := live.Metadata.CurrentSnapshot()
	if current == nil {
		return errors.New("the table has no snapshot for the branch to start from. Write to it first")
	}
	m.SnapshotID = types.StringValue(strconv.FormatInt(current.SnapshotID, 10))
	return nil
}

// commit gives what the table still lacks of the model. state is nil for a new ref.
func (m *refModel) commit(live *catalog.Table, state *refModel) (catalog.Commit, error) {
	name, want := m.Name.ValueString(), m.wanted()
	current, exists := findRef(live, name)
	if state == nil || state.wanted().snapshotID != want.snapshotID {
		if _, err := inspect.Select(live.Metadata, inspect.Selector{ID: &want.snapshotID}); err != nil {
			return catalog.Commit{}, err
		}
	}
	if !exists && state == nil {
		return want.set(name, nil), nil
	}
	if exists && current.kind == want.kind && current.satisfies(live.Metadata, want.snapshotID) {
		if want.snapshotID = current.snapshotID; want == current {
			return catalog.Commit{}, nil
		}
		return want.set(name, &current.snapshotID), nil
	}
	switch {
	case state == nil:
		return catalog.Commit{}, catalog.ErrExists
	case !exists || current.kind != want.kind || !current.satisfies(live.Metadata, state.wanted().snapshotID):
		return catalog.Commit{}, errors.New("it was moved or removed after the plan was made. Plan again")
	case !m.ForceDestroy.ValueBool() && !inspect.IsAncestor(live.Metadata, current.snapshotID, want.snapshotID) && current.holdsOwnCommits(live.Metadata):
		return catalog.Commit{}, fmt.Errorf("moving it from snapshot %d to %d would lose commits that main lacks. To leave it where it is, write:\n\n  snapshot_id = \"%[1]d\"\n\nTo lose them:\n\n  force_destroy = true", current.snapshotID, want.snapshotID)
	}
	return want.set(name, &current.snapshotID), nil
}

func (r ref) holdsOwnCommits(metadata table.Metadata) bool {
	main := metadata.CurrentSnapshot()
	return r.kind == table.BranchRef && (main == nil || !inspect.IsAncestor(metadata, r.snapshotID, main.SnapshotID))
}

func (m *refModel) removal(live *catalog.Table) (catalog.Commit, error) {
	name := m.Name.ValueString()
	current, exists := findRef(live, name)
	if !exists {
		return catalog.Commit{}, nil
	}
	if !m.ForceDestroy.ValueBool() && current.holdsOwnCommits(live.Metadata) {
		return catalog.Commit{}, fmt.Errorf("its head, snapshot %d, is not in main's retained history, so its commits could be lost. Publish them to main, or first apply:\n\n  force_destroy = true", current.snapshotID)
	}
	return catalog.Commit{
		Requirements: []table.Requirement{table.AssertRefSnapshotID(name, &current.snapshotID)},
		Updates:      []table.Update{table.NewRemoveSnapshotRefUpdate(name)},
	}, nil
}
