package lookup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

type liveTable struct {
	*catalog.Table
	definition *tabledef.Table
	importID   string
}

// NewTable is lakehouse_table.
func NewTable() datasource.DataSource {
	return &source[liveTable]{
		name: "table",
		description: "A table as the catalog has it now. Its definition comes in the form that the `lakehouse_table` resource and `lakehouse_drift` take. " +
			"It reads table metadata only, and needs no access to storage.",
		arguments: tableArguments("name"),
		outputs: outputs[liveTable]{
			"uuid":              text("The table's UUID, which a rename keeps.", func(t liveTable) string { return t.definition.UUID }),
			"import_id":         text("The id that imports it as a `lakehouse_table`.", func(t liveTable) string { return t.importID }),
			"location":          text("Where its files are.", func(t liveTable) string { return t.Metadata.Location() }),
			"metadata_location": text("Its current metadata file, which every commit changes.", func(t liveTable) *string { return nonEmpty(t.MetadataLocation) }),
			"format_version":    number("The Iceberg format version.", func(t liveTable) int { return t.definition.FormatVersion }),
			"columns":           columnList("The current columns.", func(t liveTable) []*tabledef.Field { return t.definition.Columns }),
			"field_ids":         {schema.MapAttribute{Computed: true, ElementType: types.Int64Type, MarkdownDescription: "Each field's id, by path."}, fieldIDs},
			"identifier_fields": textList("The columns that identify a row.", func(t liveTable) []string { return tabledef.Strings(t.definition.IdentifierFields()) }),
			"partition_by":      textList("The partition terms that new data is written with.", func(t liveTable) []string { return tabledef.Strings(t.definition.PartitionBy()) }),
			"sort_by":           textList("The sort terms that new data is written with.", func(t liveTable) []string { return tabledef.Strings(t.definition.SortBy()) }),
			"properties":        textMap("All properties, whoever set them.", func(t liveTable) map[string]string { return t.Metadata.Properties() }),
			"refs":              objectMap("Branches and tags by name, `main` among them once there is data.", refOutputs(), func(t liveTable) map[string]table.SnapshotRef { return maps.Collect(t.Metadata.Refs()) }),
			"current_snapshot_id": text("The current snapshot's id; null if there is none.", func(t liveTable) *string {
				return idOf(t.Metadata.CurrentSnapshot())
			}),
			"schema_fingerprint": text("A SHA-256 of the columns' names, order, types and `required`, at every depth. It leaves out field ids, docs and defaults, "+
				"so two tables of the same shape have the same one, whatever their histories.", func(t liveTable) string {
				whole := tabledef.Field{Type: tabledef.Struct, Children: t.definition.Columns}
				return fmt.Sprintf("%x", sha256.Sum256([]byte(whole.TypeString())))
			}),
		},
		read: func(ctx context.Context, r *request) (liveTable, error) {
			loaded, err := r.table(ctx, "name")
			if err != nil {
				return liveTable{}, err
			}
			return liveTable{loaded, tabledef.FromMetadata(loaded.Metadata), session.ImportID(r.text(ctx, "catalog"), loaded.Ident)}, nil
		},
	}
}

func idOf(snapshot *table.Snapshot) *string {
	if snapshot == nil {
		return nil
	}
	return formatID(&snapshot.SnapshotID)
}

func fieldIDs(t liveTable) tftypes.Value {
	ids := map[string]*int{}
	for path, field := range tabledef.Walk(t.definition.Columns) {
		ids[path.String()] = &field.ID
	}
	return mapValue(tftypes.Number, ids, numberValue)
}

func refOutputs() outputs[table.SnapshotRef] {
	return outputs[table.SnapshotRef]{
		"type":             text("`branch` or `tag`.", func(r table.SnapshotRef) string { return string(r.SnapshotRefType) }),
		"snapshot_id":      text("The snapshot that it points to.", func(r table.SnapshotRef) *string { return formatID(&r.SnapshotID) }),
		"max_ref_age":      text("How long the ref is kept, if it says.", func(r table.SnapshotRef) *string { return age(r.MaxRefAgeMs) }),
		"max_snapshot_age": text("How long a branch's snapshots are kept, if it says.", func(r table.SnapshotRef) *string { return age(r.MaxSnapshotAgeMs) }),
		"min_snapshots":    optionalNumber("How many snapshots a branch always keeps, if it says.", func(r table.SnapshotRef) *int { return r.MinSnapshotsToKeep }),
	}
}

func age(ms *int64) *string {
	switch {
	case ms == nil:
		return nil
	case *ms > time.Duration(1<<63-1).Milliseconds(): // engines write "forever" as the largest number
		return new(fmt.Sprint(*ms, "ms"))
	}
	return new(session.FormatDuration(time.Duration(*ms) * time.Millisecond))
}
