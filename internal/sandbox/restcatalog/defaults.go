package restcatalog

import (
	"encoding/hex"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

var decimalText = regexp.MustCompile(`^-?\d+(?:\.(\d+))?$`)

// fitsType reports whether a default has the JSON form that the specification gives its type.
func fitsType(value any, typ iceberg.Type) bool {
	number, isNumber := value.(float64)
	text, isText := value.(string)
	digits, isLong := strings.CutPrefix(text, longMarker)
	isText = isText && !isLong
	parses := func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	}
	switch typ := typ.(type) {
	case iceberg.BooleanType:
		_, isBool := value.(bool)
		return isBool
	case iceberg.Int32Type:
		return isNumber && number == float64(int32(number))
	case iceberg.Int64Type:
		_, err := strconv.ParseInt(digits, 10, 64)
		return isNumber && number == math.Trunc(number) || isLong && err == nil
	case iceberg.Float32Type, iceberg.Float64Type:
		return isNumber || isLong
	case iceberg.DecimalType:
		parts := decimalText.FindStringSubmatch(text)
		return parts != nil && len(parts[1]) == typ.Scale()
	case iceberg.DateType:
		return parses(time.DateOnly)
	case iceberg.TimeType:
		return parses(time.TimeOnly) || parses("15:04")
	case iceberg.TimestampType, iceberg.TimestampNsType:
		return parses("2006-01-02T15:04:05") || parses("2006-01-02T15:04")
	case iceberg.TimestampTzType, iceberg.TimestampTzNsType:
		return parses("2006-01-02T15:04:05+00:00") || parses("2006-01-02T15:04:05Z")
	case iceberg.StringType:
		return isText
	case iceberg.UUIDType:
		return uuid.Validate(text) == nil
	case iceberg.BinaryType, iceberg.FixedType:
		content, err := hex.DecodeString(text)
		fixed, isFixed := typ.(iceberg.FixedType)
		return isText && err == nil && (!isFixed || len(content) == fixed.Len())
	default:
		return true // iceberg-go's builder checks the rest.
	}
}
