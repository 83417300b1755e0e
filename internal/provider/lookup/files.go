package lookup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

const partitionValuesDescription = "Partition values by field name, as text: `2024` for a year, `2024-01` for a month, `2024-01-31` for a day, `2024-01-31-09` for an hour."

func totalsOutputs() outputs[inspect.Totals] {
	return outputs[inspect.Totals]{
		"data_files":       number("Live data files.", func(t inspect.Totals) int64 { return t.DataFiles }),
		"records":          number("Rows in the data files. Where `delete_files` is not 0, the table may have fewer live rows.", func(t inspect.Totals) int64 { return t.Records }),
		"bytes":            number("The size of the data files.", func(t inspect.Totals) int64 { return t.Bytes }),
		"delete_files":     number("Live delete files and deletion vectors.", func(t inspect.Totals) int64 { return t.DeleteFiles }),
		"position_deletes": number("Records in position delete files and deletion vectors. Each removes at most one row.", func(t inspect.Totals) int64 { return t.PositionDeletes }),
		"equality_deletes": number("Records in equality delete files. Each may remove any number of rows.", func(t inspect.Totals) int64 { return t.EqualityDeletes }),
	}
}

func listingOutputs[Row any](name, description string, row outputs[Row]) outputs[*inspect.Listing[Row]] {
	return outputs[*inspect.Listing[Row]]{
		name:     objectList(description, row, func(l *inspect.Listing[Row]) []Row { return l.Rows }),
		"total":  number("How many "+name+" match, whatever the limit.", func(l *inspect.Listing[Row]) int64 { return l.Total }),
		"totals": object("Counts over all that matches, whatever the limit.", totalsOutputs(), func(l *inspect.Listing[Row]) inspect.Totals { return l.Totals }),
	}
}

func parsedList[T any](description, what string, parse func(string) (T, error)) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(session.Parses(what, parse))},
	}
}

// NewFiles is lakehouse_files.
func NewFiles() datasource.DataSource {
	return snapshotSource(source[*inspect.Listing[inspect.File]]{
		name:        "files",
		description: "The live data files, delete files and deletion vectors of a snapshot. It reads manifests, never data." + needsStorage,
		arguments: arguments{
			"partition": partitionArgument,
			"limit":     limitArgument("files"),
			"stats_for": parsedList("The columns whose statistics to give, by path. Statistics follow a column through renames and promotions. "+
				"They are values from the table's rows, and are stored in the state.", "column path", tabledef.ParsePath),
		},
		outputs: listingOutputs("files", "The files, highest sequence number first and then by path.", fileOutputs()),
	}, func(ctx context.Context, r *request, reader *inspect.Reader) (*inspect.Listing[inspect.File], error) {
		statsFor, _ := session.ParseList(argument[types.List](ctx, r, "stats_for"), func(name string) (string, error) { return name, nil })
		return list(ctx, r, "files", func(query inspect.Query) (*inspect.Listing[inspect.File], error) {
			return reader.Files(ctx, query, statsFor)
		})
	})
}

func fileOutputs() outputs[inspect.File] {
	return outputs[inspect.File]{
		"path":            text("The file's location.", func(f inspect.File) string { return f.Path }),
		"content":         text("`data`, `position_deletes` or `equality_deletes`.", func(f inspect.File) string { return f.Content.String() }),
		"format":          text("`parquet`, `orc`, `avro`, or `puffin` for a deletion vector.", func(f inspect.File) string { return f.Format }),
		"records":         number("The rows or deletes in it.", func(f inspect.File) int64 { return f.Records }),
		"bytes":           number("Its size.", func(f inspect.File) int64 { return f.Bytes }),
		"spec_id":         number("The partition spec that it was written with.", func(f inspect.File) int { return f.SpecID }),
		"partition":       textMap(partitionValuesDescription, func(f inspect.File) map[string]*string { return f.Partition }),
		"snapshot_id":     text("The snapshot that added it.", func(f inspect.File) *string { return formatID(f.SnapshotID) }),
		"sequence_number": number("Its data sequence number, which decides the deletes that apply to it.", func(f inspect.File) int64 { return f.SequenceNumber }),
		"referenced_data_file": text("The one data file that a deletion vector or position delete file is about, if it says.",
			func(f inspect.File) *string { return nonEmpty(f.ReferencedDataFile) }),
		"stats": objectMap("Statistics by the names in `stats_for`. What the writer did not record is null.", outputs[inspect.ColumnStats]{
			"lower":       text("No value is lower. A long string or binary bound may be cut short; binary is in hexadecimal.", func(s inspect.ColumnStats) *string { return s.Lower }),
			"upper":       text("No value is higher.", func(s inspect.ColumnStats) *string { return s.Upper }),
			"value_count": optionalNumber("Values, with nulls and NaNs.", func(s inspect.ColumnStats) *int64 { return s.Values }),
			"null_count":  optionalNumber("Nulls.", func(s inspect.ColumnStats) *int64 { return s.Nulls }),
			"nan_count":   optionalNumber("NaNs.", func(s inspect.ColumnStats) *int64 { return s.NaNs }),
		}, func(f inspect.File) map[string]inspect.ColumnStats { return f.Stats }),
	}
}

// NewPartitions is lakehouse_partitions.
func NewPartitions() datasource.DataSource {
	row := outputs[inspect.Partition]{
		"spec_id":   number("The partition spec.", func(p inspect.Partition) int { return p.SpecID }),
		"partition": textMap(partitionValuesDescription+" Empty for an unpartitioned spec.", func(p inspect.Partition) map[string]*string { return p.Values }),
	}
	for name, out := range totalsOutputs() {
		row[name] = from(out, func(p inspect.Partition) inspect.Totals { return p.Totals })
	}
	return snapshotSource(source[*inspect.Listing[inspect.Partition]]{
		name:        "partitions",
		description: "The partitions of a snapshot, across all its partition specs, with their files, rows and bytes. It reads manifests, never data." + needsStorage,
		arguments:   arguments{"partition": partitionArgument, "limit": limitArgument("partitions")},
		outputs:     listingOutputs("partitions", "The partitions, by spec and then in the order of their values, nulls first.", row),
	}, func(ctx context.Context, r *request, reader *inspect.Reader) (*inspect.Listing[inspect.Partition], error) {
		return list(ctx, r, "partitions", func(query inspect.Query) (*inspect.Listing[inspect.Partition], error) {
			return reader.Partitions(ctx, query)
		})
	})
}
