package tabledef

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// aliases are the other names that Spark, Trino and SQL have for exactly an Iceberg type.
var aliases = map[string]Type{
	"bool": Boolean, "integer": Int, "int32": Int, "bigint": Long, "int64": Long,
	"real": Float, "float32": Float, "float64": Double, "numeric": Decimal, "dec": Decimal,
	"varchar": String, "text": String, "varbinary": Binary, "bytes": Binary,
	"timestamp_ntz": Timestamp, "timestamp_ltz": TimestampTz,
	"array": List, "row": Struct,
}

// nearest names a stand-in for each type that Iceberg lacks.
var nearest = map[string]Type{
	"tinyint": Int, "smallint": Int, "byte": Int, "short": Int, "int16": Int, "int8": Long, "uint32": Long,
	"char": String, "character": String, "nvarchar": String, "json": String, "jsonb": String, "enum": String,
	"number": "decimal(38, 9)", "uint64": "decimal(20, 0)", "datetime": Timestamp, "timetz": Time, "interval": Long, "blob": Binary,
}

// ErrTooDeep reports nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("it is nested more than %d levels deep", MaxDepth)

// ParseType reads a type as the Iceberg specification, Spark or Trino spell it,
// into a field without a name. A bare "struct", "list" or "map" has no children yet.
func ParseType(text string) (*Field, error) {
	if _, ok := plainTypes[Type(text)]; ok {
		return &Field{Type: Type(text)}, nil
	}
	s := typeScanner{scanner: scanner{text}}
	field, err := s.field(1)
	if err != nil {
		return nil, err
	}
	if !s.done() {
		return nil, s.unexpected("the end of the type")
	}
	return field, nil
}

type typeScanner struct {
	scanner
	fields int
}

func (s *typeScanner) field(depth int) (*Field, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	if s.fields++; s.fields > MaxFields {
		return nil, fmt.Errorf("it has more than %d fields", MaxFields)
	}
	word := strings.ToLower(s.word())
	if word == "" {
		return nil, s.unexpected("a type")
	}
	field := &Field{Type: Type(word)}
	if alias, ok := aliases[word]; ok {
		field.Type = alias
	}
	var err error
	if field.Type.Nested() {
		field.Children, err = s.children(field.Type, depth)
	} else {
		field.Type, err = s.primitive(word, field.Type)
	}
	field.Required = s.keywords("not", "null")
	return field, err
}

func (s *typeScanner) children(kind Type, depth int) ([]*Field, error) {
	var closing string
	switch {
	case s.symbol("<"):
		closing = ">"
	case s.symbol("("):
		closing = ")"
	case depth == 1:
		return nil, nil
	default:
		return nil, s.unexpected(`"<"`)
	}
	var children []*Field
	for more := true; more; more = s.symbol(",") {
		child, err := s.child(kind, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	switch {
	case kind == List && len(children) == 1:
		children[0].Name = ElementName
	case kind == Map && len(children) == 2:
		children[0].Name, children[0].Required, children[1].Name = KeyName, true, ValueName
	case kind != Struct:
		return nil, errors.New("a list takes one type and a map two, as in list<string> and map<string, int>")
	}
	return children, s.expect(closing)
}

func (s *typeScanner) child(parent Type, depth int) (*Field, error) {
	if parent != Struct {
		return s.field(depth)
	}
	name, err := s.name()
	if err != nil {
		return nil, err
	}
	s.symbol(":")
	field, err := s.field(depth)
	if err != nil {
		return nil, err
	}
	field.Name = name
	if s.keywords("comment") {
		var quoted bool
		if field.Doc, quoted, err = s.quoted(`'"`); !quoted {
			err = s.unexpected("a quoted comment")
		}
	}
	return field, err
}

func (s *typeScanner) primitive(word string, family Type) (Type, error) {
	args, err := s.arguments()
	if err != nil {
		return "", err
	}
	switch family { //nolint:exhaustive // the others take no arguments
	case Decimal:
		return decimalType(args)
	case Fixed:
		if n, err := strconv.ParseInt(strings.Join(args, ","), 10, 32); err == nil && n > 0 {
			return Type(fmt.Sprintf("fixed[%d]", n)), nil
		}
		return "", errors.New("fixed needs its length in bytes, as in fixed[16]")
	case Geometry, Geography:
		return spatialType(family, args)
	case Time, Timestamp, TimestampTz:
		return s.clockType(family, args)
	case Double:
		s.keywords("precision")
	}
	if standIn, ok := nearest[word]; ok {
		return "", noCounterpart(word, standIn)
	}
	if _, ok := plainTypes[family]; !ok {
		return "", errors.New(strings.TrimSuffix(fmt.Sprintf("%q is not an Iceberg type.%s", word, Suggest(word, typeNames())), "."))
	}
	if len(args) > 0 {
		return "", noCounterpart(word+" of a given size", family)
	}
	return family, nil
}

// arguments consumes "(a, b)" or "[a]", if either comes next.
func (s *typeScanner) arguments() ([]string, error) {
	for _, brackets := range []string{"()", "[]"} {
		if !s.symbol(brackets[:1]) {
			continue
		}
		inside, rest, closed := strings.Cut(s.rest, brackets[1:])
		if s.rest = rest; !closed {
			return nil, s.unexpected(strconv.Quote(brackets[1:]))
		}
		if strings.TrimSpace(inside) == "" {
			return nil, fmt.Errorf("%s holds nothing; a list is written list<string>", brackets)
		}
		args := strings.Split(inside, ",")
		for i, arg := range args {
			args[i] = strings.Trim(strings.TrimSpace(arg), `'"`)
		}
		return args, nil
	}
	return nil, nil
}

func decimalType(args []string) (Type, error) {
	if len(args) == 1 {
		args = append(args, "0")
	}
	if len(args) != 2 {
		return "", errors.New("a decimal needs its precision and scale, as in decimal(12, 2); engines disagree on the defaults")
	}
	precision, errPrecision := strconv.Atoi(args[0])
	scale, errScale := strconv.Atoi(args[1])
	if errPrecision != nil || errScale != nil || precision < 1 || precision > 38 || scale < 0 || scale > precision {
		return "", errors.New("a decimal's precision is 1 to 38 and its scale 0 to the precision, as in decimal(12, 2)")
	}
	return Type(fmt.Sprintf("decimal(%d, %d)", precision, scale)), nil
}

func spatialType(family Type, args []string) (Type, error) {
	if len(args) == 0 {
		return family, nil
	}
	if len(args) == 2 {
		args[1] = strings.ToLower(args[1])
	}
	text := string(family) + "(" + strings.Join(args, ", ") + ")"
	// iceberg-go writes a type into JSON without escaping it.
	if parsed, err := parseSpecType(text); err == nil && strconv.Quote(text) == `"`+text+`"` {
		return Type(parsed.Type()), nil
	}
	return "", errors.New("spatial types are written geometry, geometry(srid:4326) or geography(srid:4326, spherical)")
}

func (s *typeScanner) clockType(family Type, args []string) (Type, error) {
	zoned := s.keywords("with", "time", "zone") || s.keywords("with", "local", "time", "zone") || s.keywords("with", "timezone")
	switch {
	case zoned && family == Time:
		return "", noCounterpart("time with time zone", Time)
	case zoned:
		family = TimestampTz
	case family != TimestampTz:
		s.keywords("without", "time", "zone")
	}
	switch digits := strings.Join(args, ","); {
	case digits == "" || digits == "6":
		return family, nil
	case digits == "9" && family != Time:
		return family + "_ns", nil
	default:
		return "", noCounterpart("times with "+digits+" fractional digits", family)
	}
}

func noCounterpart(what string, standIn Type) error {
	return fmt.Errorf("there is no exact Iceberg counterpart of %s; the nearest is %q", what, standIn)
}

func typeNames() []string {
	names := []string{string(Decimal), string(Fixed), string(Struct), string(List), string(Map), string(Geometry), string(Geography)}
	for _, plain := range slices.Sorted(maps.Keys(plainTypes)) {
		names = append(names, string(plain))
	}
	return append(names, slices.Sorted(maps.Keys(aliases))...)
}
