package avro_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"
	"github.com/stretchr/testify/require"
	reference "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"terraform-provider-lakehouse/internal/inspect/avro"
)

// everyType ends in a field that is right only if all before it were skipped exactly.
const everyType = `{"type": "record", "name": "r", "fields": [
	{"name": "flag", "type": "boolean"}, {"name": "nothing", "type": "null"},
	{"name": "f", "type": "float"}, {"name": "d", "type": ["double", "null"]},
	{"name": "e", "type": {"type": "enum", "name": "n.e", "symbols": ["a", "b"]}},
	{"name": "x", "type": {"type": "fixed", "name": "x3", "size": 3}}, {"name": "y", "type": "x3"},
	{"name": "m", "type": {"type": "map", "values": {"type": "array", "items": "string"}}},
	{"name": "counts", "type": {"type": "array", "items": {"type": "record", "name": "c", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "long"}]}}},
	{"name": "bounds", "type": ["null", {"type": "array", "items": {"type": "record", "name": "b", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "bytes"}]}}]},
	{"name": "last", "field-id": 7, "type": {"type": "long", "logicalType": "unheard-of"}}]}`

type pair[V any] struct {
	Key   int32 `avro:"key"`
	Value V     `avro:"value"`
}

func randomRecord(random *rand.Rand) (record map[string]any, last int64) {
	number := func() int64 { return (random.Int64() - 1<<62) >> random.IntN(64) }
	counts, bounds := []pair[int64]{}, []pair[[]byte]{}
	for range random.IntN(40) {
		counts = append(counts, pair[int64]{random.Int32N(200), number()})
		bounds = append(bounds, pair[[]byte]{random.Int32N(200), bytes.Repeat([]byte{byte(random.UintN(256))}, random.IntN(100))})
	}
	last = number()
	return map[string]any{
		"flag": last%2 == 0, "nothing": nil, "f": random.Float32(), "d": []any{nil, 1.5}[random.IntN(2)], "e": "b", "x": []byte("abc"), "y": []byte("def"),
		"m": map[string][]string{"k": {"v", ""}, "": {}}, "counts": counts, "bounds": bounds, "last": last,
	}, last
}

func written(t testing.TB, records int, options ...ocf.WriterOpt) (file []byte, lasts []int64) {
	t.Helper()
	var out bytes.Buffer
	writer, err := ocf.NewWriter(&out, reference.MustParse(everyType), append(options, ocf.WithSchema(everyType))...)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range records {
		record, last := randomRecord(random)
		require.NoError(t, writer.Encode(record))
		lasts = append(lasts, last)
	}
	require.NoError(t, writer.Close())
	return out.Bytes(), lasts
}

// field7 reads that field of every record, and skips the others.
func field7(reader *avro.Reader, data []byte) (values []int64, err error) {
	file, err := reader.Open(data)
	if err != nil {
		return nil, err
	}
	err = file.Records(100<<20, func(d *avro.Decoder) {
		for _, field := range file.Schema.Fields {
			if field.ID != 7 {
				d.Skip(field.Type)
			} else if n, ok := d.Long(field.Type); ok {
				values = append(values, n)
			}
		}
	})
	return values, err
}

func codecs() map[string][]ocf.WriterOpt {
	return map[string][]ocf.WriterOpt{
		"null": nil, "deflate": {ocf.WithCodec(ocf.DeflateCodec(1))}, "snappy": {ocf.WithCodec(ocf.SnappyCodec())},
		"zstandard": {ocf.WithCodec(ocf.MustZstdCodec(nil, nil))},
	}
}

func TestSkipsEveryTypeInEveryCodec(t *testing.T) {
	var reader avro.Reader
	for _, perBlock := range []int{1, 7, 500} {
		for name, options := range codecs() {
			file, want := written(t, 500, append(options, ocf.WithBlockCount(perBlock), ocf.WithBlockBytes(1<<30))...)
			got, err := field7(&reader, file)
			require.NoError(t, err, name)
			require.Equal(t, want, got, name)
		}
	}
}

func longs(values ...int64) (encoded []byte) {
	for _, n := range values {
		encoded = binary.AppendVarint(encoded, n)
	}
	return encoded
}

func sized(content []byte) []byte { return append(longs(int64(len(content))), content...) }

// container holds one block, repeated.
func container(schema, codec string, count int64, block []byte, repeats int) []byte {
	sync := []byte("0123456789abcdef")
	header := bytes.Join([][]byte{
		[]byte("Obj\x01"), longs(2), sized([]byte("avro.schema")), sized([]byte(schema)), sized([]byte("avro.codec")), sized([]byte(codec)), longs(0), sync,
	}, nil)
	return append(header, bytes.Repeat(bytes.Join([][]byte{longs(count), sized(block), sync}, nil), repeats)...)
}

func recordOf(fieldType string) string {
	return `{"type": "record", "name": "r", "fields": [{"name": "f", "type": ` + fieldType + `}, {"name": "last", "field-id": 7, "type": "long"}]}`
}

const longArray = `{"type": "array", "items": "long"}`

func TestArrayRunsThatGiveTheirSize(t *testing.T) {
	got, err := field7(new(avro.Reader), container(recordOf(longArray), "null", 1, longs(-2, 2, 5, 6, 1, 9, 0, 42), 1))
	require.NoError(t, err)
	require.Equal(t, []int64{42}, got)
}

func deflated(t testing.TB, content []byte, repeats int) []byte {
	t.Helper()
	var out bytes.Buffer
	writer, err := flate.NewWriter(&out, 1)
	require.NoError(t, err)
	for range repeats {
		_, err = writer.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

// doubling is a record of 2^levels leaves, in a schema that is only as long as levels.
func doubling(levels int, leaf string) string {
	schema := `{"type": "record", "name": "r0", "fields": [{"name": "a", "type": "` + leaf + `"}]}`
	for i := 1; i <= levels; i++ {
		schema = fmt.Sprintf(`{"type": "record", "name": "r%d", "fields": [{"name": "a", "type": %s}, {"name": "b", "type": "r%d"}]}`, i, schema, i-1)
	}
	return schema
}

func TestMalformedFilesAreRefusedInBoundedMemory(t *testing.T) {
	megabyte, plain := make([]byte, 1<<20), recordOf(`"bytes"`)
	zstdBomb, err := ocf.MustZstdCodec(nil, nil).Compress(make([]byte, avro.MaxBlockBytes+1))
	require.NoError(t, err)
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"not an Avro file", []byte("PAR1")},
		{"header is truncated", append([]byte("Obj\x01"), longs(1<<60)...)},
		{`codec "xz"`, container(plain, "xz", 0, nil, 0)},
		{"schema is invalid", container("{", "null", 0, nil, 0)},
		{"does not hold records", container(`"long"`, "null", 0, nil, 0)},
		{`unknown type "r"`, container(recordOf(`"r"`), "null", 0, nil, 0)},
		{"nested too deeply", container(recordOf(strings.Repeat("[", 5000)+strings.Repeat("]", 5000)), "null", 0, nil, 0)},
		{"items hold nothing", container(recordOf(`{"type": "array", "items": "null"}`), "null", 1, longs(1<<60), 1)},
		{"middle of a value", container(recordOf(doubling(29, "null")), "null", 1<<60, longs(1), 1)},
		{"middle of a value", container(recordOf(doubling(29, "int")), "null", 1, longs(1), 1)},
		{"middle of a value", container(recordOf(longArray), "null", 1, longs(1<<60, 1), 1)},
		{"middle of a value", container(recordOf(longArray), "null", 1, longs(-1<<63, 1), 1)},
		{"middle of a value", container(plain, "null", 1, longs(-5, 1), 1)},
		{"branch that it does not have", container(recordOf(`["null", "int"]`), "null", 1, longs(2, 1), 1)},
		{"number of records", container(plain, "null", 1, longs(0, 1, 0, 1), 1)},
		{"checksum", container(plain, "snappy", 1, []byte{2, 4, 0, 2, 9, 9, 9, 9}, 1)},
		{"block decompresses to more than 64 MB", container(plain, "deflate", 1, deflated(t, megabyte, 300), 1)},
		{"block decompresses to more than 64 MB", container(plain, "snappy", 1, append(binary.AppendUvarint(nil, 1<<31), 0, 0, 0, 0), 1)},
		{"exceed", container(plain, "zstandard", 1, zstdBomb, 1)},
		{"it decompresses to more than 100 MB", container(plain, "deflate", 1, deflated(t, append(sized(megabyte), 0), 1), 1000)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := field7(new(avro.Reader), c.file)
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, c.want)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), c.want)
	}
}

// FuzzReader holds the reader to the reference library: of a file that both accept, they read the same values.
func FuzzReader(f *testing.F) {
	for _, options := range codecs() {
		file, _ := written(f, 3, options...)
		f.Add(file)
	}
	f.Add(container(recordOf(longArray), "null", 1, longs(-2, 2, 5, 6, 0, 42), 2))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := field7(new(avro.Reader), data)
		if err != nil || !bytes.Contains(data, []byte(everyType)) {
			return
		}
		reader, err := ocf.NewReader(bytes.NewReader(data))
		for i := 0; err == nil && i < len(got); i++ {
			var record struct {
				Last int64 `avro:"last"`
			}
			if err = reader.Decode(&record); err == nil {
				require.Equal(t, record.Last, got[i])
			}
		}
	})
}
