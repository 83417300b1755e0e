package tabledef

import (
	"errors"
	"slices"
	"strings"
)

// Path addresses a nested namespace or column, outermost name first.
type Path []string

// ParsePath reads a dotted path. Backticks quote a part that holds a dot.
func ParsePath(text string) (Path, error) {
	s := scanner{text}
	var path Path
	for {
		part, quoted, err := s.quoted("`")
		if err != nil {
			return nil, err
		}
		if !quoted {
			part, _, _ = strings.Cut(s.rest, ".")
			s.rest, part = s.rest[len(part):], strings.TrimSpace(part)
		}
		if part == "" {
			return nil, errors.New("it has an empty part; put backticks around a name that holds a dot")
		}
		if path = append(path, part); s.done() {
			return path, nil
		}
		if err := s.expect("."); err != nil {
			return nil, err
		}
	}
}

// String prints the path so that ParsePath reads it back.
func (p Path) String() string {
	return p.join(func(part string) string {
		if strings.ContainsAny(part, ".`") || strings.TrimSpace(part) != part {
			return backtick(part)
		}
		return part
	})
}

func (p Path) join(quote func(string) string) string {
	if len(p) == 1 {
		return quote(p[0])
	}
	parts := make([]string, len(p))
	for i, part := range p {
		parts[i] = quote(part)
	}
	return strings.Join(parts, ".")
}

// Child returns a new path one level down.
func (p Path) Child(name string) Path { return append(slices.Clip(p), name) }

// Fold is the form in which paths that differ only by case are equal.
func (p Path) Fold() string { return strings.ToLower(p.String()) }
