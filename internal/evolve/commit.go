package evolve

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform-provider-lakehouse/internal/tabledef"
)

// lastAdded stands for the schema, spec or order that the same commit adds; the catalog picks its id.
const lastAdded = -1

// Commit turns the migration into one commit on the metadata that it was planned from.
// There are no updates if the table is already as declared.
func (m *Migration) Commit(metadata table.Metadata) ([]table.Requirement, []table.Update, error) {
	live, target := m.live, m.Target
	var updates []table.Update
	if target.FormatVersion != live.FormatVersion {
		updates = append(updates, table.NewUpgradeFormatVersionUpdate(target.FormatVersion))
	}
	if !tabledef.Equal(live.Columns, target.Columns) || !slices.Equal(live.IdentifierIDs, target.IdentifierIDs) {
		updates = append(updates, m.schemaUpdates(metadata)...)
	}
	// Java catalogs refuse lastAdded for something that the table already has, so that is chosen by its id.
	if target.SpecID != live.SpecID {
		if slices.ContainsFunc(live.Specs, func(s tabledef.Spec) bool { return s.ID == target.SpecID }) {
			updates = append(updates, table.NewSetDefaultSpecUpdate(target.SpecID))
		} else {
			updates = append(updates, table.NewAddPartitionSpecUpdate(target.Spec().Iceberg(), false), table.NewSetDefaultSpecUpdate(lastAdded))
		}
	}
	if target.OrderID != live.OrderID {
		order, err := target.Order().Iceberg()
		if err != nil {
			return nil, nil, err
		}
		if len(target.Orders) == len(live.Orders) {
			updates = append(updates, table.NewSetDefaultSortOrderUpdate(target.OrderID))
		} else {
			updates = append(updates, table.NewAddSortOrderUpdate(&order), table.NewSetDefaultSortOrderUpdate(lastAdded))
		}
	}
	var retired []int
	for _, step := range m.Steps {
		if step.Kind == RemoveSpec {
			retired = append(retired, step.Number)
		}
	}
	if retired != nil {
		updates = append(updates, table.NewRemoveSpecUpdate(retired))
	}
	properties, err := m.propertyUpdates(metadata.Properties())
	return m.requirements(metadata), append(updates, properties...), err
}

// requirements leave out the refs unless a step relies on the data, so that writers do not fail a migration.
func (m *Migration) requirements(metadata table.Metadata) []table.Requirement {
	requirements := []table.Requirement{
		table.AssertCurrentSchemaID(metadata.CurrentSchema().ID), table.AssertLastAssignedFieldID(metadata.LastColumnID()),
		table.AssertDefaultSpecID(metadata.DefaultPartitionSpec()), table.AssertDefaultSortOrderID(metadata.DefaultSortOrder()),
	}
	if last := metadata.LastPartitionSpecID(); last != nil {
		requirements = append(requirements, table.AssertLastAssignedPartitionID(*last))
	}
	if len(m.Checks) == 0 {
		return requirements
	}
	heads := map[string]*int64{table.MainBranch: nil}
	for name, ref := range metadata.Refs() {
		heads[name] = &ref.SnapshotID
	}
	for _, name := range slices.Sorted(maps.Keys(heads)) {
		requirements = append(requirements, table.AssertRefSnapshotID(name, heads[name]))
	}
	return requirements
}

func (m *Migration) schemaUpdates(metadata table.Metadata) []table.Update {
	target, id := m.Target, 0
	for _, schema := range metadata.Schemas() {
		id = max(id, schema.ID+1)
		if target.LastColumnID == m.live.LastColumnID && schema.NumFields() == len(target.Columns) &&
			slices.Equal(slices.Sorted(slices.Values(schema.IdentifierFieldIDs)), target.IdentifierIDs) && tabledef.Equal(tabledef.Fields(schema), target.Columns) {
			return []table.Update{table.NewSetCurrentSchemaUpdate(schema.ID)}
		}
	}
	schema := tabledef.Schema(id, target.Columns, target.IdentifierIDs)
	add := addSchema{Update: table.NewAddSchemaUpdate(schema), Name: table.UpdateAddSchema, Schema: schema, LastColumnID: target.LastColumnID}
	return []table.Update{add, table.NewSetCurrentSchemaUpdate(lastAdded)}
}

// addSchema also states last-column-id, without which older Java catalogs refuse to drop the newest column.
type addSchema struct {
	table.Update `json:"-"`
	Name         string          `json:"action"`
	Schema       *iceberg.Schema `json:"schema"`
	LastColumnID int             `json:"last-column-id"`
}

func (m *Migration) propertyUpdates(live map[string]string) ([]table.Update, error) {
	set, remove := m.properties.Against(live)
	if !reflect.DeepEqual(m.live.NameMapping, m.Target.NameMapping) {
		mapping, err := json.Marshal(m.Target.NameMapping)
		if err != nil {
			return nil, err
		}
		set[table.DefaultNameMappingKey] = string(mapping)
	}
	var updates []table.Update
	if len(set) > 0 {
		updates = append(updates, table.NewSetPropertiesUpdate(set))
	}
	if len(remove) > 0 {
		updates = append(updates, table.NewRemovePropertiesUpdate(remove))
	}
	return updates, nil
}
