package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

const defaultSnapshotLimit = 100

var operations = []table.Operation{table.OpAppend, table.OpOverwrite, table.OpDelete, table.OpReplace}

func parseOperation(text string) (table.Operation, error) {
	operation := table.Operation(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(operations, operation) {
		return "", fmt.Errorf("it must be one of %q", operations)
	}
	return operation, nil
}

func snapshotOutputs() outputs[*table.Snapshot] {
	counter := func(key, description string) output[*table.Snapshot] {
		return optionalNumber(description+" Null if the commit did not report it.", func(s *table.Snapshot) *int64 { return inspect.Counter(s, key) })
	}
	return outputs[*table.Snapshot]{
		"snapshot_id":     text("The snapshot's id. It is a string, because JSON tools round such numbers.", func(s *table.Snapshot) *string { return formatID(&s.SnapshotID) }),
		"parent_id":       text("The id of the snapshot that it was committed on top of; null for the first.", func(s *table.Snapshot) *string { return formatID(s.ParentSnapshotID) }),
		"sequence_number": number("Its place in the order of commits; 0 in format 1.", func(s *table.Snapshot) int64 { return s.SequenceNumber }),
		"committed_at":    text("When it was committed, in RFC 3339 and UTC.", func(s *table.Snapshot) string { return inspect.FormatMillis(s.TimestampMs) }),
		"operation": text("`append`, `overwrite`, `delete`, or `replace` for a compaction, which changes no rows.",
			func(s *table.Snapshot) *string { return nonEmpty(string(inspect.Operation(s))) }),
		"schema_id":     optionalNumber("The id of the schema that it was written under.", func(s *table.Snapshot) *int { return s.SchemaID }),
		"manifest_list": text("The location of its manifest list.", func(s *table.Snapshot) *string { return nonEmpty(s.ManifestList) }),
		"summary": textMap("All that the writer recorded about the commit.", func(s *table.Snapshot) map[string]string {
			return cmp.Or(s.Summary, &table.Summary{}).Properties
		}),

		"added_records":          counter("added-records", "Rows in the data files that it added."),
		"deleted_records":        counter("deleted-records", "Rows in the data files that it removed."),
		"total_records":          counter("total-records", "Rows in all data files. Delete files are not subtracted."),
		"added_data_files":       counter("added-data-files", "Data files added."),
		"deleted_data_files":     counter("deleted-data-files", "Data files removed."),
		"total_data_files":       counter("total-data-files", "All data files."),
		"added_delete_files":     counter("added-delete-files", "Delete files added."),
		"removed_delete_files":   counter("removed-delete-files", "Delete files removed."),
		"total_delete_files":     counter("total-delete-files", "All delete files."),
		"added_bytes":            counter("added-files-size", "The size of the data and delete files that it added."),
		"removed_bytes":          counter("removed-files-size", "The size of the data and delete files that it removed."),
		"total_bytes":            counter("total-files-size", "The size of all data and delete files."),
		"added_position_deletes": counter("added-position-deletes", "Position deletes added."),
		"total_position_deletes": counter("total-position-deletes", "All position deletes."),
		"added_equality_deletes": counter("added-equality-deletes", "Equality deletes added."),
		"total_equality_deletes": counter("total-equality-deletes", "All equality deletes."),
	}
}

type history struct {
	matching []*table.Snapshot
	limit    int64
}

// NewSnapshots is lakehouse_snapshots.
func NewSnapshots() datasource.DataSource {
	return &source[history]{
		name:        "snapshots",
		description: "A table's snapshots, newest first. It reads table metadata only, and needs no access to storage.",
		arguments: merged(tableArguments("table"), arguments{
			"ref": optionalText("Keeps the head of this branch or tag and its ancestors. Left out, all retained snapshots are listed, "+
				"with those of other branches and those that were rolled back; `\"main\"` gives the table's own history.", validRef),
			"operation": optionalText("Keeps one kind of commit: `append`, `overwrite`, `delete` or `replace`.", session.Parses("operation", parseOperation)),
			"since":     optionalText("Keeps what was committed at this RFC 3339 time or later.", session.ValidTime),
			"since_snapshot_id": optionalText("Keeps what came after this snapshot on `ref`, or on `main`. "+
				"It is an error if that cannot be told, because the snapshot was rolled back or the history after it has expired.", validSnapshotID),
			"limit": optionalCount(fmt.Sprintf("The most snapshots to list. Defaults to %d; 0 gives `total` alone.", defaultSnapshotLimit)),
		}),
		outputs: outputs[history]{
			"total": number("How many snapshots match, whatever the limit.", func(h history) int { return len(h.matching) }),
			"snapshots": objectList("The snapshots, newest first.", snapshotOutputs(), func(h history) []*table.Snapshot {
				return h.matching[:min(int64(len(h.matching)), h.limit)]
			}),
		},
		read: readHistory,
	}
}

func readHistory(ctx context.Context, r *request) (history, error) {
	loaded, err := r.table(ctx, "table")
	if err != nil {
		return history{}, err
	}
	matching, err := inspect.History(loaded.Metadata, inspect.HistoryFilter{
		Ref:       r.text(ctx, "ref"),
		Operation: *cmp.Or(parsed(ctx, r, "operation", parseOperation), new(table.Operation)),
		Since:     parsed(ctx, r, "since", session.ParseTime),
		SinceID:   parsed(ctx, r, "since_snapshot_id", inspect.ParseSnapshotID),
	})
	return history{matching, *cmp.Or(r.number(ctx, "limit"), new(int64(defaultSnapshotLimit)))}, err
}

type selected struct {
	snapshot *table.Snapshot
	columns  []*tabledef.Field
}

// NewSnapshot is lakehouse_snapshot.
func NewSnapshot() datasource.DataSource {
	return &source[selected]{
		name: "snapshot",
		description: "One snapshot of a table, by id, branch, tag or time; by default the current one. A selector that matches nothing is an error, " +
			"and a table without snapshots gives nulls. It reads table metadata only, and needs no access to storage.",
		arguments: snapshotArguments(),
		outputs: merged(through(snapshotOutputs(), func(s selected) *table.Snapshot { return s.snapshot }), selectedID(func(s selected) *string { return idOf(s.snapshot) }), outputs[selected]{
			"columns": columnList("The columns that the snapshot was written under, in the form that `lakehouse_table` takes. Null if the table no longer records them.",
				func(s selected) []*tabledef.Field { return s.columns }),
		}),
		read: readSnapshot,
	}
}

func readSnapshot(ctx context.Context, r *request) (s selected, err error) {
	loaded, err := r.table(ctx, "table")
	if err != nil {
		return s, err
	}
	if s.snapshot, err = inspect.Select(loaded.Metadata, r.selector(ctx)); s.snapshot == nil {
		return s, err
	}
	if written := inspect.SchemaOf(loaded.Metadata, s.snapshot); written != nil {
		s.columns = tabledef.Fields(written)
	}
	return s, nil
}

func columnList[T any](description string, get func(T) []*tabledef.Field) output[T] {
	return output[T]{schema.DynamicAttribute{Computed: true, MarkdownDescription: description}, func(of T) tftypes.Value {
		value := types.DynamicNull()
		if fields := get(of); fields != nil {
			value = columns.Value(fields)
		}
		wire, _ := value.ToTerraformValue(context.Background()) // fails only for a value whose parts contradict its type
		return wire
	}}
}
