package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Ident names a table or view.
type Ident struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// Parts is the namespace's levels and then the name.
func (i Ident) Parts() []string { return append(slices.Clip(i.Namespace), i.Name) }

// Equal compares exactly.
func (i Ident) Equal(other Ident) bool { return slices.Equal(i.Parts(), other.Parts()) }

func (i Ident) String() string { return strings.Join(i.Parts(), ".") }

func (i Ident) check() error {
	return errors.Join(CheckNamespace(i.Namespace), CheckName(i.Name))
}

// CheckName refuses a table, view or namespace name that a URL could take for another object's.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("a name cannot be empty")
	case name == "." || name == "..":
		return errors.New(`a name cannot be "." or ".."`)
	case strings.ContainsAny(name, `%/\+;`) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New(`a name cannot hold %, /, \, +, ; or a control character, which catalogs and proxies read differently in a URL`)
	case strings.TrimSpace(name) != name:
		return errors.New("a name cannot start or end with a space")
	}
	return nil
}

// CheckNamespace applies CheckName to each level.
func CheckNamespace(namespace []string) error {
	if len(namespace) == 0 {
		return errors.New("a namespace cannot be empty")
	}
	for _, level := range namespace {
		if err := CheckName(level); err != nil {
			return fmt.Errorf("namespace level %q: %w", level, err)
		}
	}
	return nil
}
