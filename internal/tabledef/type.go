package tabledef

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
)

// Type is a primitive type as the Iceberg specification spells it, or the kind of a nested one.
type Type string

// The types that take no parameters, and the nested kinds.
const (
	Boolean       Type = "boolean"
	Int           Type = "int"
	Long          Type = "long"
	Float         Type = "float"
	Double        Type = "double"
	Date          Type = "date"
	Time          Type = "time"
	Timestamp     Type = "timestamp"
	TimestampTz   Type = "timestamptz"
	TimestampNs   Type = "timestamp_ns"
	TimestampTzNs Type = "timestamptz_ns"
	String        Type = "string"
	UUID          Type = "uuid"
	Binary        Type = "binary"
	Variant       Type = "variant"
	Unknown       Type = "unknown"
	Struct        Type = "struct"
	List          Type = "list"
	Map           Type = "map"
)

// The families of the types that take parameters.
const (
	Decimal   Type = "decimal"
	Fixed     Type = "fixed"
	Geometry  Type = "geometry"
	Geography Type = "geography"
)

var plainTypes = map[Type]iceberg.Type{
	Boolean: iceberg.BooleanType{}, Int: iceberg.Int32Type{}, Long: iceberg.Int64Type{},
	Float: iceberg.Float32Type{}, Double: iceberg.Float64Type{}, Date: iceberg.DateType{}, Time: iceberg.TimeType{},
	Timestamp: iceberg.TimestampType{}, TimestampTz: iceberg.TimestampTzType{},
	TimestampNs: iceberg.TimestampNsType{}, TimestampTzNs: iceberg.TimestampTzNsType{},
	String: iceberg.StringType{}, UUID: iceberg.UUIDType{}, Binary: iceberg.BinaryType{},
	Variant: iceberg.VariantType{}, Unknown: iceberg.UnknownType{},
}

// Family is the type without its parameters.
func (t Type) Family() Type {
	if i := strings.IndexAny(string(t), "(["); i >= 0 {
		return t[:i]
	}
	return t
}

// Nested reports whether a field of this type has children.
func (t Type) Nested() bool { return t == Struct || t == List || t == Map }

// MinFormatVersion is the first table format that has the type.
func (t Type) MinFormatVersion() int {
	switch t.Family() {
	case TimestampNs, TimestampTzNs, Variant, Unknown, Geometry, Geography:
		return 3
	default:
		return 1
	}
}

// PromotesTo reports whether files written as t can be read as another type,
// and the first table format that allows it.
func (t Type) PromotesTo(wider Type) (minFormatVersion int, ok bool) {
	switch {
	case t == Int && wider == Long, t == Float && wider == Double:
		return 1, true
	case t == Date && (wider == Timestamp || wider == TimestampNs), t == Unknown && wider != Unknown:
		return 3, true
	case t.Family() == Decimal && wider.Family() == Decimal:
		from, to := t.decimal(), wider.decimal()
		return 1, to.Precision() > from.Precision() && to.Scale() == from.Scale()
	}
	return 0, false
}

func (t Type) decimal() iceberg.DecimalType {
	decimal, _ := t.primitive().(iceberg.DecimalType)
	return decimal
}

// primitive must only be called on a type that was parsed or read from a table.
func (t Type) primitive() iceberg.Type {
	if plain, ok := plainTypes[t]; ok {
		return plain
	}
	parsed, err := parseSpecType(string(t))
	if err != nil {
		panic(fmt.Sprintf("tabledef: %q is not a checked type: %v", t, err))
	}
	return parsed
}

// parseSpecType goes through JSON, iceberg-go's only way to parse a type.
func parseSpecType(text string) (iceberg.Type, error) {
	var field iceberg.NestedField
	err := json.Unmarshal([]byte(`{"id":1,"name":"f","required":false,"type":`+strconv.Quote(text)+`}`), &field)
	return field.Type, err
}
