package inspect_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
)

// rewrite puts each record of an Avro file in an uncompressed block of its own, after editing it.
func rewrite(t testing.TB, file []byte, edit func(record map[string]any)) []byte {
	t.Helper()
	reader, err := ocf.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	var out bytes.Buffer
	text := string(reader.Metadata()["avro.schema"])
	writer, err := ocf.NewWriter(&out, avro.MustParse(text), ocf.WithSchema(text), ocf.WithBlockCount(1))
	require.NoError(t, err)
	for record := map[string]any{}; reader.Decode(&record) == nil; record = map[string]any{} {
		edit(record)
		require.NoError(t, writer.Encode(record))
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

// blocky has two manifests of three files, which can be cut between any two records, as can their list.
func blocky(t testing.TB, version int, editList func(map[string]any)) (s *acctest.Synthetic, list, manifest string) {
	t.Helper()
	s = orders(t, version)
	var manifests []iceberg.ManifestFile
	for _, region := range []string{"eu", "us"} {
		file := func(name string) *iceberg.DataFileBuilder {
			return s.File(region+name, data, 10, 100, region).LowerBoundValues(map[int][]byte{2: []byte(region)})
		}
		manifests = append(manifests, s.Manifest(file("1"), file("2"), file("3")))
	}
	snapshot := s.Commit(table.OpAppend, manifests...)
	snapshot.Summary.Properties = iceberg.Properties{"total-data-files": "6", "total-records": "60"}
	list, manifest = snapshot.ManifestList, manifests[0].FilePath()
	s.Files[manifest] = rewrite(t, s.Files[manifest], func(map[string]any) {})
	s.Files[list] = rewrite(t, s.Files[list], func(record map[string]any) {
		record["manifest_length"] = len(s.Files[fmt.Sprint(record["manifest_path"])])
		editList(record)
	})
	return s, list, manifest
}

func keep(map[string]any) {}

func withoutCounts(record map[string]any) {
	for name := range record {
		if bytes.HasSuffix([]byte(name), []byte("_count")) {
			record[name] = nil
		}
	}
}

func totalsOf(t testing.TB, s *acctest.Synthetic, meta table.Metadata) (inspect.Totals, error) {
	t.Helper()
	// A fetch can outlive the scan that failed, so it gets files that the test will not change.
	reader, err := inspect.NewReader(meta, inspect.Selector{}, &acctest.Synthetic{Files: maps.Clone(s.Files)}, inspect.NewCache())
	require.NoError(t, err)
	listing, err := reader.Files(t.Context(), all, []string{"id", "region"})
	if err != nil {
		return inspect.Totals{}, err
	}
	return listing.Totals, nil
}

func TestEveryTruncationIsAnErrorNamingTheFile(t *testing.T) {
	cutEverywhere := func(s *acctest.Synthetic, location string) {
		meta, whole := s.Metadata(), s.Files[location]
		totals, err := totalsOf(t, s, meta)
		require.NoError(t, err)
		require.EqualValues(t, 60, totals.Records)
		// All cuts within the header are alike, and it is most of the file.
		firstBlock := bytes.Index(whole, whole[len(whole)-16:])
		for size := range whole {
			if size > firstBlock || size%97 == 0 {
				s.Files[location] = whole[:size]
				_, err := totalsOf(t, s, meta)
				require.ErrorContains(t, err, location, "cut at %d of %d", size, len(whole))
			}
		}
		delete(s.Files, location)
		_, err = totalsOf(t, s, meta)
		require.ErrorContains(t, err, location)
		s.Files[location] = whole
	}
	s, list, manifest := blocky(t, 2, keep)
	cutEverywhere(s, list)
	cutEverywhere(s, manifest)
	s, _, manifest = blocky(t, 1, withoutCounts)
	cutEverywhere(s, manifest)
}

func TestManifestThatContradictsItsList(t *testing.T) {
	for want, edit := range map[string]func(map[string]any){
		"more than the 2 live files":         func(m map[string]any) { m["added_files_count"] = 2 },
		"more than the 0 live files":         func(m map[string]any) { m["added_files_count"] = 0 },
		"but the manifest list counts 31":    func(m map[string]any) { m["added_rows_count"] = 31 },
		"spec 9, which the table does not":   func(m map[string]any) { m["partition_spec_id"] = 9 },
		"is not a manifest: it lacks field ": func(m map[string]any) { m["manifest_path"] = "s3://lake/orders/metadata/snap-1.avro" },
	} {
		s, _, _ := blocky(t, 2, edit)
		_, err := totalsOf(t, s, s.Metadata())
		require.ErrorContains(t, err, want)
	}

	s, _, manifest := blocky(t, 2, keep)
	s.Files[manifest] = make([]byte, 1<<20)
	_, err := totalsOf(t, s, s.Metadata())
	require.ErrorIs(t, err, bytes.ErrTooLarge)
}

func TestOneWrongSummaryCounterIsTolerated(t *testing.T) {
	for _, key := range []string{"total-data-files", "total-records"} {
		s, _, _ := blocky(t, 2, keep)
		s.Snapshots[0].Summary.Properties[key] = "999"
		require.Equal(t, inspect.Totals{DataFiles: 6, Records: 60, Bytes: 600}, files(t, open(t, s), all).Totals)
	}
}

func TestListThatDoesNotCountRows(t *testing.T) {
	s, _, _ := blocky(t, 2, func(m map[string]any) { m["added_rows_count"] = 0 })
	require.Empty(t, drift(t, s, inspect.Expectations{MinRecords: new(int64(60))}))
}

func TestSnapshotThatNamesItsManifestsItself(t *testing.T) {
	s := orders(t, 1)
	manifest := s.Manifest(s.File("f", data, 5, 1, "eu"))
	snapshot := s.Commit(table.OpAppend, manifest)
	snapshot.ManifestList, snapshot.ManifestLocations = "", []string{manifest.FilePath()}
	require.Equal(t, inspect.PartitionValues{"region": new("eu")}, files(t, open(t, s), all).Rows[0].Partition)
	require.Len(t, s.TakeReads(), 1)
}

// FuzzManifests damages a manifest or its list. Whatever is accepted still has the rows that the other one counts.
func FuzzManifests(f *testing.F) {
	s, list, manifest := blocky(f, 2, keep)
	meta, locations := s.Metadata(), map[bool]string{true: list, false: manifest}
	for isList, location := range locations {
		whole := s.Files[location]
		f.Add(isList, whole)
		for at := len(whole) - 1; at > len(whole)-120; at -= 3 {
			f.Add(isList, slices.Concat(whole[:at], []byte{whole[at] ^ 0x83}, whole[at+1:]))
		}
	}
	f.Fuzz(func(t *testing.T, isList bool, content []byte) {
		location := locations[isList]
		whole := s.Files[location]
		s.Files[location] = content
		defer func() { s.Files[location] = whole }()
		if totals, err := totalsOf(t, s, meta); err == nil {
			require.GreaterOrEqual(t, totals.Records+totals.PositionDeletes+totals.EqualityDeletes, int64(60))
		}
	})
}
