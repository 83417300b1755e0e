package tabledef

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// Value is a default in Iceberg's single-value JSON, in one spelling so that
// equal values compare equal. The empty Value is no default.
type Value string

// Text is the value as users write it: a string without its JSON quotes.
func (v Value) Text() string {
	var text string
	if json.Unmarshal([]byte(v), &text) == nil {
		return text
	}
	return string(v)
}

// As respells the value for a type that its column is promoted to.
func (v Value) As(t Type) Value {
	if v == "" {
		return v
	}
	if converted, err := ParseValue(t, v.Text()); err == nil {
		return converted
	}
	return v
}

// wire passes the JSON through iceberg-go, whose own encoding of defaults breaks other readers.
func (v Value) wire() any {
	if v == "" {
		return nil
	}
	return json.RawMessage(v)
}

// storedValue reads a default out of iceberg-go's untyped field. One that does not fit its type is kept as it is.
func storedValue(t Type, stored any) Value {
	if stored == nil {
		return ""
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return ""
	}
	return Value(encoded).As(t)
}

func quotedValue(text string) Value {
	encoded, _ := json.Marshal(text) //nolint:errchkjson // a string always encodes
	return Value(encoded)
}

// ParseValue reads a default for a type. A nested type's default is JSON text.
func ParseValue(t Type, text string) (Value, error) {
	if t == String {
		return quotedValue(text), nil
	}
	text = strings.TrimSpace(text)
	switch t.Family() {
	case Boolean:
		if text = strings.ToLower(text); text == "true" || text == "false" {
			return Value(text), nil
		}
		return "", errors.New("it must be true or false")
	case Int, Long, Float, Double:
		return numberValue(t, text)
	case Decimal:
		return decimalValue(t.decimal(), text)
	case Date, Time, Timestamp, TimestampTz, TimestampNs, TimestampTzNs:
		return clockValue(t, text)
	case UUID:
		id, err := uuid.Parse(text)
		return quotedValue(id.String()), err
	case Binary, Fixed:
		raw, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(text), "0x"))
		if err != nil {
			return "", errors.New(`it must be hexadecimal digits, as in "00FF"`)
		}
		if fixed, ok := t.primitive().(iceberg.FixedType); ok && fixed.Len() != len(raw) {
			return "", fmt.Errorf("it has %d bytes, not %d", len(raw), fixed.Len())
		}
		return quotedValue(strings.ToUpper(hex.EncodeToString(raw))), nil
	case Struct, List, Map:
		return nestedValue(t, text)
	default:
		return "", fmt.Errorf("a column of type %s can have no default", t)
	}
}

func numberValue(t Type, text string) (Value, error) {
	bits := 64
	if t == Int || t == Float {
		bits = 32
	}
	if t == Int || t == Long {
		n, err := strconv.ParseInt(text, 10, bits)
		if err != nil {
			return "", fmt.Errorf("it must be a whole number that fits in %d bits", bits)
		}
		return Value(strconv.FormatInt(n, 10)), nil
	}
	f, err := strconv.ParseFloat(text, bits)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return "", errors.New("it must be a finite number")
	}
	// Java's reader refuses a floating-point default that looks like a whole number.
	printed := strconv.FormatFloat(f, 'g', -1, bits)
	if !strings.ContainsAny(printed, ".e") {
		printed += ".0"
	}
	return Value(printed), nil
}

var decimalText = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$`)

func decimalValue(t iceberg.DecimalType, text string) (Value, error) {
	if !decimalText.MatchString(text) {
		return "", errors.New(`it must be a number such as "12.50"`)
	}
	number, _ := new(big.Rat).SetString(text)
	printed := number.FloatString(t.Scale())
	rounded, _ := new(big.Rat).SetString(printed)
	whole, _, _ := strings.Cut(strings.TrimLeft(printed, "-0"), ".")
	if rounded.Cmp(number) != 0 || len(whole) > t.Precision()-t.Scale() {
		return "", fmt.Errorf("it has more digits than %s holds", t)
	}
	return quotedValue(printed), nil
}

var clockLayouts = map[Type]string{
	Date: time.DateOnly, Time: "15:04:05.999999",
	Timestamp: "2006-01-02T15:04:05.999999", TimestampTz: "2006-01-02T15:04:05.999999-07:00",
	TimestampNs: "2006-01-02T15:04:05.999999999", TimestampTzNs: "2006-01-02T15:04:05.999999999-07:00",
}

func clockValue(t Type, text string) (Value, error) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	var accepted []string
	switch t {
	case Time:
		accepted = []string{time.TimeOnly, "15:04"}
	case TimestampTz, TimestampTzNs:
		accepted = []string{time.RFC3339}
	default:
		// yamldecode turns an unquoted date or time into one that ends in Z.
		text = strings.TrimSuffix(text, "Z")
		accepted = []string{"2006-01-02T15:04:05", time.DateOnly}
	}
	layout := clockLayouts[t]
	for _, candidate := range accepted {
		at, err := time.Parse(candidate, text)
		if err != nil {
			continue
		}
		printed := at.UTC().Format(layout)
		if kept, err := time.Parse(layout, printed); err != nil || !kept.Equal(at) {
			return "", fmt.Errorf("it is more precise than %s", t)
		}
		return quotedValue(printed), nil
	}
	return "", fmt.Errorf("it must look like %q", time.Date(2024, 1, 31, 9, 30, 0, 0, time.UTC).Format(layout))
}

func nestedValue(t Type, text string) (Value, error) {
	opening, example := "{", `"{}"`
	switch t { //nolint:exhaustive // otherwise it is a struct
	case List:
		opening, example = "[", `"[]"`
	case Map:
		example = `jsonencode({ keys = [], values = [] })`
		if text == "{}" {
			text = `{"keys":[],"values":[]}`
		}
	}
	var compact bytes.Buffer
	if !strings.HasPrefix(text, opening) || json.Compact(&compact, []byte(text)) != nil {
		return "", fmt.Errorf("it must be JSON text, such as %s", example)
	}
	return Value(compact.String()), nil
}
