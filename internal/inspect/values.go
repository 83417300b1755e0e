package inspect

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/inspect/avro"
	"terraform-provider-lakehouse/internal/tabledef"
)

// A datum is a partition value or a bound, encoded so that bytes compare as the values do and promotion changes nothing.
// Scans group, filter and sort datums as they are; only those that reach the user are printed. Nil is null.
type datum []byte

type class uint8

const (
	// classOpaque is for a partition field whose source is in no retained schema. Its datum is its text.
	classOpaque class = iota
	classBoolean
	classInteger
	classTemporal
	classFloat
	classDouble
	classDecimal
	classString
	classUUID
	classBinary
	classGeometry
)

const (
	signBit      = 1 << 63
	decimalBytes = 16
)

// valueType reads and prints the datums of one column or partition field.
type valueType struct {
	class    class
	declared tabledef.Type
	scale    int
	calendar *calendar
}

var classes = map[tabledef.Type]class{
	tabledef.Boolean: classBoolean, tabledef.Int: classInteger, tabledef.Long: classInteger,
	tabledef.Float: classFloat, tabledef.Double: classDouble, tabledef.Decimal: classDecimal,
	tabledef.String: classString, tabledef.UUID: classUUID,
	tabledef.Binary: classBinary, tabledef.Fixed: classBinary, tabledef.Variant: classBinary,
	tabledef.Geometry: classGeometry, tabledef.Geography: classGeometry,
}

func valueTypeOf(column *tabledef.Field) valueType {
	if column == nil {
		return valueType{}
	}
	t := valueType{class: classes[column.Type.Family()], declared: column.Type, calendar: calendars[string(column.Type)]}
	if t.calendar != nil {
		t.class = classTemporal
	}
	if decimal, ok := column.Iceberg().(iceberg.DecimalType); ok {
		t.scale = decimal.Scale()
	}
	return t
}

func partitionValueType(transform tabledef.Transform, source *tabledef.Field) valueType {
	switch transform.Iceberg().(type) {
	case iceberg.IdentityTransform, iceberg.TruncateTransform:
		return valueTypeOf(source)
	case iceberg.BucketTransform:
		return valueTypeOf(&tabledef.Field{Type: tabledef.Int})
	case iceberg.DayTransform:
		return valueTypeOf(&tabledef.Field{Type: tabledef.Date})
	case iceberg.YearTransform, iceberg.MonthTransform, iceberg.HourTransform:
		return valueType{class: classTemporal, calendar: calendars[string(transform)]}
	}
	return valueType{}
}

func appendInteger(dst datum, n int64) datum {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^signBit)
}

func (d datum) integer() int64 {
	return int64(binary.BigEndian.Uint64(d) ^ signBit)
}

func appendFloat(dst datum, f float64) datum {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	bits := math.Float64bits(f)
	if bits&signBit != 0 {
		return binary.BigEndian.AppendUint64(dst, ^bits)
	}
	return binary.BigEndian.AppendUint64(dst, bits|signBit)
}

func (d datum) float() float64 {
	bits := binary.BigEndian.Uint64(d)
	if bits&signBit != 0 {
		return math.Float64frombits(bits ^ signBit)
	}
	return math.Float64frombits(^bits)
}

// decimalZero is the datum of zero, read as an unsigned number.
var decimalZero = new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes-1)

func appendDecimal(dst datum, twosComplement []byte) datum {
	start, sign := len(dst), -(twosComplement[0] >> 7)
	for range decimalBytes - len(twosComplement) {
		dst = append(dst, sign)
	}
	dst = append(dst, twosComplement...)
	dst[start] ^= 0x80
	return dst
}

// appendBound reads Iceberg's binary form of a single value. Its length tells whether it was written before a promotion.
func (t valueType) appendBound(dst datum, raw []byte) (datum, error) {
	size := len(raw)
	whole, fractional := t.class == classInteger || t.class == classTemporal, t.class == classFloat || t.class == classDouble
	switch {
	case whole && size == 4:
		n := int64(int32(binary.LittleEndian.Uint32(raw)))
		if t.calendar != nil && t.calendar.perDay != 0 {
			n *= t.calendar.perDay
		}
		return appendInteger(dst, n), nil
	case whole && size == 8:
		return appendInteger(dst, int64(binary.LittleEndian.Uint64(raw))), nil
	case fractional && size == 4:
		return appendFloat(dst, float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))), nil
	case fractional && size == 8:
		return appendFloat(dst, math.Float64frombits(binary.LittleEndian.Uint64(raw))), nil
	case t.class == classDecimal && size > 0 && size <= decimalBytes:
		return appendDecimal(dst, raw), nil
	case t.class == classBoolean && size == 1:
		return append(dst, min(raw[0], 1)), nil
	case t.class == classUUID && size == 36:
		id, err := uuid.ParseBytes(raw)
		return append(dst, id[:]...), err
	case t.class == classUUID && size == 16, t.class == classString, t.class == classBinary,
		t.class == classGeometry && (size == 16 || size == 24 || size == 32):
		return append(dst, raw...), nil
	}
	return dst, fmt.Errorf("a value of %d bytes does not fit its column's type", size)
}

// appendAvro reads a partition value that is not null.
func (t valueType) appendAvro(dst datum, d *avro.Decoder, node *avro.Node) datum {
	if t.class == classOpaque {
		return appendOpaque(dst, d, node)
	}
	if t.class == classInteger || t.class == classTemporal {
		n, _ := d.Long(node)
		return appendInteger(dst, n)
	}
	dst, err := t.appendBound(dst, d.Bytes(node))
	d.Fail(err)
	return dst
}

func appendOpaque(dst datum, d *avro.Decoder, node *avro.Node) datum {
	if node.Kind == avro.Long {
		n, _ := d.Long(node)
		return strconv.AppendInt(dst, n, 10)
	}
	if node.Name == "string" {
		return append(dst, d.Bytes(node)...)
	}
	return fmt.Appendf(dst, "%X", d.Bytes(node))
}

// bound reads a bound, which is nil if it is absent or its type is not known.
func (t valueType) bound(raw []byte) (datum, error) {
	if raw == nil || t.class == classOpaque {
		return nil, nil
	}
	return t.appendBound(datum{}, raw)
}

// text prints a datum, or gives nil for null.
func (t valueType) text(d datum) *string {
	if d == nil {
		return nil
	}
	return new(t.format(d))
}

func (t valueType) format(d datum) string {
	switch t.class {
	case classBoolean:
		return strconv.FormatBool(d[0] != 0)
	case classInteger:
		return strconv.FormatInt(d.integer(), 10)
	case classTemporal:
		return t.calendar.format(d.integer())
	case classFloat, classDouble:
		return formatFloat(d.float(), t.floatBits())
	case classDecimal:
		unscaled := new(big.Int).Sub(new(big.Int).SetBytes(d), decimalZero)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.scale)), nil)
		return new(big.Rat).SetFrac(unscaled, unit).FloatString(t.scale)
	case classUUID:
		return uuid.UUID(d).String()
	case classBinary:
		return strings.ToUpper(hex.EncodeToString(d))
	case classGeometry:
		return formatPoint(d)
	case classString, classOpaque:
	}
	return printable(d)
}

// printable repairs text that Terraform would refuse. Some writers cut a long bound in the middle of a character.
func printable(text []byte) string {
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

func formatFloat(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size != 0 && size < 1e-6 || size >= 1e21:
		return strconv.FormatFloat(f, 'e', -1, bits)
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

// formatPoint prints a corner of a bounding box as well-known text.
func formatPoint(d datum) string {
	var coordinates []string
	for ; len(d) > 0; d = d[8:] {
		coordinates = append(coordinates, formatFloat(math.Float64frombits(binary.LittleEndian.Uint64(d)), 64))
	}
	return "POINT " + [...]string{2: "", 3: "Z ", 4: "ZM "}[len(coordinates)] + "(" + strings.Join(coordinates, " ") + ")"
}

// parse reads a value as format prints it, or in any spelling that a column's default may have.
func (t valueType) parse(text string) (datum, error) {
	if t.class == classString || t.class == classOpaque {
		return append(datum{}, text...), nil
	}
	text = strings.TrimSpace(text)
	if f, err := strconv.ParseFloat(text, 64); err == nil && (t.class == classFloat || t.class == classDouble) && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return appendFloat(nil, f), nil
	}
	if t.declared != "" {
		value, err := tabledef.ParseValue(t.declared, text)
		if err != nil {
			return nil, err
		}
		text = value.Text()
	}
	switch t.class {
	case classBoolean:
		return map[string]datum{"false": {0}, "true": {1}}[text], nil
	case classInteger:
		n, err := strconv.ParseInt(text, 10, 64)
		return appendInteger(nil, n), err
	case classTemporal:
		n, err := t.calendar.parse(text)
		return appendInteger(nil, n), err
	case classFloat, classDouble:
		f, err := strconv.ParseFloat(text, t.floatBits())
		return appendFloat(nil, f), err
	case classDecimal:
		unscaled, _ := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
		return unscaled.Add(unscaled, decimalZero).FillBytes(make([]byte, decimalBytes)), nil
	default:
		return hex.AppendDecode(datum{}, []byte(strings.ReplaceAll(text, "-", "")))
	}
}

func (t valueType) floatBits() int {
	if t.class == classFloat {
		return 32
	}
	return 64
}
