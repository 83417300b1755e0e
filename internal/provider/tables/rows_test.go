package tables_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

// migration is one edit of a table, and one row written after it.
type migration struct {
	columns []string
	lines   string
	// insert is the new row's values, and selected and rows what every row must then read as.
	insert, selected, rows string
}

const (
	idColumn = "id:long:required = true"
	atColumn = "at:timestamptz"
	at       = "TIMESTAMP '2024-01-31 09:30:00 UTC'"
)

var tenSteps = []migration{
	{cols("id:int:required = true", atColumn, "amount:decimal(6, 2)", "email:string", "address:struct<city string, fax string>"), `partition_by = ["day(at)"]`,
		"1, " + at + ", 1.50, 'a@x', ROW('Oslo', '55')", "amount, email, address.city", "1.50 a@x Oslo"},
	// 1: add in the middle, and inside a struct
	{cols("id:int:required = true", atColumn, "amount:decimal(6, 2)", "phone:string", "email:string", "address:struct<zip string, city string, fax string>"), "",
		"2, " + at + ", 2.50, '22', 'b@x', ROW('0150', 'Bergen', '66')", "phone, email, address.zip, address.city", "None a@x None Oslo|22 b@x 0150 Bergen"},
	// 2: rename and promote
	{cols(idColumn, atColumn, `total:decimal(12, 2):renamed_from = "amount"`, "phone:string", "email:string", "address:struct<zip string, city string, fax string>"), "",
		"3000000000, " + at + ", 1234567.50, '33', 'c@x', NULL", "id, total", "1 1.50|2 2.50|3000000000 1234567.50"},
	// 3: reorder, and bucket as well
	{cols(idColumn, atColumn, "email:string", "phone:string", "total:decimal(12, 2)", "address:struct<city string, zip string, fax string>"), `partition_by = ["day(at)", "bucket(4, id)"]`,
		"4, " + at + ", 'd@x', '44', 4.50, ROW('Bodø', '8000', '77')", "email, phone, address.city", "a@x None Oslo|b@x 22 Bergen|d@x 44 Bodø|c@x 33 None"},
	// 4: drop, at two levels
	{cols(idColumn, atColumn, "phone:string", "total:decimal(12, 2)", "address:struct<city string, zip string>"), `drop_columns = ["email", "address.fax"]`,
		"5, " + at + ", '55', 5.50, NULL", "phone", "None|22|44|55|33"},
	// 5: the dropped name returns empty
	{cols(idColumn, atColumn, "phone:string", "total:decimal(12, 2)", "address:struct<city string, zip string>", "email:string", "items:list<struct<sku string, n int>>"), `sort_by = ["total desc"]`,
		"6, " + at + ", '66', 6.50, NULL, 'f@x', ARRAY[ROW('pen', 2)]", "email", "None|None|None|None|f@x|None"},
	// 6: rename a partition source, and take its name for a new column
	{cols(idColumn, `ordered_at:timestamptz:renamed_from = "at"`, "phone:string", "total:decimal(12, 2)", "address:struct<city string, zip string>", "email:string", "items:list<struct<sku string, n int>>", "at:string"), "",
		"7, " + at + ", '77', 7.50, NULL, NULL, NULL, 'shop'", "at", "None|None|None|None|None|shop|None"},
	// 7: rename and promote inside a list, and add the column for a backfill
	{cols(idColumn, "ordered_at:timestamptz", "phone:string", "total:decimal(12, 2)", "address:struct<city string, zip string>", "email:string", itemsColumn, "at:string", "phone_new:long"), `partition_by = ["bucket(4, id)"]`,
		"8, " + at + ", '88', 8.50, NULL, NULL, NULL, NULL, 88", "items[1].quantity", "None|None|None|None|2|None|None|None"},
	// 8: swap the backfilled column in
	{cols(idColumn, "ordered_at:timestamptz", swappedColumn, "total:decimal(12, 2)", "address:struct<city string, zip string>", "email:string", itemsColumn, "at:string"), `drop_columns = ["phone"]`,
		"9, " + at + ", 99, 9.50, NULL, NULL, NULL, NULL", "phone", "None|22|44|55|66|77|88|99|33"},
	// 9: the first partition field returns, and a struct is renamed
	{cols(idColumn, "ordered_at:timestamptz", "phone:long", "total:decimal(12, 2)", placeColumn, "email:string", itemsColumn, "at:string"), "partition_by = [\"bucket(4, id)\", \"day(ordered_at)\"]\nidentifier_fields = [\"id\"]",
		"10, " + at + ", 10, 10.50, ROW('Hamar', '2300'), NULL, NULL, NULL", "place.town", "Oslo|Bergen|Bodø|None|None|None|None|None|Hamar|None"},
	// 10: make optional, and stop partitioning
	{cols("id:long", "ordered_at:timestamptz", "phone:long", "total:decimal(12, 2)", placeColumn, "email:string", itemsColumn, "at:string"), "partition_by = []\nidentifier_fields = []\nsort_by = []",
		"11, NULL, 11, 11.50, NULL, NULL, NULL, NULL", "total", "1.50|2.50|4.50|5.50|6.50|7.50|8.50|9.50|10.50|11.50|1234567.50"},
}

const (
	itemsColumn   = `items:list:element = { type = "struct", fields = [{ name = "sku", type = "string" }, { name = "quantity", type = "long", renamed_from = "n" }] }`
	swappedColumn = `phone:long:renamed_from = "phone_new"`
	placeColumn   = `place:struct:renamed_from = "address", fields = [{ name = "town", type = "string", renamed_from = "city" }, { name = "zip", type = "string" }]`
	backfillStep  = 7
)

// Trino writes the rows, since PyIceberg alone cannot write day and bucket partitions. Both read them after every step.
func TestRowsSurviveTenMigrations(t *testing.T) {
	t.Parallel()
	l, weed := newLake(t, acctest.Terraform), acctest.NewSeaweedFS(t)
	weed.CreateNamespace("sales")
	trino := acctest.NewTrino(t, map[string]string{"lake": l.cat.TrinoProperties(), "weed": weed.TrinoProperties()})
	onWeed := &lake{Workspace: acctest.NewWorkspace(t, acctest.OpenTofu), cat: weed}
	onWeed.Write("provider.tf", weed.ProviderBlock())

	for name, l := range map[string]*lake{"lake": l, "weed": onWeed} {
		table := name + ".sales.orders"
		read := map[string]migration{}
		for i, step := range tenSteps {
			l.orders(step.columns, step.lines).Apply()
			trino.Query(fmt.Sprintf("INSERT INTO %s VALUES (%s)", table, step.insert))
			if i == backfillStep {
				trino.Query("UPDATE " + table + " SET phone_new = CAST(phone AS bigint)")
			}
			var rows []string
			for _, row := range trino.Query(fmt.Sprintf("SELECT %s FROM %s ORDER BY id", step.selected, table)).Array() {
				var values []string
				for _, value := range row.Array() {
					values = append(values, map[bool]string{true: "None", false: value.String()}[value.Raw == "null"])
				}
				rows = append(rows, strings.Join(values, " "))
			}
			require.Equal(t, step.rows, strings.Join(rows, "|"), "Trino on %s after step %d", name, i)
			read[l.cat.Do("GET", acctest.TablePath("sales", "orders"), "").Get("metadata").Raw] = step
		}
		l.PlanIsEmpty()
		requirePyIcebergReads(t, l.cat, read)
	}
}

// requirePyIcebergReads scans the table as each version of its metadata had it, in one run of Python.
func requirePyIcebergReads(t *testing.T, cat *acctest.Catalog, steps map[string]migration) {
	t.Helper()
	script := `
import re
from pyiceberg.table import Table
from pyiceberg.table.metadata import TableMetadataUtil
live = catalog.load_table("sales.orders")
def pick(value, path):
    for part in re.findall(r"\w+", path):
        if value == []:  # PyIceberg reads a null list of structs as empty
            value = None
        if value is not None:
            value = value[int(part) - 1] if part.isdigit() else value[part]
    return str(value)
def show(metadata, selected):
    table = Table(live.name(), TableMetadataUtil.parse_raw(metadata), live.metadata_location, live.io, catalog)
    rows = sorted(table.scan().to_arrow().to_pylist(), key=lambda row: row["id"])
    print("|".join(" ".join(pick(row, path) for path in selected.split(",")) for row in rows))
`
	var calls, want []string
	for _, metadata := range slices.Sorted(maps.Keys(steps)) {
		calls = append(calls, fmt.Sprintf("show(%q, %q)", metadata, steps[metadata].selected))
		want = append(want, steps[metadata].rows)
	}
	require.Equal(t, want, strings.Split(cat.Python(script+strings.Join(calls, "\n")), "\n"))
}

func TestPyIcebergSharesTheTable(t *testing.T) {
	t.Parallel()
	weed := acctest.NewSeaweedFS(t)
	weed.CreateNamespace("sales")
	onWeed := &lake{Workspace: acctest.NewWorkspace(t, acctest.Terraform), cat: weed}
	onWeed.Write("provider.tf", weed.ProviderBlock())
	for _, l := range []*lake{newLake(t, acctest.OpenTofu), onWeed} {
		columns := cols(idColumn, "region:string", "tags:list<string>")
		defaults := l.table("defaults", cols("id:long", "n:int:initial_default = 7"), "format_version = 3")
		snapshots := fmt.Sprintf("data \"lakehouse_snapshots\" \"s\" {\ncatalog = %q\nnamespace = \"sales\"\ntable = lakehouse_table.orders.name\n}", l.cat.Warehouse)
		l.Config(l.table("orders", columns, `partition_by = ["region"]`), defaults, snapshots).Apply()
		require.EqualValues(t, 7, l.cat.Schema("sales", "defaults").Get("fields.1.initial-default").Int(), "even where a create drops defaults")

		// Files without field ids are read through the name mapping that add_files sets.
		id := l.cat.Python(`
import pyarrow.parquet as pq
table = catalog.load_table("sales.orders")
table.append(pa.Table.from_pylist([{"id": 1, "region": "eu", "tags": ["a"]}], schema=table.schema().as_arrow()))
plain = table.location() + "/data/plain.parquet"
with table.io.new_output(plain).create() as out:
    pq.write_table(pa.table({"id": [2], "region": ["us"]}, schema=pa.schema([pa.field("id", pa.int64(), False), ("region", pa.string())])), out)
table.add_files([plain])
print(table.current_snapshot().snapshot_id)`)
		l.PlanIsEmpty()
		l.Config(l.table("orders", cols(`key:long:required = true, renamed_from = "id"`, "id:string", "region:string", "tags:list<string>")), defaults, snapshots).Apply()
		require.Equal(t, id, l.Resource("data.lakehouse_snapshots.s").Get("snapshots.0.snapshot_id").Str)
		require.Equal(t, "[(1, None, 'eu', ['a']), (2, None, 'us', None)]",
			l.cat.Python(`print(sorted(tuple(row.values()) for row in catalog.load_table("sales.orders").scan().to_arrow().to_pylist()))`))
		l.PlanIsEmpty()
	}
	// SeaweedFS answers 200 to the create of a table that exists, and has no rename.
	weed.CreateTable("sales", "taken", "id long")
	onWeed.Write("more.tf", onWeed.table("taken", cols("id:long")))
	onWeed.Write("main.tf", strings.Replace(onWeed.Read("main.tf"), `name = "defaults"`, `name = "renamed"`, 1))
	containsAll(t, onWeed.ApplyFails(), "table sales.taken already exists", "/tables/rename", "lacks this endpoint")
}
