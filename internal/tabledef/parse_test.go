package tabledef_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/tabledef"
)

var typeSpellings = map[string]string{
	"BIGINT": "long", " Integer ": "int", "bool": "boolean", "REAL": "float", "double  precision": "double",
	"varchar": "string", "VARBINARY": "binary", "uuid": "uuid", "variant": "variant", "unknown": "unknown",
	"decimal(10,2)": "decimal(10, 2)", "DECIMAL ( 10 , 2 )": "decimal(10, 2)", "numeric(9)": "decimal(9, 0)",
	"fixed(16)": "fixed[16]", "FIXED[ 16 ]": "fixed[16]", "time(6)": "time", "date": "date",
	"timestamp": "timestamp", "timestamp_ntz": "timestamp", "timestamp(6) without time zone": "timestamp",
	"timestamp with time zone": "timestamptz", "TIMESTAMP(6) WITH TIME ZONE": "timestamptz", "timestamp_ltz": "timestamptz",
	"timestamp(9)": "timestamp_ns", "timestamp(9) with time zone": "timestamptz_ns", "TimestampTz_NS": "timestamptz_ns",
	"geometry": "geometry", "GEOMETRY(srid:3857)": "geometry(srid:3857)", "geography(srid:4326, KARNEY)": "geography(srid:4326, karney)",
	"array<string>": "list<string>", "ARRAY(BIGINT)": "list<long>", "list<int not null>": "list<int not null>",
	"map<string,int>": "map<string, int>", "map(varchar, array(decimal(4,1)))": "map<string, list<decimal(4, 1)>>",
	"struct<a:int,b:struct<c:date>>":                          "struct<a: int, b: struct<c: date>>",
	"STRUCT<`a b`: INT NOT NULL COMMENT 'it''s', é string>":   "struct<`a b`: int not null, é: string>",
	"row(\"x.y\" timestamp(6) with time zone,\r\n\tz double)": "struct<`x.y`: timestamptz, z: double>",
}

func TestTypeSpellings(t *testing.T) {
	for spelling, want := range typeSpellings {
		field, err := tabledef.ParseType(spelling)
		if assert.NoError(t, err, spelling) {
			assert.Equal(t, want, field.TypeString(), spelling)
		}
	}
}

func TestTypeRefusals(t *testing.T) {
	for spelling, want := range map[string]string{
		"smallint": `nearest is "int"`, "varchar(20)": `nearest is "string"`, "char(2)": `nearest is "string"`, "datetime": `nearest is "timestamp"`,
		"timestamp(3) with time zone": `nearest is "timestamptz"`, "time with time zone": `nearest is "time"`,
		"strng": `Did you mean "string"?`, "decimal": "precision and scale", "decimal(39,2)": "1 to 38", "decimal(2,3)": "1 to 38",
		"fixed[0]": "length in bytes", "list<int, int>": "a list takes one type", "map<int>": "a map two", "list<struct>": `expected "<"`,
		"list<int": `">" should follow`, "int int": "end of the type", "": "a type should follow", "int[]": "list<string>",
		"geography(a, b)": "spatial types", `geometry(a"b)`: "spatial types", "struct<`a: int>": "never closed",
		strings.Repeat("list<", 100) + "int" + strings.Repeat(">", 100): "more than 100 levels",
		"struct<" + strings.Repeat("a int,", 50_000) + "b int>":         "more than 50000 fields",
	} {
		_, err := tabledef.ParseType(spelling)
		assert.ErrorContains(t, err, want, "%.40s", spelling)
	}
}

var partitionSpellings = map[string]string{
	"region": "region", "IDENTITY( a . b )": "a.b", "days(ts)": "day(ts)", " Hours (ts) ": "hour(ts)", "date(ts)": "day(ts)",
	"bucket(16, id)": "bucket(16, id)", "bucket(id,16)": "bucket(16, id)", "bucket[16](id)": "bucket(16, id)", "TRUNCATE(zip, 4)": "truncate(4, zip)",
	"day(ts) AS order_day": "day(ts) as order_day", "day(ts) as ts_day": "day(ts)", `month("a b")`: "month(`a b`)", "bucket(`010`, 4)": "bucket(4, `010`)",
	"day": "day", "as as as": "as",
}

func TestTermSpellings(t *testing.T) {
	for spelling, want := range partitionSpellings {
		term, err := tabledef.ParsePartitionTerm(spelling)
		if assert.NoError(t, err, spelling) {
			assert.Equal(t, want, term.String(), spelling)
		}
	}
	for spelling, want := range map[string]tabledef.SortTerm{
		"ts": {}, "ts asc nulls first": {}, "ts DESC": {Descending: true, NullsLast: true}, "ts DESC NULLS LAST": {Descending: true, NullsLast: true},
		"ts desc nulls first": {Descending: true}, "ts nulls last": {NullsLast: true},
	} {
		want.Term = tabledef.Term{Transform: tabledef.Identity, Source: tabledef.Path{"ts"}}
		term, err := tabledef.ParseSortTerm(spelling)
		require.NoError(t, err, spelling)
		assert.Equal(t, want, term, spelling)
	}
	for spelling, want := range map[string]string{
		"dya(ts)": "not a transform", "bucket(id)": "positive number", "bucket(0, id)": "positive number", "bucket(4, 8)": "exactly one column",
		"day(ts, 2)": "a column alone", "a, b": "one term in each", "order date": "backticks", "void(a)": "not a transform", "ts desc": "end of the term", "": "a name",
	} {
		_, err := tabledef.ParsePartitionTerm(spelling)
		assert.ErrorContains(t, err, want, spelling)
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		t          tabledef.Type
		text, want string
	}{
		{"long", "9007199254740993", "9007199254740993"}, {"int", " +7 ", "7"}, {"boolean", "TRUE", "true"},
		{"double", "1", "1.0"}, {"float", "0.1", "0.1"}, {"decimal(5, 2)", "12.5", `"12.50"`}, {"decimal(2, 2)", "-.5", `"-0.50"`},
		{"string", " x ", `" x "`}, {"string", "", `""`}, {"date", "2024-01-31T00:00:00Z", `"2024-01-31"`}, {"time", "09:30", `"09:30:00"`},
		{"timestamp", "2024-01-31 09:30:00.5", `"2024-01-31T09:30:00.5"`}, {"timestamptz", "2024-01-31T10:30:00+01:00", `"2024-01-31T09:30:00+00:00"`},
		{"timestamp_ns", "2024-01-31T09:30:00.000000001", `"2024-01-31T09:30:00.000000001"`}, {"fixed[2]", "0x00ff", `"00FF"`},
		{"uuid", "F79C3E09-677C-4BBD-A479-3F349CB785E7", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`}, {"list", "[ 1, 2 ]", "[1,2]"}, {"struct", "{}", "{}"},
	} {
		value, err := tabledef.ParseValue(c.t, c.text)
		require.NoError(t, err, c)
		assert.EqualValues(t, c.want, value, c)
		assert.Equal(t, value, value.As(c.t), "a stored value reads back as itself")
	}
	for _, c := range [][2]string{
		{"int", "3000000000"}, {"int", "abc"}, {"long", "1.5"}, {"double", "NaN"}, {"decimal(4, 2)", "100"}, {"decimal(4, 2)", "1.234"}, {"date", "01/02/2024"},
		{"date", "2024-01-31T01:00:00Z"}, {"timestamptz", "2024-01-31T09:30:00"}, {"timestamp", "2024-01-31T09:30:00+02:00"},
		{"timestamp", "2024-01-31T09:30:00.0000001"}, {"fixed[2]", "00"}, {"variant", "1"}, {"list", "{}"}, {"uuid", "x"},
	} {
		_, err := tabledef.ParseValue(tabledef.Type(c[0]), c[1])
		assert.Error(t, err, c)
	}
}

var awkwardNames = []string{"a", "b c", "x.y", "`", "010", "no", "-1", "数量", " pad", "desc", "as", `q"r`, "day", "a<b>", "not"}

func randomType(r *rand.Rand, depth int) *tabledef.Field {
	if depth == 0 || r.IntN(3) == 0 {
		return &tabledef.Field{Type: []tabledef.Type{"int", "timestamptz", "decimal(9, 3)", "fixed[4]", "double", "time", "geometry(srid:3857)"}[r.IntN(7)]}
	}
	field := &tabledef.Field{Type: []tabledef.Type{tabledef.Struct, tabledef.List, tabledef.Map}[r.IntN(3)]}
	names := map[tabledef.Type][]string{tabledef.List: {"element"}, tabledef.Map: {"key", "value"}, tabledef.Struct: awkwardNames[r.IntN(12):][:1+r.IntN(3)]}
	for _, name := range names[field.Type] {
		child := randomType(r, depth-1)
		child.Name, child.Required = name, name == "key" || r.IntN(2) == 0
		field.Children = append(field.Children, child)
	}
	return field
}

func TestPrintThenParseIsTheIdentity(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		field := randomType(r, 4)
		roundTrip(t, field, field.TypeString(), tabledef.ParseType)

		var path tabledef.Path
		for range 1 + r.IntN(3) {
			path = append(path, awkwardNames[r.IntN(len(awkwardNames))])
		}
		term := tabledef.Term{Source: path, Transform: []tabledef.Transform{"identity", "day", "bucket[16]", "truncate[3]"}[r.IntN(4)]}
		partition := tabledef.PartitionTerm{Term: term, Name: []string{"", "my field"}[r.IntN(2)]}
		sort := tabledef.SortTerm{Term: term, Descending: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0}
		roundTrip(t, path, path.String(), tabledef.ParsePath)
		roundTrip(t, partition, partition.String(), tabledef.ParsePartitionTerm)
		roundTrip(t, sort, sort.String(), tabledef.ParseSortTerm)
	}
}

func roundTrip[T any](t *testing.T, value T, printed string, parse func(string) (T, error)) {
	t.Helper()
	parsed, err := parse(printed)
	require.NoError(t, err, printed)
	require.Equal(t, value, parsed, printed)
}

func FuzzParseType(f *testing.F) {
	for spelling := range typeSpellings {
		f.Add(spelling)
	}
	f.Fuzz(func(t *testing.T, text string) {
		field, err := tabledef.ParseType(text)
		if err != nil || field.Type.Nested() && field.Children == nil {
			return
		}
		require.NotNil(t, field.Iceberg())
		again, err := tabledef.ParseType(field.TypeString())
		require.NoError(t, err)
		require.Equal(t, field.TypeString(), again.TypeString())
	})
}

func FuzzParseTerms(f *testing.F) {
	for spelling := range partitionSpellings {
		f.Add(spelling)
	}
	f.Fuzz(func(t *testing.T, text string) {
		printsStably(t, text, tabledef.ParsePath)
		printsStably(t, text, tabledef.ParsePartitionTerm)
		printsStably(t, text, tabledef.ParseSortTerm)
	})
}

func printsStably[T fmt.Stringer](t *testing.T, text string, parse func(string) (T, error)) {
	t.Helper()
	if parsed, err := parse(text); err == nil {
		again, err := parse(parsed.String())
		require.NoError(t, err)
		require.Equal(t, parsed.String(), again.String())
	}
}

func FuzzParseValue(f *testing.F) {
	for _, seed := range []string{"1", "-0.50", "2024-01-31T09:30:00.5+01:00", "09:30", "00ff", "[1]", "true"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range []tabledef.Type{"boolean", "long", "float", "decimal(9, 2)", "date", "time", "timestamptz", "timestamp_ns", "binary", "uuid", "list"} {
			if value, err := tabledef.ParseValue(typ, text); err == nil {
				again, err := tabledef.ParseValue(typ, value.Text())
				require.NoError(t, err, typ)
				require.Equal(t, value, again, typ)
			}
		}
	})
}
