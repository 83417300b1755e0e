package evolve_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Each case is a table's history, in declare's notation. An entry that starts with "!" is made by an
// engine; the last is planned. The outcome lists the steps unless there are errors, then the findings,
// and then the resulting columns with their ids.
var cases = []struct {
	name    string
	history []string
	want    string
}{
	{"add in the middle", []string{"a int, b int", "a int, x string, b int, y int"},
		"add column x (string) after a; add column y (int) => a1 x3 b2 y4"},
	{"nested add", []string{"m map<string, list<struct<a int>>>", "m map<string, list<struct<a int, b long>>>"},
		"add column m.value.element.b (long) => m1 key2 value3 element4 a5 b6"},
	{"reorder keeps ids", []string{"a int, b int, c int, d int", "d int, a int, b int, c int"}, "move column d first => d4 a1 b2 c3"},
	{"rename", []string{"amount int", "total long; from total amount"},
		"rename column amount to total; promote column total from int to long => total1"},
	{"rename at two levels", []string{"s struct<a int, z int>", "t struct<b int>; from t s; from t.b a; drop s.z"},
		"drop column t.z; rename column s to t; rename column t.a to b [column-dropped?] => t1 b2"},
	{"rename back", []string{"a int", "b int; from b a", "a int; from a b"}, "rename column b to a => a1"},
	{"rename and reuse the name", []string{"a int", "b int, a string; from b a"}, "rename column a to b; add column a (string) => b1 a2"},
	{"chain", []string{"a int, b int", "b int, c int; from b a; from c b"}, "rename column a to b; rename column b to c => b1 c2"},
	{"list of former names", []string{"a int", "c int; from c a b"}, "rename column a to c => c1"},
	{"two former names exist", []string{"a int, b int", "c int, b int; from c a b"}, "[rename-ambiguous]"},
	{"two heirs", []string{"a int", "b int, c int; from b a; from c a"}, "[rename-ambiguous]"},
	{"cycle", []string{"a int, b int", "a int, b int; from a b; from b a"}, "[rename-cycle]"},
	{"renamed and dropped", []string{"a int", "b int; from b a; drop a"}, "[conflicting-intent]"},
	{"undeclared rename", []string{"a int, z int", "b int, z int"}, "[column-removed]"},
	{"case edit needs renamed_from", []string{"a int", "A int"}, "[column-removed]"},
	{"case rename", []string{"a int", "A int; from A a"}, "rename column a to A => A1"},
	{"backfill and swap", []string{"a string, z int, n int", "a int, z int; from a n; drop a"},
		"drop column a; rename column n to a; move column a first [column-dropped?] => a3 z2"},
	{"stale swap spares a new backfill", []string{"a string, n int", "a int; from a n; drop a", "a int, n long; from a n; drop a"}, "add column n (long) => a2 n3"},
	{"stale swap spares an engine's column", []string{"a string, n int", "a int; from a n; drop a", "!a int, n int", "a int; from a n; drop a"}, "[undeclared-column?] => a2 n3"},
	{"stale swap spares its own column", []string{"z int, a string, n int", "z int, a int; from a n; drop a", "z int, b int; drop a"}, "[column-removed]"},
	{"stale swap is not done twice", []string{"a string, n int", "a int; from a n; drop a", "a int, n int; from a n; drop a", "a int; from a n; drop a"}, "[column-removed]"},
	{"swap entry given anew", []string{"z int, a string, n int", "z int, a int; from a n; drop a", "z int, a int", "z int; drop a"}, "drop column a [column-dropped?] => z1"},
	{"swap prepared ahead", []string{"a string", "a string, n int; from a n; drop a", "a int; from a n; drop a"}, "drop column a; rename column n to a [column-dropped?] => a2"},
	{"swap without consent", []string{"a string, n string", "a string; from a n"}, "[column-removed]"},
	{"ids are never reused", []string{"a int, b int", "a int; drop b", "a int, b int"}, "add column b (int) => a1 b3"},
	{"declared and dropped", []string{"a int", "a int; drop A"}, "[conflicting-intent]"},
	{"keep", []string{"a int, b int, c int", "a int, c int, d int; keep b; strict"}, "add column d (int) => a1 b2 c3 d4"},
	{"stale drop spares a namesake", []string{"a int, b int", "a int; drop b", "!a int, b int", "a int; drop b"}, "[undeclared-column?] => a1 b3"},
	{"drop covers an engine's field", []string{"a int, s struct<x int>", "!a int, s struct<x int, y int>", "a int; drop s"}, "[drop-covers-undeclared]"},

	{"promotions", []string{"d decimal(5,2), l list<float>, m map<int, int>", "d decimal(9,2), l list<double>, m map<int, long>"},
		"promote column d from decimal(5, 2) to decimal(9, 2); promote column l.element from float to double; promote column m.value from int to long => d1 l2 element3 m4 key5 value6"},
	{"all illegal types at once", []string{"a long, b string, c decimal(5,2), d struct<x int>, e string", "a int, b int, c decimal(6,3), d list<int>, e binary"},
		"[type-change] [type-change] [type-change] [type-change] [type-change]"},
	{"map key", []string{"m map<int, int>", "m map<long, int>"}, "[map-key-change]"},
	{"field of a map key", []string{"m map<struct<a int>, int>", "m map<struct<a int, b int>, int>"}, "[map-key-change]"},
	{"date needs format 3", []string{"d date", "d timestamp"}, "[needs-format-3]"},
	{"date with its default", []string{`d date; initial d "2024-01-31"; format 3; partition month(d)`, "d timestamp"}, "promote column d from date to timestamp => d1 / d_month1000"},
	{"partitioned date", []string{"d date; format 3; partition d", "d timestamp"}, "[type-change]"},
	{"unknown promotes", []string{"u unknown; format 3", "u string"}, "promote column u from unknown to string => u1"},
	{"optional and doc", []string{"a int not null", "a int comment 'x'"}, "make column a optional; set the doc of column a [made-optional?] => a1"},
	{"required", []string{"a int", "a int not null"}, "[optional-to-required]"},
	{"required, lifted", []string{"a int", "a int not null; unsafe a"}, "make column a required [unsafe-change?] [nulls-present if data] => a1"},
	{"required add", []string{"a int", "a int, s struct<x int> not null"}, "[required-without-default]"},
	{"required inside a new struct", []string{"a int", "a int, s struct<x int not null>"}, "add column s (struct<x: int not null>) => a1 s2 x3"},
	{"upgrade with default", []string{"a int", "a int, b int not null, v variant; initial b 7; format 3"},
		"upgrade to format version 3; add column b (int, required, with a default); add column v (variant) => a1 b2 v3"},
	{"default on format 2", []string{"a int", "a int, b int; initial b 7"}, "[needs-format-3]"},
	{"initial default is fixed", []string{"a int; initial a 1; format 3", "a int; initial a 2; write a 1"}, "[initial-default-change]"},
	{"initial default may be left out", []string{"a int; initial a 1; format 3", "a int"}, "=> a1"},
	{"write default returns", []string{"a int; initial a 1; write a 2; format 3", "a int; initial a 1"}, "set the write default of column a => a1"},
	{"nested default", []string{"a int; format 3", "a int, l list<int>; initial l []"}, "[nested-default]"},
	{"downgrade", []string{"a int", "a int; format 1"}, "[format-downgrade]"},
	{"dotted name collides", []string{"s struct<x int>", "s struct<x int>, `s.x` int"}, "[name-taken]"},

	{"layout left alone", []string{"id int not null, t date; key id; partition day(t); sort t", "id int not null, t date, x int"}, "add column x (int) => id1 t2 x3 / t_day1000"},
	{"layout removed", []string{"id int not null, t date; key id; partition day(t); sort t desc", "id int not null, t date; key; partition; sort"},
		"remove the identifier fields (was id); remove partitioning (was day(t)); remove the sort order (was t desc) => id1 t2"},
	{"partition field stays", []string{"id int, t date; partition day(t)", "id int, t date; partition bucket(ID, 4)|days(t)"},
		"partition by bucket(4, id), day(t) (was day(t)) => id1 t2 / id_bucket_41001 t_day1000"},
	{"partition field returns", []string{"id int, t date; partition day(t)", "id int, t date; partition id", "id int, t date; partition id|day(t) as d"},
		"partition by id, day(t) as d (was id) => id1 t2 / id1001 d1000"},
	{"partition field follows", []string{"a int, t date; partition a|day(t)|bucket(2, a) as own", "b int, at date, a int; from b a; from at t"},
		"rename column a to b; rename column t to at; add column a (int); rename partition field a to b; rename partition field t_day to at_day; remove unused partition spec 0 [name-taken if data] => b1 at2 a3 / b1000 at_day1001 own1002"},
	{"format 1 keeps slots", []string{"id int, t date; format 1; partition day(t)|id", "id int, t date; partition id", "id int, t date; partition day(t)|id"},
		"partition by id, day(t) (was id) => id1 t2 / t_day_1000(void)1000 id1001 t_day1002"},
	{"format 1 slot loses its column", []string{"id int, t date; format 1; partition t|id", "id int; drop t; partition id"},
		"drop column t; partition by id (was t, id); remove unused partition spec 0 [column-dropped?] [old-spec-source if data] => id1 / t(void)1000 id1001"},
	{"drop a source", []string{"z int, a int not null; key a; partition a; sort a", "z int; drop a"}, "[column-dropped?] [source-in-use] [source-in-use] [source-in-use]"},
	{"drop a declared source", []string{"z int, a int; partition a", "z int; drop a; sort a; partition"}, "[source-in-use] [column-dropped?]"},
	{"drop a former source", []string{"z int, a int; partition a; sort a", "z int; drop a; partition; sort"},
		"drop column a; remove partitioning (was a); remove unused partition spec 0; remove the sort order (was a) [column-dropped?] [old-order-source?] [old-spec-source if data] => z1"},
	{"drop a former source, lifted", []string{"z int, a int; partition a", "z int, a int; partition", "z int; drop a; unsafe a"}, "drop column a [column-dropped?] [unsafe-change?] => z1"},
	{"bad terms", []string{"s string, l list<int>, t timestamp", "s string, l list<int>, t timestamp; partition day(s)|l.element|nope|day(t)|hour(t)"},
		"[invalid-term] [invalid-term] [unknown-column] [invalid-term]"},
	{"column takes a partition field's name", []string{"t date; partition day(t)", "t date, t_day int"}, "[name-taken]"},
	{"column takes an earlier partition field's name", []string{"t date; partition day(t)", "t date, t_day int; partition month(t)"},
		"add column t_day (int); partition by month(t) (was day(t)); remove unused partition spec 0 [name-taken if data] => t1 t_day2 / t_month1001"},
	{"partition field takes an earlier one's name", []string{"t date; partition day(t) as p", "t date; partition month(t) as p"}, "[name-taken]"},
	{"default name is an earlier field's", []string{"t date; partition day(t)", "u date, t date; from u t; partition day(t)"},
		"rename column t to u; add column t (date); partition by day(t) as t_day_1001 (was day(t)) => u1 t2 / t_day_10011001"},
	{"upgrade sheds void slots", []string{"a int, z int; format 1; partition a|z", "a int, z int; partition z", "a int, z int; format 2"},
		"upgrade to format version 2; partition by z => a1 z2 / z1001"},
	{"bad identifiers", []string{"a int, f float not null, s struct<x int not null>", "a int, f float not null, s struct<x int not null>; key a|f|s.x"},
		"[invalid-identifier] [invalid-identifier] [invalid-identifier]"},
	{"engine's identifier made optional", []string{"a int not null", "!a int not null; key a", "a int"}, "[made-optional?] [invalid-identifier]"},

	{"added outside keeps its place", []string{"a int, b int", "!a int, x int, b int, y int", "b int, a int, c int"},
		"add column c (int); move column b first [undeclared-column?] [undeclared-column?] => b2 a1 x3 y4 c5"},
	{"added outside, refused", []string{"a int", "!a int, x int", "a int; strict"}, "[undeclared-column]"},
	{"added outside, adopted", []string{"a int", "!a int, x int", "a int, x int"}, "=> a1 x2"},
	{"added outside in other case", []string{"a int", "!a int, x int", "a int, X int"}, "[name-taken]"},
	{"renamed outside", []string{"a int", "!z int; from z a", "a int"}, "rename column z to a => a1"},
	{"renamed outside, accepted", []string{"a int", "!z int; from z a", "z int"}, "=> z1"},
	{"renamed outside, name reused", []string{"a int", "!z int, a int; from z a", "a int"}, "[name-taken]"},
	{"renamed outside, both names declared", []string{"a int", "!z int; from z a", "z int, a int"}, "[rename-ambiguous]"},
	{"renamed outside, both names declared and told apart", []string{"a int", "!z int; from z a", "z int, a int; from z a"}, "add column a (int) => z1 a2"},
	{"dropped and added outside", []string{"a int, b int", "!a int; drop b", "!a int, b int", "a int, b int"}, "[dropped-outside?] => a1 b3"},
	{"dropped and added outside as another type", []string{"a int, b int", "!a int; drop b", "!a int, b date", "a int, b int"}, "[dropped-outside?] [widened-outside]"},
	{"moved outside", []string{"a int, b int", "!b int, a int", "a int, b int"}, "move column a first => a1 b2"},
	{"dropped outside", []string{"a int, b int", "!a int; drop b", "a int, b int"}, "add column b (int) [dropped-outside?] => a1 b3"},
	{"dropped outside is not refilled by a stale rename", []string{"a int", "b int, a int; from b a", "!a int; drop b", "b int, a int; from b a"},
		"add column b (int) first [dropped-outside?] => b3 a2"},
	{"widened outside", []string{"a int", "!a long", "a int"}, "[widened-outside]"},
}

func TestPlan(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			tt := createTable(t, declare(t, c.history[0]))
			for _, text := range c.history[1 : len(c.history)-1] {
				if text, outside := strings.CutPrefix(text, "!"); outside {
					tt.outside(declare(t, text))
				} else {
					tt.apply(declare(t, text))
				}
			}
			require.Equal(t, c.want, outcome(tt, declare(t, c.history[len(c.history)-1])))
		})
	}
}

func outcome(tt *testTable, want evolve.Declaration) string {
	m := tt.plan(want)
	var words []string
	for _, f := range m.Findings {
		words = append(words, fmt.Sprintf("[%s%s]", f.Code, map[bool]string{true: "?"}[f.Warning]))
	}
	if len(m.Errors()) > 0 {
		return strings.Join(words, " ")
	}
	for _, check := range m.Checks {
		words = append(words, fmt.Sprintf("[%s if data]", check.Veto.Code))
	}
	tt.apply(want)
	words = append(words, "=>")
	for _, field := range tabledef.Walk(tt.live().Columns) {
		words = append(words, fmt.Sprint(field.Name, field.ID))
	}
	for i, field := range tt.live().Spec().Fields {
		if i == 0 {
			words = append(words, "/")
		}
		words = append(words, fmt.Sprint(field.Name, map[bool]string{true: "(void)"}[field.Transform == tabledef.Void], field.ID))
	}
	return strings.TrimSpace(strings.Join(tabledef.Strings(m.Steps), "; ") + " " + strings.Join(words, " "))
}

func TestNameMappingKeepsFormerNames(t *testing.T) {
	tt := createTable(t, declare(t, "a int, gone int, s struct<x int>"))
	mapping, err := json.Marshal(tt.metadata.CurrentSchema().NameMapping())
	require.NoError(t, err)
	tt.update([]table.Update{table.NewSetPropertiesUpdate(map[string]string{table.DefaultNameMappingKey: string(mapping)})})

	tt.apply(declare(t, "b int, s struct<y int, z list<int>>; from b a; from s.y x; drop gone"))
	m := tt.apply(declare(t, "b int, s struct<y int, z list<int>>, gone int"))
	require.Equal(t, evolve.CodeMappedNameReused, m.Findings[0].Code)
	require.JSONEq(t, `[{"field-id":1,"names":["a","b"]}, {"field-id":2,"names":["gone"]}, {"field-id":3,"names":["s"],"fields":[
		{"field-id":4,"names":["x","y"]}, {"field-id":5,"names":["z"],"fields":[{"field-id":6,"names":["element"]}]}]}]`,
		tt.metadata.Properties()[table.DefaultNameMappingKey])
}

// Java catalogs refuse "the one just added" when the table already had it.
func TestGoingBackSelectsByID(t *testing.T) {
	first := declare(t, "a int, z int; partition z; sort z; from a b")
	tt := createTable(t, first)
	tt.apply(declare(t, "b int, z int; from b a; partition; sort b"))
	_, updates, err := tt.plan(first).Commit(tt.metadata)
	require.NoError(t, err)
	sent, err := json.Marshal(updates)
	require.NoError(t, err)
	require.JSONEq(t, `[{"action":"set-current-schema","schema-id":0}, {"action":"set-default-spec","spec-id":0}, {"action":"set-default-sort-order","sort-order-id":1}]`, string(sent))
}
