package inspect_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
)

// libraryEntries reads a snapshot's live entries with iceberg-go, in the order of a listing.
func libraryEntries(t *testing.T, storage inspect.Storage, snapshot *table.Snapshot) (entries []iceberg.ManifestEntry) {
	t.Helper()
	read := func(location string) *bytes.Reader {
		content, err := storage.Read(t.Context(), location, 1<<30)
		require.NoError(t, err)
		return bytes.NewReader(content)
	}
	manifests, err := iceberg.ReadManifestList(read(snapshot.ManifestList))
	require.NoError(t, err)
	for _, manifest := range manifests {
		live, err := iceberg.ReadManifest(manifest, read(manifest.FilePath()), true)
		require.NoError(t, err)
		entries = append(entries, live...)
	}
	slices.SortFunc(entries, func(a, b iceberg.ManifestEntry) int {
		return cmp.Or(cmp.Compare(max(b.SequenceNum(), 0), max(a.SequenceNum(), 0)), strings.Compare(a.DataFile().FilePath(), b.DataFile().FilePath()))
	})
	return entries
}

// plainFile is an entry without its partition values and statistics.
func plainFile(entry iceberg.ManifestEntry) inspect.File {
	f := entry.DataFile()
	return inspect.File{
		Path: f.FilePath(), Content: inspect.Content(f.ContentType()), Format: strings.ToLower(string(f.FileFormat())), Records: f.Count(), Bytes: f.FileSizeBytes(),
		SpecID: int(f.SpecID()), SnapshotID: new(entry.SnapshotID()), SequenceNumber: max(entry.SequenceNum(), 0), ReferencedDataFile: *cmp.Or(f.ReferencedDataFile(), new("")),
	}
}

func lookUp[V any](m map[int]V, key int) *V {
	if value, ok := m[key]; ok {
		return &value
	}
	return nil
}

func randomTable(t *testing.T, random *rand.Rand) *acctest.Synthetic {
	t.Helper()
	columns := make([]string, 1+random.IntN(90))
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d: string", i+1)
	}
	s := acctest.NewSynthetic(t, "t", 1+random.IntN(3), schema(t, 0, strings.Join(columns, ", ")), partitionField(1000, 1, "p", "identity"))
	for commit := range int64(1 + random.IntN(4)) {
		var manifests []iceberg.ManifestFile
		for range 1 + random.IntN(3) {
			contents := []iceberg.ManifestEntryContent{data}
			if s.Version > 1 && random.IntN(3) == 0 {
				contents = []iceberg.ManifestEntryContent{equality, positions}[:4-s.Version]
			}
			entries := make([]iceberg.ManifestEntry, 1+random.IntN(40))
			for i := range entries {
				file := s.File(fmt.Sprint(random.Uint64()), contents[random.IntN(len(contents))], 1+random.Int64N(1<<40), 1+random.Int64N(1<<40), []any{nil, "", "a", "b", "c"}[random.IntN(5)])
				counts, bounds := map[int]int64{}, map[int][]byte{}
				for range random.IntN(2 * len(columns)) {
					counts[1+random.IntN(len(columns))] = random.Int64() >> random.IntN(64)
					bounds[1+random.IntN(len(columns))] = bytes.Repeat([]byte("x"), random.IntN(80))
				}
				file.ColumnSizes(counts).NullValueCounts(counts).UpperBoundValues(bounds).SplitOffsets([]int64{4, 1 << 33})
				entries[i] = iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, nil, nil, file.Build())
				if commit > 0 && random.IntN(2) == 0 {
					older := 1 + random.Int64N(commit)
					status := []iceberg.ManifestEntryStatus{iceberg.EntryStatusEXISTING, iceberg.EntryStatusDELETED}[random.IntN(2)]
					entries[i] = iceberg.NewManifestEntry(status, new(id(older)), &older, &older, file.Build())
				}
			}
			manifests = append(manifests, s.ManifestOf(entries...))
		}
		s.Commit(table.OpOverwrite, manifests...)
	}
	return s
}

func TestAgreesWithIcebergGoOnRandomTables(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := randomTable(t, random)
		reader, column := open(t, s), 1+random.IntN(s.Schemas[0].NumFields())
		name, query := fmt.Sprint("c", column), all
		if random.IntN(2) == 0 {
			query = where("p", []*string{nil, new(""), new("b")}[random.IntN(3)])
		}

		var want []inspect.File
		var records int64
		filesByPartition := map[string]int64{}
		for _, entry := range libraryEntries(t, s, reader.Snapshot) {
			file, stored := plainFile(entry), entry.DataFile()
			file.Partition = inspect.PartitionValues{"p": nil}
			if value, ok := stored.Partition()[1000].(string); ok {
				file.Partition["p"] = &value
			}
			stats := inspect.ColumnStats{Nulls: lookUp(stored.NullValueCounts(), column)}
			if upper := lookUp(stored.UpperBoundValues(), column); upper != nil {
				stats.Upper = new(string(*upper))
			}
			file.Stats = map[string]inspect.ColumnStats{name: stats}
			if partition := partitionKey(file.Partition); query.Partition == nil || partition == partitionKey(query.Partition) {
				want = append(want, file)
				filesByPartition[partition]++
				if file.Content == inspect.Data {
					records += file.Records
				}
			}
		}

		whole := files(t, reader, query, name)
		require.Equal(t, want, whole.Rows, "seed %d", seed)
		require.Equal(t, records, whole.Totals.Records)

		partitions, err := reader.Partitions(t.Context(), query)
		require.NoError(t, err)
		require.Equal(t, whole.Totals, partitions.Totals)
		require.Len(t, partitions.Rows, len(filesByPartition))
		for _, p := range partitions.Rows {
			require.Equal(t, filesByPartition[partitionKey(p.Values)], p.DataFiles+p.DeleteFiles)
		}

		for i, file := range files(t, reader, query).Rows {
			file.Stats = want[i].Stats
			require.Equal(t, want[i], file, "without statistics, seed %d", seed)
		}

		query.Limit = 1 + random.IntN(10)
		limited := files(t, reader, query, name)
		require.Equal(t, want[:min(query.Limit, len(want))], limited.Rows, "seed %d", seed)
		require.Equal(t, whole.Totals, limited.Totals)
		require.EqualValues(t, len(want), limited.Total)
	}
}

func partitionKey(values inspect.PartitionValues) string { return *cmp.Or(values["p"], new("null")) }

// folder serves the public tables, whose paths are relative to it.
type folder string

func (f folder) Read(_ context.Context, location string, _ int64) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(f), location))
}

func (folder) List(context.Context, string, string, func(string) bool) error {
	return errors.ErrUnsupported
}

func publicTables(t *testing.T) folder {
	t.Helper()
	dir := os.Getenv("LAKEHOUSE_TEST_DATA")
	if dir == "" {
		t.Skip("LAKEHOUSE_TEST_DATA is not set")
	}
	return folder(filepath.Join(dir, "tables"))
}

func (f folder) metadata(t *testing.T, pattern string) (found []table.Metadata) {
	t.Helper()
	for depth := range 4 {
		name, file, _ := strings.Cut(pattern, "/")
		paths, err := filepath.Glob(filepath.Join(string(f), "data/persistent", name, strings.Repeat("*/", depth), "metadata", file+".metadata.json"))
		require.NoError(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			meta, err := table.ParseMetadataBytes(content)
			require.NoError(t, err, path)
			found = append(found, meta)
		}
	}
	require.NotEmpty(t, found, pattern)
	return found
}

func TestAgreesWithIcebergGoOnPublicTables(t *testing.T) {
	storage, compared := publicTables(t), 0
	for _, meta := range storage.metadata(t, "*/*") {
		for _, snapshot := range meta.Snapshots() {
			reader, err := inspect.NewReader(meta, inspect.Selector{ID: &snapshot.SnapshotID}, storage, inspect.NewCache())
			require.NoError(t, err)
			if _, err := storage.Read(t.Context(), snapshot.ManifestList, 0); err != nil {
				_, err = reader.Files(t.Context(), all, nil)
				require.ErrorContains(t, err, snapshot.ManifestList)
				continue
			}
			var want []inspect.File
			for _, entry := range libraryEntries(t, storage, &snapshot) {
				want = append(want, plainFile(entry))
			}
			got := files(t, reader, all).Rows
			for i := range got {
				got[i].Partition, got[i].Stats = nil, nil
			}
			require.Equal(t, want, got, snapshot.ManifestList)
			compared += len(want)
		}
	}
	require.Greater(t, compared, 100)
}

// describeFiles prints, as JSON by table, a line for each file with its partition and every top-level column's bounds.
const describeFiles = `
import datetime, glob
from pyiceberg.table import StaticTable
os.chdir(os.environ["TABLES"])
def text(v):
    if isinstance(v, datetime.datetime):
        return v.isoformat().replace("+00:00", "Z").replace("000Z", "Z")
    return "null" if v is None else str(v).lower() if isinstance(v, bool) else str(v)
lines = {}
for pattern in os.environ["PATTERNS"].split():
    name, file = pattern.split("/")
    table = StaticTable.from_metadata(glob.glob(f"data/persistent/{name}/**/{file}.metadata.json", recursive=True)[0])
    lines[pattern] = sorted(" ".join([
        f["file_path"], str(f["content"]), str(f["record_count"]),
        *(f"{p.name}={text(f['partition'][p.name])}" for p in sorted(table.specs()[f["spec_id"]].fields, key=lambda p: p.name)),
        *(f"{text(m['lower_bound'])}..{text(m['upper_bound'])}" for m in f["readable_metrics"].values()),
    ]) for f in table.inspect.files().to_pylist())
print(json.dumps(lines))`

func TestAgreesWithPyIcebergOnPublicTables(t *testing.T) {
	storage := publicTables(t)
	patterns := []string{
		"partition_decimal_integer/v2", "partition_timestamptz/00001*", "hive_partitioned_table/v4", "null_stats/00003*",
		"equality_deletes/v7", "legacy_bare_deletion_vector/00002*", "iceberg_v1_repro/00003*", "name_mapping/v7",
	}
	result := acctest.Python(t, describeFiles, "TABLES="+string(storage), "PATTERNS="+strings.Join(patterns, " "))
	require.Zero(t, result.ExitCode, result.Output)
	var want map[string][]string
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &want))

	text := func(s *string) string { return *cmp.Or(s, new("null")) }
	for _, pattern := range patterns {
		meta := storage.metadata(t, pattern)[0]
		reader, err := inspect.NewReader(meta, inspect.Selector{}, storage, inspect.NewCache())
		require.NoError(t, err)
		var columns, got []string
		for _, field := range meta.CurrentSchema().Fields() {
			columns = append(columns, field.Name)
		}
		for _, f := range files(t, reader, all, columns...).Rows {
			line := []string{f.Path, fmt.Sprint(int(f.Content), f.Records)}
			for _, name := range slices.Sorted(maps.Keys(f.Partition)) {
				line = append(line, name+"="+text(f.Partition[name]))
			}
			for _, column := range columns {
				line = append(line, text(f.Stats[column].Lower)+".."+text(f.Stats[column].Upper))
			}
			got = append(got, strings.Join(line, " "))
		}
		require.NotEmpty(t, got)
		require.ElementsMatch(t, want[pattern], got, pattern)
	}
}

func TestPublicMetadataWithoutItsFiles(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(string(publicTables(t)), "../apache-iceberg/TableMetadataV2Valid.json"))
	require.NoError(t, err)
	meta, err := table.ParseMetadataBytes(content)
	require.NoError(t, err)
	first, err := inspect.Select(meta, inspect.Selector{AsOf: new(time.UnixMilli(1555100955769))})
	require.NoError(t, err)
	require.EqualValues(t, 3051729675574597004, first.SnapshotID)
	require.Nil(t, inspect.SchemaOf(meta, first), "it names no schema, and the table has two")
	require.Nil(t, inspect.Counter(first, "total-records"))
	require.Equal(t, 3, inspect.SchemaOf(meta, meta.CurrentSnapshot()).NumFields())
}
