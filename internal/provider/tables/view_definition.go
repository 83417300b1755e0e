package tables

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/view"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// viewDefinition is what one version of a view holds.
type viewDefinition struct {
	columns []*tabledef.Field
	// queries are keyed by dialect in lower case.
	queries          map[string]string
	defaultNamespace []string
}

func foldDialect(dialect string) string { return strings.ToLower(strings.TrimSpace(dialect)) }

func parseDefaultNamespace(text string) ([]string, error) {
	if text == "" {
		return []string{}, nil
	}
	return tabledef.ParsePath(text)
}

// definition reads a model that has been validated.
func (m *viewModel) definition() (d viewDefinition, known bool) {
	d.columns, known = columns.Parse(m.Columns, new(diag.Diagnostics))
	d.defaultNamespace, _ = parseDefaultNamespace(m.DefaultNamespace.ValueString())
	queries, queriesKnown := session.MapStrings(m.SQL)
	d.queries = make(map[string]string, len(queries))
	for dialect, query := range queries {
		d.queries[foldDialect(dialect)] = query
	}
	return d, known && queriesKnown && !m.DefaultNamespace.IsUnknown()
}

func definitionOf(live view.Metadata) viewDefinition {
	version := live.CurrentVersion()
	d := viewDefinition{columns: tabledef.Fields(live.CurrentSchema()), queries: map[string]string{}, defaultNamespace: version.DefaultNamespace}
	for _, representation := range version.Representations {
		if representation.Type == "sql" {
			d.queries[foldDialect(representation.Dialect)] = representation.Sql
		}
	}
	return d
}

func (d viewDefinition) equal(other viewDefinition) bool {
	return d.hasColumns(other.columns) && maps.Equal(d.queries, other.queries) && slices.Equal(d.defaultNamespace, other.defaultNamespace)
}

func (d viewDefinition) hasColumns(fields []*tabledef.Field) bool {
	return slices.EqualFunc(d.columns, fields, (*tabledef.Field).Describes)
}

// schema numbers the fields afresh: no file depends on a view's ids.
func (d viewDefinition) schema(id int) *iceberg.Schema {
	return tabledef.Schema(id, evolve.Create(evolve.Declaration{Columns: d.columns}).Target.Columns, nil)
}

func (d viewDefinition) version(id int64, schemaID int, defaultCatalog string) *view.Version {
	version := &view.Version{
		VersionID: id, SchemaID: schemaID, TimestampMS: time.Now().UnixMilli(), DefaultCatalog: defaultCatalog, DefaultNamespace: d.defaultNamespace,
		// The number makes each edit a new version. A catalog would otherwise reuse an equal one, and Java's then fails to select it.
		Summary: view.VersionSummary{"engine-name": "terraform-provider-lakehouse", "edit": strconv.FormatInt(id, 10)},
	}
	for _, dialect := range slices.Sorted(maps.Keys(d.queries)) {
		version.Representations = append(version.Representations, view.NewRepresentation(d.queries[dialect], dialect))
	}
	return version
}

// viewUpdates gives what the live view still lacks of the plan.
func viewUpdates(live view.Metadata, state, plan *viewModel) ([]view.Update, error) {
	var updates []view.Update
	owned, _ := session.MapStrings(state.Properties)
	wanted, _ := session.MapStrings(plan.Properties)
	set, remove := evolve.PropertyChanges(owned, wanted).Against(live.Properties())
	if len(set) > 0 {
		updates = append(updates, view.NewSetPropertiesUpdate(set))
	}
	if len(remove) > 0 {
		updates = append(updates, view.NewRemovePropertiesUpdate(remove))
	}

	had, _ := state.definition()
	want, _ := plan.definition()
	switch has := definitionOf(live); {
	case want.equal(had) || want.equal(has):
		return updates, nil
	case !had.equal(has):
		return nil, errors.New("the view was edited after the plan was made. Plan again")
	}
	schemaID, nextSchemaID, nextVersionID := view.LastAddedID, 0, int64(0)
	for _, schema := range live.Schemas() {
		if nextSchemaID = max(nextSchemaID, schema.ID+1); want.hasColumns(tabledef.Fields(schema)) {
			schemaID = schema.ID
		}
	}
	if schemaID == view.LastAddedID {
		updates = append(updates, view.NewAddSchemaUpdate(want.schema(nextSchemaID)))
	}
	for _, version := range live.Versions() {
		nextVersionID = max(nextVersionID, version.VersionID+1)
	}
	version := want.version(nextVersionID, schemaID, live.CurrentVersion().DefaultCatalog)
	return append(updates, view.NewAddViewVersionUpdate(version), view.NewSetCurrentVersionUpdate(view.LastAddedID)), nil
}
