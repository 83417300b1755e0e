package benchmark_test

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

const (
	filesPerManifest = 1000
	// distinctManifests are written, and then stored under as many names as a table needs. No reader gains from that.
	distinctManifests = 20
)

//go:embed testdata/manifests.py
var manifestWriter string

// lake is a sandbox with the namespace "bench", whose tables have 20 columns and 365 partitions.
type lake struct {
	*acctest.Sandbox
	catalog *acctest.Catalog
	b       *testing.B
	// dir has the written manifests, and rows their row counts.
	dir  string
	rows []string
}

func newLake(b *testing.B) *lake {
	b.Helper()
	l := &lake{Sandbox: acctest.NewSandbox(b), b: b, dir: b.TempDir()}
	l.catalog = l.NewCatalog("lake")
	l.catalog.CreateNamespace("bench")
	written := acctest.Python(b, manifestWriter, "METADATA="+l.emptyTable("events").Document(), "OUT="+l.dir,
		fmt.Sprint("COUNT=", distinctManifests), fmt.Sprint("SNAPSHOT=", acctest.SnapshotID(1)))
	require.Zero(b, written.ExitCode, written.Output)
	l.rows = strings.Fields(written.Stdout)
	return l
}

func (l *lake) emptyTable(name string) *acctest.Synthetic {
	fields := []iceberg.NestedField{{ID: 1, Name: "day", Type: iceberg.DateType{}}}
	for id := 2; id <= 20; id++ {
		types := []iceberg.Type{iceberg.Int64Type{}, iceberg.Int64Type{}, iceberg.StringType{}, iceberg.Float64Type{}}
		fields = append(fields, iceberg.NestedField{ID: id, Name: fmt.Sprint("c", id), Type: types[id%len(types)]})
	}
	return acctest.NewSynthetic(l.b, name, 2, iceberg.NewSchema(0, fields...),
		iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "day", Transform: iceberg.IdentityTransform{}})
}

// addTable registers a table whose manifests are laid out as by the writer "pyiceberg" or "java", and returns its row count.
func (l *lake) addTable(name, writer string, manifests, snapshots int) (records int64) {
	l.b.Helper()
	synthetic := l.emptyTable(name)
	contents := make([][]byte, distinctManifests)
	var list []iceberg.ManifestFile
	for i := range manifests {
		rows, err := strconv.ParseInt(l.rows[i%distinctManifests], 10, 64)
		require.NoError(l.b, err)
		if i < distinctManifests {
			contents[i], err = os.ReadFile(filepath.Join(l.dir, fmt.Sprintf("%s-%d.avro", writer, i)))
			require.NoError(l.b, err)
		}
		location, content := fmt.Sprintf("%s/metadata/m%d.avro", synthetic.Location, i), contents[i%distinctManifests]
		synthetic.Files[location], records = content, records+rows
		list = append(list, iceberg.NewManifestFile(2, location, int64(len(content)), 0, acctest.SnapshotID(1)).
			SequenceNum(1, 1).AddedFiles(filesPerManifest).AddedRows(rows).Build())
	}
	for range snapshots {
		summary := synthetic.Commit(table.OpAppend, list...).Summary.Properties
		for _, key := range []string{"added-data-files", "added-records", "added-files-size", "changed-partition-count", "total-files-size"} {
			summary[key] = "123456"
		}
		for _, key := range []string{"total-delete-files", "total-position-deletes", "total-equality-deletes"} {
			summary[key] = "0"
		}
		summary["total-records"], summary["total-data-files"], list = fmt.Sprint(records), fmt.Sprint(manifests*filesPerManifest), nil
	}
	synthetic.Register(l.Sandbox, "bench", name)
	return records
}

// source is a data source about a table, with a postcondition that shows that the work was done.
func (l *lake) source(kind, name, arguments, condition string) string {
	address := fmt.Sprintf("namespace = \"bench\"\ntable = %q", name)
	switch kind {
	case "table":
		address = fmt.Sprintf("namespace = \"bench\"\nname = %q", name)
	case "tables", "namespaces":
		address = ""
	}
	return fmt.Sprintf(`data "lakehouse_%s" "it" {
  catalog = %q
  %s
  %s
  lifecycle {
    postcondition {
      condition     = %s
      error_message = "Wrong result."
    }
  }
}`, kind, l.catalog.Warehouse, address, arguments, condition)
}
