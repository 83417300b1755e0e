package inspect_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/tabledef"
)

func little[T any](t *testing.T, values ...T) []byte {
	t.Helper()
	raw, err := binary.Append(nil, binary.LittleEndian, values)
	require.NoError(t, err)
	return raw
}

func decimal(unscaled int64) iceberg.Decimal {
	return iceberg.Decimal{Val: decimal128.FromI64(unscaled), Scale: 2}
}

const someUUID = "f79c3e09-677c-4bbd-a479-3f349cb785e7"

func TestPartitionValuesOfEveryType(t *testing.T) {
	type value struct {
		stored any
		// spellings start with the one that is printed.
		spellings []string
	}
	v := func(stored any, spellings ...string) value { return value{stored, spellings} }
	for _, c := range []struct {
		column    string
		transform tabledef.Transform
		// values ascend.
		values []value
		wrong  string
	}{
		{"boolean", "identity", []value{v(false, "false"), v(true, "true", " TRUE ")}, "1"},
		{"int", "identity", []value{v(int32(-3), "-3"), v(int32(9), "9", "09", "+9"), v(int32(10), "10")}, "9.5"},
		{"long", "truncate[10]", []value{v(int64(math.MinInt64), "-9223372036854775808"), v(int64(9007199254740993), "9007199254740993")}, "x"},
		{"float", "identity", []value{v(float32(-1e30), "-1e+30"), v(float32(0.1), "0.1", ".10")}, "x"},
		{"double", "identity", []value{v(math.Inf(-1), "-Infinity", "-inf"), v(-2.5, "-2.5"), v(1e6, "1000000", "1e6"), v(math.NaN(), "NaN", "nan")}, "1,5"},
		{"decimal(9, 2)", "identity", []value{v(decimal(-1250), "-12.50", "-12.5"), v(decimal(-5), "-0.05"), v(decimal(0), "0.00", "0"), v(decimal(30000), "300.00", "3e2")}, "0.001"},
		{"decimal(38, 2)", "identity", []value{v(decimal(-1), "-0.01"), v(decimal(128), "1.28")}, "x"},
		{"string", "identity", []value{v("", ""), v(" a/b=c ", " a/b=c "), v("e\u0301", "e\u0301"), v("null", "null"), v("東京", "東京")}, ""},
		{"uuid", "identity", []value{v(uuid.UUID{15: 1}, "00000000-0000-0000-0000-000000000001"), v(uuid.MustParse(someUUID), someUUID, "F79C3E09677C4BBDA4793F349CB785E7")}, "x"},
		{"binary", "identity", []value{v([]byte{0, 1}, "0001"), v([]byte{0xff}, "FF", "0xff")}, "xyz"},
		{"fixed[2]", "identity", []value{v([]byte{0, 1}, "0001"), v([]byte{0xab, 0}, "AB00", "ab00")}, "00"},
		{"date", "identity", []value{v(iceberg.Date(-1), "1969-12-31"), v(iceberg.Date(19753), "2024-01-31", "2024-01-31T00:00:00Z")}, "19753"},
		{"time", "identity", []value{v(iceberg.Time(0), "00:00:00", "00:00"), v(iceberg.Time(86399000001), "23:59:59.000001")}, "25:00"},
		{"timestamp", "identity", []value{v(iceberg.Timestamp(-1), "1969-12-31T23:59:59.999999"), v(iceberg.Timestamp(1e6), "1970-01-01T00:00:01", "1970-01-01 00:00:01.000")}, "1970-01-01T01:00:01+01:00"},
		{"timestamptz", "identity", []value{v(iceberg.Timestamp(0), "1970-01-01T00:00:00Z", "1970-01-01 01:00:00+01:00")}, "1970-01-01T00:00:00"},
		{"timestamp_ns", "identity", []value{v(iceberg.TimestampNano(1), "1970-01-01T00:00:00.000000001")}, "9999-01-01T00:00:00"},
		{"timestamptz_ns", "identity", []value{v(iceberg.TimestampNano(-1), "1969-12-31T23:59:59.999999999Z")}, "x"},
		{"string", "bucket[16]", []value{v(int32(2), "2"), v(int32(11), "11")}, "eu"},
		{"timestamptz", "year", []value{v(int32(-1), "1969"), v(int32(54), "2024")}, "54"},
		{"date", "month", []value{v(int32(-1), "1969-12"), v(int32(648), "2024-01")}, "2024-01-31"},
		{"timestamp", "day", []value{v(int32(-1), "1969-12-31"), v(int32(19753), "2024-01-31")}, "2024-01"},
		{"timestamp", "hour", []value{v(int32(-1), "1969-12-31-23"), v(int32(19753*24+9), "2024-01-31-09")}, "2024-01-31"},
	} {
		t.Run(c.column+" "+string(c.transform), func(t *testing.T) {
			s := acctest.NewSynthetic(t, "t", 3, schema(t, 0, "c: "+c.column), partitionField(1000, 1, "p", c.transform))
			manifests, want := []iceberg.ManifestFile{s.Manifest(s.File("null", data, 100, 1, nil))}, []*string{nil}
			for i, value := range c.values {
				manifests, want = append(manifests, s.Manifest(s.File("f", data, int64(i+1), 1, value.stored))), append(want, &value.spellings[0])
			}
			s.Commit(table.OpAppend, manifests...)
			reader := open(t, s)

			partitions, err := reader.Partitions(t.Context(), all)
			require.NoError(t, err)
			require.Len(t, partitions.Rows, len(want))
			listed, err := reader.Manifests(t.Context())
			require.NoError(t, err)
			for i, text := range want {
				require.Equal(t, inspect.PartitionValues{"p": text}, partitions.Rows[i].Values)
				// NaN is no bound, and iceberg-go writes none for the empty string.
				if bounds := listed[i].PartitionBounds()["p"]; text == nil || *text != "NaN" && *text != "" {
					require.Equal(t, []any{text, text, text == nil}, []any{bounds.Lower, bounds.Upper, bounds.ContainsNull})
				}
			}

			require.EqualValues(t, 100, files(t, reader, where("p", nil)).Totals.Records)
			for i, value := range c.values {
				for _, spelling := range value.spellings {
					// This is what Terraform makes of the decomposed form.
					if spelling == "e\u0301" {
						spelling = "\u00e9"
					}
					require.EqualValues(t, i+1, files(t, reader, where("P", &spelling)).Totals.Records, spelling)
				}
			}
			if c.wrong != "" {
				_, err = reader.Files(t.Context(), where("p", &c.wrong), nil)
				require.ErrorContains(t, err, "is not a value of the partition field p: ")
			}
		})
	}
}

func TestBoundsOfEveryTypeAndFromBeforeAPromotion(t *testing.T) {
	for _, c := range []struct {
		column string
		raw    []byte
		want   string
	}{
		{"boolean", []byte{1}, "true"},
		{"int", little(t, int32(-7)), "-7"},
		{"long", little(t, int64(1)<<62+1), "4611686018427387905"},
		{"long", little(t, int32(-7)), "-7"},
		{"float", little(t, float32(0.1)), "0.1"},
		{"double", little(t, 1e-7), "1e-07"},
		{"double", little(t, float32(0.1)), "0.10000000149011612"},
		{"decimal(20, 3)", []byte{0xff, 0x38}, "-0.200"},
		{"decimal(38, 0)", append([]byte{0x4b, 0x3b, 0x4c, 0xa8, 0x5a, 0x86, 0xc4, 0x7a, 0x09, 0x8a, 0x22, 0x3f}, 0xff, 0xff, 0xff, 0xff), "99999999999999999999999999999999999999"},
		{"date", little(t, int32(19753)), "2024-01-31"},
		{"time", little(t, int64(34200500000)), "09:30:00.5"},
		{"timestamp", little(t, int64(1706693400000001)), "2024-01-31T09:30:00.000001"},
		{"timestamp", little(t, int32(19753)), "2024-01-31T00:00:00"},
		{"timestamp_ns", little(t, int32(19753)), "2024-01-31T00:00:00"},
		{"timestamptz", little(t, int64(1706693400000000)), "2024-01-31T09:30:00Z"},
		{"timestamptz_ns", little(t, int64(1706693400000000001)), "2024-01-31T09:30:00.000000001Z"},
		{"string", []byte{}, ""},
		{"string", []byte("東京")[:4], "東\uFFFD"},
		{"uuid", new(uuid.MustParse(someUUID))[:], someUUID},
		{"fixed[4]", []byte{0xca, 0xfe}, "CAFE"},
		{"binary", []byte{0}, "00"},
		{"geometry", little(t, -0.5, 51.5), "POINT (-0.5 51.5)"},
		{"geography", little(t, 1.0, 2, 3), "POINT Z (1 2 3)"},
	} {
		s := acctest.NewSynthetic(t, "t", 3, schema(t, 0, "c: "+c.column))
		s.Commit(table.OpAppend, s.Manifest(s.File("f", data, 1, 1).LowerBoundValues(map[int][]byte{1: c.raw})))
		require.Equal(t, inspect.ColumnStats{Lower: &c.want}, files(t, open(t, s), all, "c").Rows[0].Stats["c"], c.column)
	}
}

func TestStatisticsFollowTheFieldID(t *testing.T) {
	s := acctest.NewSynthetic(t, "t", 2, schema(t, 0, "amount: int, address: struct<city: string>, note: string"))
	s.Commit(table.OpAppend, s.Manifest(s.File("f", data, 9, 1).
		UpperBoundValues(map[int][]byte{1: little(t, int32(5)), 3: []byte("Oslo"), 4: []byte("old")}).NullValueCounts(map[int]int64{1: 0, 3: 2})))
	// note is dropped, and then added again under a new id.
	evolved := fields(t, "total: long, home: struct<town: string>, note: string")
	evolved[2].ID = 5
	s.Schemas = append(s.Schemas, tabledef.Schema(1, evolved[:2], nil), tabledef.Schema(2, evolved, nil))

	total, town := inspect.ColumnStats{Upper: new("5"), Nulls: new(int64(0))}, inspect.ColumnStats{Upper: new("Oslo"), Nulls: new(int64(2))}
	require.Equal(t, map[string]inspect.ColumnStats{"total": total, "amount": total, "HOME.town": town, "address.city": town, "note": {}},
		files(t, open(t, s), all, "total", "amount", "HOME.town", "address.city", "note").Rows[0].Stats)
	require.Equal(t, map[string]inspect.ColumnStats{"total": total, "note": {Upper: new("old")}},
		files(t, openAt(t, s, inspect.Selector{ID: new(id(1))}), all, "total", "note").Rows[0].Stats)

	for name, want := range map[string]string{"totl": `Did you mean "total"?`, "home": `as in "home.town"`} {
		_, err := open(t, s).Files(t.Context(), all, []string{name})
		require.ErrorContains(t, err, want)
	}
}

func TestManifestWrittenAfterItsPartitionSourceWasDropped(t *testing.T) {
	s := acctest.NewSynthetic(t, "t", 2, schema(t, 0, "n: int, region: string"), partitionField(1001, 1, "n", "identity"))
	s.Commit(table.OpReplace, s.Manifest(s.File("f", data, 1, 1, int32(7))))
	s.Specs = []iceberg.PartitionSpec{
		iceberg.NewPartitionSpecID(0, partitionField(1001, 1, "n", "identity"), partitionField(1002, 2, "region", "identity")), iceberg.NewPartitionSpecID(1),
	}
	_, err := open(t, s).Files(t.Context(), all, nil)
	require.ErrorContains(t, err, "no values for the partition field region")

	s.Schemas = append(s.Schemas, schema(t, 1, "n: int"))
	require.Equal(t, inspect.PartitionValues{"region": nil, "n": new("7")}, files(t, open(t, s), all).Rows[0].Partition)
}

func TestPartitionsAcrossSpecs(t *testing.T) {
	s := acctest.NewSynthetic(t, "t", 1, schema(t, 0, "n: int, region: string"))
	commit := func(records int64, partition ...any) {
		s.Commit(table.OpAppend, s.Manifest(s.File("f", data, records, 1, partition...)))
	}
	addSpec := func(fields ...iceberg.PartitionField) {
		s.Specs = append(s.Specs, iceberg.NewPartitionSpecID(len(s.Specs), fields...))
	}
	commit(1)
	addSpec(partitionField(1000, 2, "region", "identity"), partitionField(1001, 1, "n", "identity"))
	commit(10, "eu", int32(7))
	// n is promoted and renamed, and region is dropped along with every schema that had it.
	s.Schemas = append(s.Schemas, schema(t, 1, "m: long, region: string"))
	addSpec(partitionField(1000, 2, "region_1000", "void"), partitionField(1001, 1, "m", "identity"))
	commit(100, nil, int64(7))
	s.Schemas = []*iceberg.Schema{schema(t, 2, "m: long")}

	listing, err := open(t, s).Partitions(t.Context(), all)
	require.NoError(t, err)
	totals := func(records int64) inspect.Totals { return inspect.Totals{DataFiles: 1, Records: records, Bytes: 1} }
	require.Equal(t, []inspect.Partition{
		{SpecID: 0, Values: inspect.PartitionValues{}, Totals: totals(1)},
		{SpecID: 1, Values: inspect.PartitionValues{"region": new("eu"), "n": new("7")}, Totals: totals(10)},
		{SpecID: 2, Values: inspect.PartitionValues{"m": new("7")}, Totals: totals(100)},
	}, listing.Rows)

	byNumber, byRegion := files(t, open(t, s), where("m", new("7"))), files(t, open(t, s), where("region", new("eu")))
	require.Equal(t, []any{int64(110), []int{0}}, []any{byNumber.Totals.Records, byNumber.UncoveredSpecs})
	require.Equal(t, []any{int64(10), []int{0, 2}}, []any{byRegion.Totals.Records, byRegion.UncoveredSpecs})
	_, err = open(t, s).Files(t.Context(), where("regoin", nil), nil)
	require.ErrorContains(t, err, `Did you mean "region"? It has ["m" "n" "region"]`)
}
