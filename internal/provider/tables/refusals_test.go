package tables_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

// Edits that would lose or misread rows, each on a table of its own that holds some.
func TestRefusalsHappenAtPlan(t *testing.T) {
	t.Parallel()
	base := cols("id:long:required = true", "email:string", "city:string", "day:date")
	with := func(i int, replacement ...string) []string {
		return append(append(append([]string{}, base[:i]...), replacement...), base[i+1:]...)
	}
	cases := []struct {
		table   string
		columns []string
		lines   string
		want    []string
	}{
		{"renamed", with(1, "mail:string"), "", []string{"column email [column-removed]",
			`{ name = "mail", type = "string", renamed_from = "email" }`, `drop_columns = ["email"]`, `keep_columns = ["email"]`}},
		{"narrowed", with(0, "id:int:required = true"), "", []string{"column id [type-change]", `{ name = "id", type = "int", renamed_from = "id_new" }`}},
		{"retyped", with(2, "city:int"), "", []string{"column city [type-change]"}},
		{"required", with(1, "email:string:required = true"), "", []string{"column email [optional-to-required]", `allow_unsafe_changes = ["email"]`}},
		{"nulls", with(1, "email:string:required = true"), `allow_unsafe_changes = ["email"]`, []string{"column email [nulls-present]"}},
		{"unfilled", append(with(1, base[1]), "late:int:required = true"), `allow_unsafe_changes = ["late"]`, []string{"column late [nulls-present]"}},
		{"added", with(1, base[1], "n:int:required = true"), "", []string{"column n [required-without-default]"}},
		{"source", with(3), `drop_columns = ["day"]`, []string{"column day [source-in-use]", "partition_by = []"}},
		{"old_source", with(3), "drop_columns = [\"day\"]\npartition_by = []", []string{"column day [old-spec-source]"}},
		{"identifier", with(0), `drop_columns = ["id"]`, []string{"column id [source-in-use]", "identifier_fields = []"}},
		{"swapped", cols(base[0], `city:string:renamed_from = "email"`, `email:string:renamed_from = "city"`, base[3]), "", []string{"column email [rename-cycle]"}},
		{"downgraded", base, "format_version = 1", []string{"[format-downgrade]"}},
	}
	l := newLake(t, acctest.Terraform)
	configure := func(edited func(table string) bool) {
		var blocks []string
		for _, c := range cases {
			switch {
			case edited(c.table):
				blocks = append(blocks, l.table(c.table, c.columns, c.lines))
			case c.table == "unfilled" && len(l.Resources()) > 0:
				blocks = append(blocks, l.table(c.table, append(with(1, base[1]), "late:int")))
			default:
				blocks = append(blocks, l.table(c.table, base, `partition_by = ["day"]`, `identifier_fields = ["id"]`))
			}
		}
		l.Config(blocks...)
	}
	none := func(string) bool { return false }
	l.Write("terraform.tfstate", `{"version":4}`)
	configure(none)
	l.Apply()
	l.cat.Python(`
import datetime
for name in catalog.list_tables("sales"):
    table = catalog.load_table(name)
    table.append(pa.Table.from_pylist([{"id": 1, "email": None, "city": "Oslo", "day": datetime.date(2024, 1, 31)}], schema=table.schema().as_arrow()))`)
	configure(none)
	l.Apply()

	l.box.ResetRequests()
	// A contradiction within the configuration stops the run before any table is planned.
	for _, static := range []bool{true, false} {
		configure(func(table string) bool { return (table == "swapped") == static })
		text := l.PlanFails()
		for _, c := range cases {
			if (c.table == "swapped") == static {
				subject := "table sales." + c.table + map[bool]string{true: ", ", false: " "}[strings.HasPrefix(c.want[0], "column")]
				containsAll(t, text, append(c.want[1:], subject+c.want[0])...)
			}
		}
	}
	require.Empty(t, l.writes())

	// With no nulls and no files in the way, the same rules let the edits through.
	l.cat.Python(`
table = catalog.load_table("sales.old_source")
table.delete()
with table.update_spec() as spec:
    spec.remove_field("day")
table.append(pa.Table.from_pylist([{"id": 2, "city": "Bergen"}], schema=table.schema().as_arrow()))
table.maintenance.expire_snapshots().by_ids([s.snapshot_id for s in table.snapshots()[:-1]]).commit()`)
	cases[4].columns, cases[4].lines = with(2, "city:string:required = true"), `allow_unsafe_changes = ["city"]`
	configure(func(table string) bool { return table == "nulls" || table == "old_source" })
	l.box.ResetRequests()
	l.Apply()
	require.Len(t, l.writes(), 2)
	for _, commit := range l.writes() {
		require.Contains(t, commit.Body, "assert-ref-snapshot-id", "a step that relies on the data asserts it")
	}
	require.Equal(t, "[1]", l.cat.Metadata("sales", "old_source").Get("partition-specs.#.spec-id").Raw)
	require.Equal(t, "[{'id': 2, 'email': None, 'city': 'Bergen'}]", l.cat.Python(`print(catalog.load_table("sales.old_source").scan().to_arrow().to_pylist())`))
}
