package inspect

import (
	"context"
	"fmt"
	"time"

	"terraform-provider-lakehouse/internal/tabledef"
)

// Expectations are the checks to make. Whatever is nil or false is not checked.
type Expectations struct {
	Columns []*tabledef.Field
	// Compatible lets the table have more columns than Columns, in any order, with wider types.
	Compatible       bool
	IdentifierFields []tabledef.Path
	PartitionBy      []tabledef.PartitionTerm
	SortBy           []tabledef.SortTerm
	// Properties that are nil must be absent.
	Properties map[string]*string

	MaxSnapshotAge *time.Duration
	SinceID        *int64

	MinRecords, MaxDeleteFiles, MaxSmallFiles *int64
	// A data file below SmallFileBytes is small.
	SmallFileBytes int64
	VerifyFiles    bool
}

// Code is the kind of a finding. Users' conditions depend on these strings.
type Code string

// The codes of findings.
const (
	ColumnMissing      Code = "column_missing"
	ColumnUnexpected   Code = "column_unexpected"
	ColumnName         Code = "column_name"
	ColumnType         Code = "column_type"
	ColumnRequired     Code = "column_required"
	ColumnOrder        Code = "column_order"
	ColumnDoc          Code = "column_doc"
	ColumnDefault      Code = "column_default"
	IdentifierFields   Code = "identifier_fields"
	PartitionBy        Code = "partition_by"
	SortBy             Code = "sort_by"
	Property           Code = "property"
	Stale              Code = "stale"
	RolledBack         Code = "rolled_back"
	Expired            Code = "expired"
	Rewritten          Code = "rewritten"
	TooFewRecords      Code = "too_few_records"
	TooManySmallFiles  Code = "too_many_small_files"
	TooManyDeleteFiles Code = "too_many_delete_files"
	FileMissing        Code = "file_missing"
	Indeterminate      Code = "indeterminate"
)

// Codes lists them all.
var Codes = []Code{
	ColumnMissing, ColumnUnexpected, ColumnName, ColumnType, ColumnRequired, ColumnOrder, ColumnDoc, ColumnDefault,
	IdentifierFields, PartitionBy, SortBy, Property, Stale, RolledBack, Expired, Rewritten,
	TooFewRecords, TooManySmallFiles, TooManyDeleteFiles, FileMissing, Indeterminate,
}

// Finding is one way in which a table is not as expected.
type Finding struct {
	Code Code
	// Path is the column, property or file concerned, or else the argument that asked for the check.
	Path             string
	Expected, Actual string
	Message          string
}

type findings []Finding

func (f *findings) add(code Code, path, expected, actual, format string, args ...any) {
	*f = append(*f, Finding{Code: code, Path: path, Expected: expected, Actual: actual, Message: fmt.Sprintf(format, args...)})
}

// Drift checks the table, reading only what the checks need.
func (r *Reader) Drift(ctx context.Context, want Expectations, now time.Time) ([]Finding, error) {
	var f findings
	if want.Columns != nil {
		f.checkColumns(nil, want.Columns, r.schemas[0], want.Compatible)
	}
	f.checkLayout(want, r.table)
	f.checkProperties(want.Properties, r.meta.Properties())
	if want.MaxSnapshotAge != nil {
		f.checkAge(ancestry(r.meta, r.Snapshot), *want.MaxSnapshotAge, now)
	}
	if want.SinceID != nil {
		f.checkSince(r.meta, ancestry(r.meta, r.Snapshot), *want.SinceID)
	}
	if err := f.checkFiles(ctx, r, want); err != nil {
		return nil, err
	}
	return f, nil
}
