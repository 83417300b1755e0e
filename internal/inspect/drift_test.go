package inspect_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/tabledef"
)

// drift checks at minute 10.
func drift(t *testing.T, s *acctest.Synthetic, want inspect.Expectations) []inspect.Finding {
	t.Helper()
	findings, err := open(t, s).Drift(t.Context(), want, *minute(10))
	require.NoError(t, err)
	return findings
}

func brief(findings []inspect.Finding) string {
	texts := make([]string, len(findings))
	for i, f := range findings {
		texts[i] = fmt.Sprintf("%s %s: %s / %s", f.Code, f.Path, f.Expected, f.Actual)
	}
	return strings.Join(texts, "; ")
}

func codes(findings []inspect.Finding) string {
	texts := make([]string, len(findings))
	for i, f := range findings {
		texts[i] = string(f.Code)
	}
	return strings.Join(texts, " ")
}

func TestColumnDrift(t *testing.T) {
	const live = "id: long not null, tags: list<double>, home: struct<city: string, zip: int>"
	s := acctest.NewSynthetic(t, "t", 2, schema(t, 0, live))
	for _, c := range []struct{ old, replacement, exact, compatible string }{
		{"long", "BIGINT", "", ""},
		{"long", "int", "column_type id: int / long", ""},
		{"double", "float", "column_type tags.element: float / double", ""},
		{"zip: int", "zip: long", "column_type home.zip: long / int", "same"},
		{"list<double>", "string", "column_type tags: string / list<double>", "same"},
		{" not null", "", "column_required id: optional / required", ""},
		{"string", "string not null", "column_required home.city: required / optional", "same"},
		{", zip: int", "", "column_unexpected home.zip:  / int", ""},
		{"zip: int", "zip: int, fax: string", "column_missing home.fax: string / ", "same"},
		{"city: string, zip: int", "zip: int, city: string", "column_order home: zip, city / city, zip", ""},
		{"id:", "ID:", "column_name ID: ID / id", "same"},
		{"id:", "key:", "column_missing key: long / ; column_unexpected id:  / long", "column_missing key: long / "},
	} {
		want := inspect.Expectations{Columns: fields(t, strings.Replace(live, c.old, c.replacement, 1))}
		require.Equal(t, c.exact, brief(drift(t, s, want)))
		want.Compatible = true
		require.Equal(t, strings.Replace(c.compatible, "same", c.exact, 1), brief(drift(t, s, want)))
	}

	documented := fields(t, live)
	documented[0].Doc, documented[0].WriteDefault = "Key", "1"
	require.Equal(t, "column_doc id: Key / ; column_default id: 1 / ", brief(drift(t, s, inspect.Expectations{Columns: documented})))
}

func TestLayoutAndPropertyDrift(t *testing.T) {
	s := orders(t, 2)
	s.Properties = map[string]string{"owner": "sales", "empty": "", "other": "x"}
	region := tabledef.Term{Transform: tabledef.Identity, Source: tabledef.Path{"region"}}
	require.Empty(t, drift(t, s, inspect.Expectations{
		PartitionBy: []tabledef.PartitionTerm{{Term: region}}, SortBy: []tabledef.SortTerm{}, IdentifierFields: []tabledef.Path{},
		Properties: map[string]*string{"owner": new("sales"), "unset": nil},
	}))
	require.Equal(t, "identifier_fields identifier_fields: id / ; partition_by partition_by:  / region; sort_by sort_by: region / ; "+
		"property empty:  / ; property owner: ops / sales; property unset:  / ", brief(drift(t, s, inspect.Expectations{
		PartitionBy: []tabledef.PartitionTerm{}, SortBy: []tabledef.SortTerm{{Term: region}}, IdentifierFields: []tabledef.Path{{"id"}},
		Properties: map[string]*string{"owner": new("ops"), "unset": new(""), "empty": nil},
	})))
}

func TestCompactionIsNotFreshData(t *testing.T) {
	check := func(s *acctest.Synthetic, minutes float64) string {
		return codes(drift(t, s, inspect.Expectations{MaxSnapshotAge: new(time.Duration(minutes * float64(time.Minute)))}))
	}
	s := rolledBack(t, 2)
	require.Empty(t, check(s, 5))
	require.Equal(t, "stale", check(s, 4.5))
	expire(s, 4)
	require.Equal(t, "indeterminate", check(s, 4.5))
	require.Equal(t, "stale", check(s, 3))
	require.Equal(t, "stale", check(orders(t, 2), 1000))
	require.Empty(t, s.TakeReads())
}

func TestWhatHappenedSinceASnapshot(t *testing.T) {
	unlabelled := rolledBack(t, 1)
	unlabelled.Snapshots[3].Summary = nil
	for _, c := range []struct {
		table *acctest.Synthetic
		since int64
		want  string
	}{
		{rolledBack(t, 2), 5, ""},
		{rolledBack(t, 2), 2, ""},
		{rolledBack(t, 2), 1, "rewritten"},
		{rolledBack(t, 2), 3, "rolled_back"},
		{rolledBack(t, 2), 99, "expired"},
		{expire(rolledBack(t, 2), 2), 2, "expired"},
		{expire(rolledBack(t, 2), 2), 1, "indeterminate"},
		{unlabelled, 2, "indeterminate"},
		{orders(t, 2), 1, "expired"},
	} {
		require.Equal(t, c.want, codes(drift(t, c.table, inspect.Expectations{SinceID: new(id(c.since))})), "since %d", c.since)
	}
}

func TestRecordsAreNotTakenForLiveRows(t *testing.T) {
	s := orders(t, 2)
	check := func(least int64) string { return brief(drift(t, s, inspect.Expectations{MinRecords: &least})) }
	require.Equal(t, "too_few_records min_records: 1 / 0", check(1))

	s.Commit(table.OpAppend, s.Manifest(s.File("a", data, 100, 1, "eu")))
	require.Empty(t, check(100))
	require.Equal(t, []string{"metadata/snap-1.avro"}, s.TakeReads())

	s.Commit(table.OpDelete, s.Manifest(s.File("p", positions, 10, 1, "eu")))
	require.Empty(t, check(90))
	require.Equal(t, []string{"metadata/snap-2.avro", "metadata/m2.avro"}, s.TakeReads())
	require.Equal(t, "indeterminate min_records: 91 / 90 to 100", check(91))
	require.Equal(t, "too_few_records min_records: 101 / 90 to 100", check(101))

	snapshot := s.Commit(table.OpDelete, s.Manifest(s.File("e", equality, 1, 1, "eu")))
	require.Equal(t, "indeterminate min_records: 1 / 0 to 100", check(1))
	require.Empty(t, check(0))

	s.TakeReads()
	snapshot.Summary.Properties = iceberg.Properties{"total-records": "100", "total-delete-files": "2", "total-position-deletes": "10", "total-equality-deletes": "1"}
	require.Equal(t, "indeterminate min_records: 1 / 0 to 100", check(1))
	require.Empty(t, drift(t, s, inspect.Expectations{MaxDeleteFiles: new(int64(2))}))
	require.Equal(t, "too_many_delete_files max_delete_files: 1 / 2", brief(drift(t, s, inspect.Expectations{MaxDeleteFiles: new(int64(1))})))
	require.Empty(t, s.TakeReads())
}

func TestSmallFiles(t *testing.T) {
	s := orders(t, 2)
	s.Commit(table.OpAppend, s.Manifest(s.File("a", data, 1, 1<<20-1, "eu"), s.File("b", data, 1, 1<<20, "eu")), s.Manifest(s.File("p", positions, 1, 1, "eu")))
	require.Empty(t, drift(t, s, inspect.Expectations{MaxSmallFiles: new(int64(1)), SmallFileBytes: 1 << 20}))
	require.Equal(t, "too_many_small_files max_small_files: 0 / 1", brief(drift(t, s, inspect.Expectations{MaxSmallFiles: new(int64(0)), SmallFileBytes: 1 << 20})))
}

// backwards lists in the opposite of S3's order.
type backwards struct{ *acctest.Synthetic }

func (b backwards) List(ctx context.Context, prefix, after string, found func(string) bool) error {
	var listed []string
	err := b.Synthetic.List(ctx, prefix, after, func(location string) bool {
		listed = append(listed, location)
		return true
	})
	for i := len(listed) - 1; i >= 0 && found(listed[i]); {
		i--
	}
	return err
}

func TestLargeFolderIsListedInRanges(t *testing.T) {
	s, verify := orders(t, 2), inspect.Expectations{VerifyFiles: true}
	added := make([]*iceberg.DataFileBuilder, 9000)
	for i := range added {
		added[i] = s.File(fmt.Sprint(i), data, 1, 1, "eu")
		s.Files[fmt.Sprint(s.Location, "/data/", i)] = nil
	}
	s.Commit(table.OpAppend, s.Manifest(added...))
	require.Empty(t, drift(t, s, verify))
	require.Equal(t, []string{"data/", "data/", "data/"}, s.TakeReads()[2:])

	delete(s.Files, s.Location+"/data/4000")
	for _, storage := range []inspect.Storage{s, backwards{s}} {
		reader, err := inspect.NewReader(s.Metadata(), inspect.Selector{}, storage, inspect.NewCache())
		require.NoError(t, err)
		findings, err := reader.Drift(t.Context(), verify, time.Now())
		require.NoError(t, err)
		require.Equal(t, "file_missing s3://lake/orders/data/4000: present / missing", brief(findings))
	}
}

func TestVerifyFiles(t *testing.T) {
	s, verify := orders(t, 2), inspect.Expectations{VerifyFiles: true}
	var added []*iceberg.DataFileBuilder
	for i := range 150 {
		added = append(added, s.File(fmt.Sprintf("region=%c/%03d.parquet", '東'+i%2, i), data, 1, 1, "eu"))
	}
	added = append(added, s.File("s3://lake/imported/2020/a.parquet", data, 1, 1, "eu"), s.File("s3://lake/imported/2021/a.parquet", data, 1, 1, "eu"))
	s.Commit(table.OpAppend, s.Manifest(added...))

	missing := drift(t, s, verify)
	require.Len(t, missing, 101)
	require.Equal(t, "file_missing verify_files: 0 / 152", brief(missing[100:]))

	for _, file := range added {
		s.Files[file.Build().FilePath()] = nil
	}
	s.TakeReads()
	require.Empty(t, drift(t, s, verify))
	require.Equal(t, []string{"metadata/snap-1.avro", "metadata/m0.avro", "s3://lake/imported/", "data/"}, s.TakeReads())

	s.Commit(table.OpDelete, s.Manifest(s.File("deletes.parquet", positions, 1, 1, "eu")))
	require.Equal(t, "file_missing s3://lake/orders/data/deletes.parquet: present / missing", brief(drift(t, s, verify)))

	// A bucket that cannot be listed hides nothing in the others.
	s.Commit(table.OpAppend, s.Manifest(s.File("s3://elsewhere/a.parquet", data, 1, 1, "eu")))
	require.Equal(t, "indeterminate file_missing", codes(drift(t, s, verify)))
}
