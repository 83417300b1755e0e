package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

func TestPyIcebergWritesEvolvesAndReads(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := box.NewCatalog("lake")
	assert.Equal(t, "[1, 2, 3] [1, 2] [7] 1500000", catalog.Python(`
from pyiceberg.types import StringType
catalog.create_namespace("sales")
rows = pa.table({"id": [1, 2], "region": ["eu west", "a+b/ü"]})
table = catalog.create_table("sales.orders", rows.schema)
table.update_spec().add_identity("region").commit()
table.append(rows)
first = table.current_snapshot().snapshot_id
table.manage_snapshots().create_tag(first, "first").commit()
table.update_schema().add_column("note", StringType()).commit()
table = catalog.rename_table("sales.orders", "sales.moved")
table.append(pa.table({"id": [3], "region": ["us"], "note": ["x"]}))

with catalog.create_table_transaction("sales.staged", rows.schema, properties={"format-version": "1"}) as staged:
    staged.append(pa.table({"id": [7], "region": ["us"]}))
assert catalog.load_table("sales.staged").format_version == 1
copy = catalog.register_table("sales.copy", table.metadata_location)

# Large enough for a multipart upload.
noise = pa.table({"id": pa.Array.from_buffers(pa.int64(), 1500000, [None, pa.py_buffer(os.urandom(12000000))])})
large = catalog.create_table("sales.large", noise.schema)
large.append(noise)

ids = lambda scan: sorted(scan.to_arrow()["id"].to_pylist())
print(ids(copy.scan()), ids(table.scan().use_ref("first")), ids(catalog.load_table("sales.staged").scan()), large.scan().to_arrow().num_rows)
`))

	reader := catalog.WithToken(box.TokenWith(store.CatalogRead, store.StorageRead)).TryPython(`
table = catalog.load_table("sales.staged")
rows = table.scan().to_arrow()
print("read", rows.num_rows, flush=True)
table.append(rows)
`)
	assert.Contains(t, reader.Output, "read 1")
	assert.Contains(t, reader.Output, "ACCESS_DENIED")
	assert.Len(t, catalog.Metadata("sales", "staged").Get("snapshots").Array(), 1)
}

func TestTrinoWritesEvolvesAndReads(t *testing.T) {
	t.Parallel()
	catalog := acctest.NewSandbox(t).NewCatalog("lake")
	trino := catalog.Trino()
	for _, statement := range []string{
		`CREATE SCHEMA sales`,
		`CREATE TABLE sales.orders (id integer, at timestamp(6), address row(city varchar)) WITH (partitioning = ARRAY['day(at)', 'bucket(id, 4)'])`,
		`INSERT INTO sales.orders VALUES (1, TIMESTAMP '2026-01-01 10:00:00', row('Oslo')), (2, TIMESTAMP '2026-01-01 11:00:00', row('Bern'))`,
		`ALTER TABLE sales.orders ALTER COLUMN id SET DATA TYPE bigint`,
		`ALTER TABLE sales.orders ADD COLUMN note varchar`,
		`DELETE FROM sales.orders WHERE id = 2`,
		`ALTER TABLE sales.orders RENAME TO sales.moved`,
		`CREATE TABLE sales.copy WITH (format_version = 1, sorted_by = ARRAY['id']) AS SELECT id, address FROM sales.moved`,
	} {
		trino.Query(statement)
	}
	require.JSONEq(t, `[[1, "Oslo"]]`, trino.Query(`SELECT id, address.city FROM sales.copy`).Raw)
	assert.EqualValues(t, 1, catalog.Metadata("sales", "copy").Get("format-version").Int())
	trino.Query(`DROP TABLE sales.copy`)
	assert.JSONEq(t, `[["moved"]]`, trino.Query(`SHOW TABLES FROM sales`).Raw)
}
