package acctest

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

// Synthetic is a table that is put together in memory, for histories, sizes and damage that an engine would be slow or unwilling to make.
// It is also the storage of its files.
type Synthetic struct {
	Location string
	Version  int
	// The last of Schemas and of Specs is current.
	Schemas    []*iceberg.Schema
	Specs      []iceberg.PartitionSpec
	Properties map[string]string
	Snapshots  []table.Snapshot
	Log        []table.SnapshotLogEntry
	Refs       map[string]table.SnapshotRef
	Files      map[string][]byte
	// Clock is the time of the last commit. Each one advances it by a minute.
	Clock time.Time

	t       testing.TB
	commits int64
	mu      sync.Mutex
	reads   []string
}

// NewSynthetic starts a table without snapshots at s3://lake/<name>.
func NewSynthetic(t testing.TB, name string, version int, schema *iceberg.Schema, partitionBy ...iceberg.PartitionField) *Synthetic {
	t.Helper()
	return &Synthetic{
		Location: "s3://lake/" + name, Version: version, Schemas: []*iceberg.Schema{schema}, Specs: []iceberg.PartitionSpec{iceberg.NewPartitionSpecID(0, partitionBy...)},
		Refs: map[string]table.SnapshotRef{}, Files: map[string][]byte{}, Clock: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), t: t,
	}
}

// SnapshotID is the id of the nth commit, from 1. It is too large for a float64.
func SnapshotID(n int64) int64 { return 1<<62 + n }

func (s *Synthetic) schema() *iceberg.Schema     { return s.Schemas[len(s.Schemas)-1] }
func (s *Synthetic) spec() iceberg.PartitionSpec { return s.Specs[len(s.Specs)-1] }

// File describes a Parquet file under the table's data folder, given a value for each field of the current spec.
func (s *Synthetic) File(name string, content iceberg.ManifestEntryContent, records, size int64, partition ...any) *iceberg.DataFileBuilder {
	s.t.Helper()
	spec, values := s.spec(), map[int]any{}
	for i, value := range partition {
		values[spec.Field(i).FieldID] = value
	}
	if !strings.Contains(name, "://") {
		name = s.Location + "/data/" + name
	}
	file, err := iceberg.NewDataFileBuilder(spec, content, name, iceberg.ParquetFile, values, nil, nil, records, size)
	require.NoError(s.t, err)
	if content == iceberg.EntryContentEqDeletes {
		file.EqualityFieldIDs([]int{1})
	}
	return file
}

// Manifest writes a manifest that adds files in the next commit.
func (s *Synthetic) Manifest(files ...*iceberg.DataFileBuilder) iceberg.ManifestFile {
	s.t.Helper()
	entries := make([]iceberg.ManifestEntry, len(files))
	for i, file := range files {
		entries[i] = iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, nil, nil, file.Build())
	}
	return s.ManifestOf(entries...)
}

// ManifestOf writes a manifest for the next commit, with iceberg-go's writer.
func (s *Synthetic) ManifestOf(entries ...iceberg.ManifestEntry) iceberg.ManifestFile {
	s.t.Helper()
	content := iceberg.ManifestContentData
	if entries[0].DataFile().ContentType() != iceberg.EntryContentData {
		content = iceberg.ManifestContentDeletes
	}
	var file bytes.Buffer
	writer, err := iceberg.NewManifestWriter(s.Version, &file, s.spec(), s.schema(), SnapshotID(s.commits+1), iceberg.WithManifestWriterContent(content))
	require.NoError(s.t, err)
	for _, entry := range entries {
		write := map[iceberg.ManifestEntryStatus]func(iceberg.ManifestEntry) error{
			iceberg.EntryStatusADDED: writer.Add, iceberg.EntryStatusEXISTING: writer.Existing, iceberg.EntryStatusDELETED: writer.Delete,
		}
		require.NoError(s.t, write[entry.Status()](entry))
	}
	require.NoError(s.t, writer.Close())
	location := fmt.Sprintf("%s/metadata/m%d.avro", s.Location, len(s.Files))
	s.Files[location] = file.Bytes()
	manifest, err := writer.ToManifestFile(location, int64(file.Len()), iceberg.WithManifestFileContent(content))
	require.NoError(s.t, err)
	return manifest
}

// Commit adds a snapshot on main with the manifests of its parent and these, and returns it for editing.
// If there are none to add, it shares its parent's manifest list.
func (s *Synthetic) Commit(operation table.Operation, added ...iceberg.ManifestFile) *table.Snapshot {
	s.t.Helper()
	s.commits++
	snapshot := table.Snapshot{
		SnapshotID: SnapshotID(s.commits), TimestampMs: s.Clock.Add(time.Minute).UnixMilli(), SchemaID: &s.schema().ID,
		Summary: &table.Summary{Operation: operation, Properties: iceberg.Properties{}},
	}
	if s.Version > 1 {
		snapshot.SequenceNumber = s.commits
	}
	if s.Version > 2 {
		snapshot.FirstRowID, snapshot.AddedRows = new(int64(0)), new(int64(0))
	}
	for i := len(s.Snapshots) - 1; i >= 0 && snapshot.ParentSnapshotID == nil; i-- {
		if parent := s.Snapshots[i]; parent.SnapshotID == s.Refs[table.MainBranch].SnapshotID {
			snapshot.ParentSnapshotID, snapshot.ManifestList = &parent.SnapshotID, parent.ManifestList
		}
	}
	if len(added) > 0 || snapshot.ManifestList == "" {
		if snapshot.ManifestList != "" {
			inherited, err := iceberg.ReadManifestList(bytes.NewReader(s.Files[snapshot.ManifestList]))
			require.NoError(s.t, err)
			added = append(added, inherited...)
		}
		var list bytes.Buffer
		require.NoError(s.t, iceberg.WriteManifestList(s.Version, &list, snapshot.SnapshotID, snapshot.ParentSnapshotID, &snapshot.SequenceNumber, 0, added))
		snapshot.ManifestList = fmt.Sprintf("%s/metadata/snap-%d.avro", s.Location, s.commits)
		s.Files[snapshot.ManifestList] = list.Bytes()
	}
	s.Snapshots = append(s.Snapshots, snapshot)
	s.SetCurrent(snapshot.SnapshotID)
	return &s.Snapshots[len(s.Snapshots)-1]
}

// SetCurrent moves main, as a rollback does.
func (s *Synthetic) SetCurrent(id int64) {
	s.Clock = s.Clock.Add(time.Minute)
	s.Refs[table.MainBranch] = table.SnapshotRef{SnapshotID: id, SnapshotRefType: table.BranchRef}
	s.Log = append(s.Log, table.SnapshotLogEntry{SnapshotID: id, TimestampMs: s.Clock.UnixMilli()})
}

// Document is the metadata file.
func (s *Synthetic) Document() string {
	s.t.Helper()
	spec := s.spec()
	document := map[string]any{
		"format-version": s.Version, "table-uuid": uuid.NewSHA1(uuid.NameSpaceURL, []byte(s.Location)), "location": s.Location,
		"last-updated-ms": s.Clock.UnixMilli(), "last-column-id": 999, "last-partition-id": 1999,
		"schemas": s.Schemas, "current-schema-id": s.schema().ID, "partition-specs": s.Specs, "default-spec-id": spec.ID(),
		"sort-orders": []table.SortOrder{table.UnsortedSortOrder}, "default-sort-order-id": 0, "refs": s.Refs,
	}
	if s.Properties != nil {
		document["properties"] = s.Properties
	}
	if main, ok := s.Refs[table.MainBranch]; ok {
		document["current-snapshot-id"], document["snapshots"], document["snapshot-log"] = main.SnapshotID, s.Snapshots, s.Log
	}
	if s.Version > 1 {
		document["last-sequence-number"] = s.commits
	}
	if s.Version > 2 {
		document["next-row-id"] = 0
	}
	return encode(s.t, document)
}

// Metadata is the parsed Document.
func (s *Synthetic) Metadata() table.Metadata {
	s.t.Helper()
	metadata, err := table.ParseMetadataString(s.Document())
	require.NoError(s.t, err)
	return metadata
}

// Register uploads the table to the sandbox's bucket "lake", and enters it in that bucket's catalog.
func (s *Synthetic) Register(box *Sandbox, namespace, name string) {
	s.t.Helper()
	location := s.Location + "/metadata/00000-" + uuid.NewString() + ".metadata.json"
	s.Files[location] = []byte(s.Document())
	for location, content := range s.Files {
		require.NoError(s.t, box.PutObject("lake", strings.TrimPrefix(location, "s3://lake/"), content))
	}
	box.Catalog("lake").Do("POST", NamespacePath(namespace)+"/register", fmt.Sprintf(`{"name":%q,"metadata-location":%q}`, name, location))
}

// Read serves Files.
func (s *Synthetic) Read(_ context.Context, location string, maxBytes int64) ([]byte, error) {
	s.note(location)
	content, ok := s.Files[location]
	switch {
	case !ok:
		return nil, fs.ErrNotExist
	case int64(len(content)) > maxBytes:
		return nil, bytes.ErrTooLarge
	}
	return content, nil
}

// List serves Files, and refuses any bucket but the table's.
func (s *Synthetic) List(_ context.Context, prefix, after string, found func(string) bool) error {
	s.note(prefix)
	if !strings.HasPrefix(prefix, "s3://lake/") {
		return fs.ErrPermission
	}
	for _, location := range slices.Sorted(maps.Keys(s.Files)) {
		if strings.HasPrefix(location, prefix) && location > after && !found(location) {
			break
		}
	}
	return nil
}

func (s *Synthetic) note(location string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads = append(s.reads, strings.TrimPrefix(location, s.Location+"/"))
}

// TakeReads returns what was read or listed since the last call, relative to Location.
func (s *Synthetic) TakeReads() (reads []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reads, s.reads = s.reads, nil
	return reads
}
