package tables

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

func (r *tableResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state tableModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	known := loadRecord(ctx, req.Private, &resp.Diagnostics)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, &resp.Diagnostics)
	defer cancel()
	if resp.Diagnostics.HasError() {
		return
	}

	live, err := r.find(ctx, &state, known)
	state.identify(ctx, resp.Identity, &resp.Diagnostics)
	if refreshFailed(ctx, err, state.object(), state.UUID.IsNull(), resp) {
		if resp.State.Raw.IsNull() {
			// The record would otherwise refuse creating the table again.
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, recordKey, nil)...)
		}
		return
	}
	refreshed := state.refresh(live, known)
	refreshed.RestCatalog = r.restCatalog(&state)
	refreshed.save(ctx, resp.Private, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &state)...)
}

// find loads the table that the state is about, and corrects the state's address if a rename turns out to have landed.
func (r *tableResource) find(ctx context.Context, state *tableModel, known *record) (*catalog.Table, error) {
	client, id, err := state.open(ctx, r.Session)
	if err != nil {
		return nil, err
	}
	live, err := client.RefreshTable(ctx, id)
	if err == nil && !state.UUID.IsNull() {
		err = live.CheckUUID(state.UUID.ValueString())
	}
	if gone(err) && known != nil && known.RenamedTo != nil {
		if live, err = client.LoadOwnTable(ctx, *known.RenamedTo, state.UUID.ValueString()); err == nil {
			state.moveTo(live.Ident)
		}
	}
	if now := r.restCatalog(state); gone(err) && known != nil && known.RestCatalog != "" && known.RestCatalog != now {
		err = fmt.Errorf("it was last seen in %s, and the provider is now set to another catalog, which does not have it. "+
			"Set the provider's rest argument back; to leave the table behind instead, run terraform state rm on it", known.RestCatalog)
	}
	return live, err
}

func (r *tableResource) restCatalog(m *tableModel) string {
	if r.Session.Rest == nil {
		return ""
	}
	uri, warehouse, _ := r.Session.Address(m.Catalog.ValueString())
	return strings.TrimSpace(uri + " " + warehouse)
}

// refresh brings the model up to date, keeping the user's spelling of whatever means the same, and returns its record.
// With no record, as on import, every column counts as declared.
func (m *tableModel) refresh(live *catalog.Table, known *record) record {
	var r record
	if r.see(live); known != nil {
		r.Declared, r.Spared = known.Declared, known.Spared
	} else {
		r.Declared = r.Table.Columns
	}
	observed := evolve.Observe(r.Table.Columns, r.Declared)
	m.Columns = columns.Refresh(m.Columns, observed.Columns)
	if known == nil || !tabledef.Equal(known.Table.Columns, r.Table.Columns) {
		m.FieldIDs = fieldIDs(observed, r.Table.LastColumnID)
	}
	m.UndeclaredColumns = session.StringList(observed.Undeclared)
	m.IdentifierFields, m.PartitionBy, m.SortBy = m.layoutOf(r.Table)
	m.FormatVersion, m.UUID = types.Int64Value(int64(r.Table.FormatVersion)), types.StringValue(r.Table.UUID)
	m.Properties = refreshProperties(m.Properties, live.Metadata.Properties())

	if m.LastMigration.IsNull() {
		m.LastMigration, m.OnUndeclaredColumn = session.StringList(nil), types.StringValue(keepUndeclared)
		m.DeletionProtection, m.PurgeOnDestroy = types.BoolValue(true), types.BoolValue(false)
	}
	r.Protected = m.DeletionProtection.ValueBool()
	return r
}

// layoutOf gives a table's three lists, each in the model's spelling if that describes it.
func (m *tableModel) layoutOf(t *tabledef.Table) (identifiers, partitionBy, sortBy types.List) {
	return respell(m.IdentifierFields, tabledef.ParsePath, t.IdentifiedBy, t.IdentifierFields),
		respell(m.PartitionBy, tabledef.ParsePartitionTerm, t.PartitionedBy, t.PartitionBy),
		respell(m.SortBy, tabledef.ParseSortTerm, t.SortedBy, t.SortBy)
}

func respell[T fmt.Stringer](spelt types.List, parse func(string) (T, error), describes func([]T) bool, live func() []T) types.List {
	if terms, _ := session.ParseList(spelt, parse); terms != nil && describes(terms) {
		return spelt
	}
	return session.StringList(tabledef.Strings(live()))
}

// fieldIDs leaves the ids above lastAssigned unknown: an engine may take them before the apply does.
func fieldIDs(observed evolve.Observation, lastAssigned int) types.Map {
	ids := make(map[string]attr.Value, len(observed.FieldIDs))
	for path, id := range observed.FieldIDs {
		if id > lastAssigned {
			ids[path] = types.Int64Unknown()
		} else {
			ids[path] = types.Int64Value(int64(id))
		}
	}
	return types.MapValueMust(types.Int64Type, ids)
}
