package tabledef

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
)

// Transform is a partition or sort transform as the Iceberg specification spells it, such as bucket[16].
type Transform string

// The transforms that need no width.
const (
	Identity Transform = "identity"
	Year     Transform = "year"
	Month    Transform = "month"
	Day      Transform = "day"
	Hour     Transform = "hour"
	Void     Transform = "void"
)

const (
	bucket   = "bucket"
	truncate = "truncate"
)

var transformNames = map[string]Transform{
	"identity": Identity, "year": Year, "years": Year, "month": Month, "months": Month,
	"day": Day, "days": Day, "date": Day, "hour": Hour, "hours": Hour, "date_hour": Hour,
	bucket: bucket, truncate: truncate,
}

// Iceberg is the transform as iceberg-go has it.
func (t Transform) Iceberg() iceberg.Transform {
	parsed, err := iceberg.ParseTransform(string(t))
	if err != nil {
		panic(fmt.Sprintf("tabledef: %q is not a checked transform: %v", t, err))
	}
	return parsed
}

// Temporal reports whether the transform cuts time into years, months, days or hours.
func (t Transform) Temporal() bool { return t == Year || t == Month || t == Day || t == Hour }

func (t Transform) split() (name, width string) {
	name, width, _ = strings.Cut(strings.TrimSuffix(string(t), "]"), "[")
	return name, width
}

// Term is a transform of a column.
type Term struct {
	Transform Transform
	Source    Path
}

func (t Term) String() string {
	source := t.Source.join(quoteWord)
	switch name, width := t.Transform.split(); {
	case t.Transform == Identity:
		return source
	case width != "":
		return name + "(" + width + ", " + source + ")"
	default:
		return name + "(" + source + ")"
	}
}

// DefaultNames are the names that engines give the term's partition field; ours is the first.
func (t Term) DefaultNames() []string {
	source := strings.Join(t.Source, ".")
	name, width := t.Transform.split()
	if name == truncate {
		name = "trunc"
	}
	switch {
	case t.Transform == Identity:
		return []string{source}
	case width != "":
		return []string{source + "_" + name + "_" + width, source + "_" + name}
	default:
		return []string{source + "_" + name}
	}
}

// PartitionTerm is one entry of partition_by.
type PartitionTerm struct {
	Term
	// Name is the partition field's name; empty means any.
	Name string
}

func (t PartitionTerm) String() string {
	if t.Name == "" || slices.Contains(t.DefaultNames(), t.Name) {
		return t.Term.String()
	}
	return t.Term.String() + " as " + quoteWord(t.Name)
}

// SortTerm is one entry of sort_by.
type SortTerm struct {
	Term
	Descending, NullsLast bool
}

func (t SortTerm) String() string {
	text := t.Term.String()
	if t.Descending {
		text += " desc"
	}
	switch {
	case t.NullsLast == t.Descending:
		return text
	case t.NullsLast:
		return text + " nulls last"
	default:
		return text + " nulls first"
	}
}

// ParsePartitionTerm reads a term such as "days(ts)", "bucket(16, id)" or "day(ts) as order_day".
func ParsePartitionTerm(text string) (PartitionTerm, error) {
	s := scanner{text}
	term, err := s.term()
	parsed := PartitionTerm{Term: term}
	if err == nil && s.keywords("as") {
		parsed.Name, err = s.name()
	}
	return parsed, s.finishTerm(err)
}

// ParseSortTerm reads a term such as "ts DESC NULLS LAST". Nulls go first when ascending and last when descending.
func ParseSortTerm(text string) (SortTerm, error) {
	s := scanner{text}
	term, err := s.term()
	parsed := SortTerm{Term: term}
	parsed.Descending = !s.keywords("asc") && s.keywords("desc")
	parsed.NullsLast = !s.keywords("nulls", "first") && (s.keywords("nulls", "last") || parsed.Descending)
	return parsed, s.finishTerm(err)
}

func (s *scanner) finishTerm(err error) error {
	if err != nil || s.done() {
		return err
	}
	return fmt.Errorf("%w; give one term in each list entry, and put backticks around a name with spaces or punctuation", s.unexpected("the end of the term"))
}

func (s *scanner) term() (Term, error) {
	if !strings.ContainsAny(s.rest, "`\"") && strings.Count(s.rest, "(") != strings.Count(s.rest, ")") {
		return Term{}, errors.New("its parentheses do not match. In YAML's [a, b] form, a term that holds a comma needs quotes")
	}
	call := *s
	word := strings.ToLower(call.word())
	var width string
	if call.symbol("[") {
		if width = call.word(); !call.symbol("]") {
			return Term{}, call.unexpected(`"]"`)
		}
	}
	if word == "" || !call.symbol("(") {
		source, err := s.path()
		return Term{Transform: Identity, Source: source}, err
	}
	*s = call
	transform, ok := transformNames[word]
	if !ok {
		return Term{}, fmt.Errorf("%q is not a transform.%s There are year, month, day, hour, bucket and truncate, or a column alone",
			word, Suggest(word, slices.Sorted(maps.Keys(transformNames))))
	}
	source, width, err := s.termArguments(width)
	if err != nil {
		return Term{}, err
	}
	if transform != bucket && transform != truncate {
		if width != "" {
			return Term{}, fmt.Errorf("%s takes a column alone, as in %[1]s(ts)", word)
		}
		return Term{Transform: transform, Source: source}, nil
	}
	n, err := strconv.ParseInt(width, 10, 32)
	if err != nil || n < 1 {
		return Term{}, fmt.Errorf("%s takes a positive number and a column, as in %[1]s(16, id)", word)
	}
	return Term{Transform: Transform(fmt.Sprintf("%s[%d]", transform, n)), Source: source}, nil
}

// termArguments reads a column and a width, in either order, and the closing parenthesis.
func (s *scanner) termArguments(width string) (Path, string, error) {
	var source Path
	for more := true; more; more = s.symbol(",") {
		ahead := *s
		word := ahead.word()
		_, err := strconv.ParseInt(word, 10, 64)
		switch number := err == nil; {
		case number && width == "":
			width, *s = word, ahead
		case !number && source == nil:
			if source, err = s.path(); err != nil {
				return nil, "", err
			}
		default:
			return nil, "", errOneColumn
		}
	}
	if source == nil {
		return nil, "", errOneColumn
	}
	return source, width, s.expect(")")
}

var errOneColumn = errors.New("a transform takes exactly one column, as in bucket(16, id); put backticks around a name that is a number")
