package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// defaultSmallFileMB is half of the smallest size that R2 compacts to.
const defaultSmallFileMB = 32

var checks = []string{
	"columns", "identifier_fields", "partition_by", "sort_by", "properties",
	"max_snapshot_age", "since_snapshot_id", "min_records", "max_small_files", "max_delete_files", "verify_files",
}

// NewDrift is lakehouse_drift.
func NewDrift() datasource.DataSource {
	return snapshotSource(source[[]inspect.Finding]{
		name: "drift",
		description: "Checks a table against what you expect of it, for a `postcondition` or a `check` block. Only what is given is checked, and only what that needs is read: " +
			"`max_small_files` and `verify_files` read manifests, and the rest needs no storage unless the snapshot's summary lacks its totals.",
		arguments: driftArguments(),
		outputs: outputs[[]inspect.Finding]{
			"ok":       flag("True if there are no findings.", func(found []inspect.Finding) bool { return len(found) == 0 }),
			"findings": objectList("Each way in which the table is not as expected.", findingOutputs(), slices.Clip[[]inspect.Finding]),
		},
		validate: validateDrift,
	}, func(ctx context.Context, r *request, reader *inspect.Reader) ([]inspect.Finding, error) {
		return reader.Drift(ctx, r.expectations(ctx), time.Now())
	})
}

func driftArguments() arguments {
	return arguments{
		"columns": schema.DynamicAttribute{Optional: true, MarkdownDescription: "The expected columns, in the form that `lakehouse_table` takes."},
		"match": optionalText("How `columns` is compared. `exact`, the default: the same names, order, types and `required`, and the same docs and defaults where `columns` gives them. "+
			"`compatible`: every expected column is there, of its type or one that Iceberg promotes it to, and required if expected so; other columns and the order do not count.",
			session.Parses("match", parseCompatible)),
		"identifier_fields": parsedList("The expected identifier fields; `[]` for none.", "column path", tabledef.ParsePath),
		"partition_by":      parsedList("The expected partition terms; `[]` for none.", "partition term", tabledef.ParsePartitionTerm),
		"sort_by":           parsedList("The expected sort terms; `[]` for none.", "sort term", tabledef.ParseSortTerm),
		"properties": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Properties that must have these values, or with `null` must not be set. Others do not count.",
		},
		"max_snapshot_age":  optionalText("The longest time since the last write, such as `36h`. A compaction is not a write.", session.ValidDuration),
		"since_snapshot_id": optionalText("A snapshot that a job has read up to. It must be retained and in the history, and followed only by appends and compactions.", validSnapshotID),
		"min_records":       optionalCount("The fewest live rows. If delete files leave that open, the finding is `indeterminate`."),
		"max_delete_files":  optionalCount("The most delete files and deletion vectors."),
		"max_small_files":   optionalCount("The most data files below `small_file_size_mb`."),
		"small_file_size_mb": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.Between(1, 1<<20)},
			MarkdownDescription: fmt.Sprintf("The size below which a data file is small. Defaults to %d.", defaultSmallFileMB),
		},
		"verify_files": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Checks that every live file is in storage, by listing the folder that holds them: about one request for each thousand objects.",
		},
	}
}

func findingOutputs() outputs[inspect.Finding] {
	codes := make([]string, len(inspect.Codes))
	for i, code := range inspect.Codes {
		codes[i] = "`" + string(code) + "`"
	}
	return outputs[inspect.Finding]{
		"code":     text("One of "+strings.Join(codes, ", ")+". The last is a check that cannot be decided.", func(f inspect.Finding) string { return string(f.Code) }),
		"path":     text("The column, property or file concerned, or else the argument that asked for the check.", func(f inspect.Finding) string { return f.Path }),
		"expected": text("What was expected; empty for nothing.", func(f inspect.Finding) string { return f.Expected }),
		"actual":   text("What the table has; empty for nothing.", func(f inspect.Finding) string { return f.Actual }),
		"message":  text("The finding as a sentence.", func(f inspect.Finding) string { return f.Message }),
	}
}

func parseCompatible(text string) (bool, error) {
	match := strings.ToLower(strings.TrimSpace(text))
	if match != "exact" && match != "compatible" {
		return false, errors.New(`it must be "exact" or "compatible"`)
	}
	return match == "compatible", nil
}

func validateDrift(ctx context.Context, r *request) {
	columns.Parse(argument[types.Dynamic](ctx, r, "columns"), r.diags)
	// It would always pass.
	if !slices.ContainsFunc(checks, func(name string) bool { return !argument[attr.Value](ctx, r, name).IsNull() }) {
		r.diags.AddError("Nothing to check", "lakehouse_drift needs at least one of "+strings.Join(checks, ", ")+".")
	}
}

func (r *request) expectations(ctx context.Context) inspect.Expectations {
	want := inspect.Expectations{
		Compatible:     *cmp.Or(parsed(ctx, r, "match", parseCompatible), new(false)),
		Properties:     r.textMap(ctx, "properties"),
		MaxSnapshotAge: parsed(ctx, r, "max_snapshot_age", session.ParseDuration),
		SinceID:        parsed(ctx, r, "since_snapshot_id", inspect.ParseSnapshotID),
		MinRecords:     r.number(ctx, "min_records"),
		MaxDeleteFiles: r.number(ctx, "max_delete_files"),
		MaxSmallFiles:  r.number(ctx, "max_small_files"),
		SmallFileBytes: *cmp.Or(r.number(ctx, "small_file_size_mb"), new(int64(defaultSmallFileMB))) << 20,
		VerifyFiles:    argument[types.Bool](ctx, r, "verify_files").ValueBool(),
	}
	want.Columns, _ = columns.Parse(argument[types.Dynamic](ctx, r, "columns"), r.diags)
	want.IdentifierFields, _ = session.ParseList(argument[types.List](ctx, r, "identifier_fields"), tabledef.ParsePath)
	want.PartitionBy, _ = session.ParseList(argument[types.List](ctx, r, "partition_by"), tabledef.ParsePartitionTerm)
	want.SortBy, _ = session.ParseList(argument[types.List](ctx, r, "sort_by"), tabledef.ParseSortTerm)
	return want
}
