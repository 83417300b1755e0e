// Package tabledef is a table as users declare it. It parses and prints types,
// paths, defaults, and partition and sort terms, and maps them onto iceberg-go's types.
package tabledef

import (
	"iter"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"golang.org/x/text/unicode/norm"
)

// Input past these limits is refused.
const (
	MaxDepth  = 100
	MaxFields = 50_000
)

// The names of a list's and a map's children.
const (
	ElementName = "element"
	KeyName     = "key"
	ValueName   = "value"
)

// Field is a column, or any part of one. A list has one child, its element,
// and a map two, its key and its value, so that one walk serves every type.
// The JSON form is stored in Terraform's private state.
type Field struct {
	// ID is zero in a declaration.
	ID             int      `json:"id"`
	Name           string   `json:"name"`
	Type           Type     `json:"type"`
	Required       bool     `json:"required,omitempty"`
	Doc            string   `json:"doc,omitempty"`
	InitialDefault Value    `json:"initial,omitempty"`
	WriteDefault   Value    `json:"write,omitempty"`
	Children       []*Field `json:"children,omitempty"`

	// RenamedFrom lists a declared field's former names.
	RenamedFrom []string `json:"-"`
	// Pending marks a declared field with values that are known only at
	// apply. Its Type is empty if the type or the children are among them.
	Pending bool `json:"-"`

	// storedName is the table's own spelling, if that is not in the Unicode form to which Terraform converts every string.
	storedName string
}

// Equal compares two trees as stored, ids included.
func Equal(a, b []*Field) bool {
	return slices.EqualFunc(a, b, func(a, b *Field) bool {
		return a.ID == b.ID && a.Name == b.Name && a.Type == b.Type && a.Required == b.Required && a.Doc == b.Doc &&
			a.InitialDefault == b.InitialDefault && a.WriteDefault == b.WriteDefault && Equal(a.Children, b.Children)
	})
}

// Walk yields every field with its path, parents first.
func Walk(fields []*Field) iter.Seq2[Path, *Field] {
	return WalkUnder(nil, fields)
}

// WalkUnder is Walk for the children of the field at parent.
func WalkUnder(parent Path, fields []*Field) iter.Seq2[Path, *Field] {
	return func(yield func(Path, *Field) bool) { walk(parent, fields, yield) }
}

func walk(parent Path, fields []*Field, yield func(Path, *Field) bool) bool {
	for _, field := range fields {
		path := parent.Child(field.Name)
		if !yield(path, field) || !walk(path, field.Children, yield) {
			return false
		}
	}
	return true
}

// Lineage is a field with its ancestors, outermost first.
type Lineage []*Field

// Field is the last of the lineage.
func (l Lineage) Field() *Field { return l[len(l)-1] }

// Path is the lineage's path, as the table spells it.
func (l Lineage) Path() Path {
	path := make(Path, len(l))
	for i, field := range l {
		path[i] = field.Name
	}
	return path
}

// Find resolves a path, ignoring case where no name matches exactly. It returns nil if there is no such field.
func Find(fields []*Field, path Path) Lineage {
	var lineage Lineage
	for _, name := range path {
		i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f *Field) bool { return strings.EqualFold(f.Name, name) })
		}
		if i < 0 {
			return nil
		}
		lineage, fields = append(lineage, fields[i]), fields[i].Children
	}
	return lineage
}

// FindID resolves a field id. It returns nil if there is no such field.
func FindID(fields []*Field, id int) Lineage {
	for _, field := range fields {
		if field.ID == id {
			return Lineage{field}
		}
		if below := FindID(field.Children, id); below != nil {
			return append(Lineage{field}, below...)
		}
	}
	return nil
}

// TypeString prints the field's whole type in the inline form that ParseType reads.
func (f *Field) TypeString() string {
	if !f.Type.Nested() {
		return string(f.Type)
	}
	parts := make([]string, len(f.Children))
	for i, child := range f.Children {
		parts[i] = child.TypeString()
		if f.Type == Struct {
			parts[i] = quoteWord(child.Name) + ": " + parts[i]
		}
		if child.Required && (f.Type != Map || i != 0) {
			parts[i] += " not null"
		}
	}
	return string(f.Type) + "<" + strings.Join(parts, ", ") + ">"
}

// Fields converts a schema of iceberg-go's.
func Fields(schema *iceberg.Schema) []*Field {
	return fromIceberg(schema.Fields())
}

func fromIceberg(nested []iceberg.NestedField) []*Field {
	fields := make([]*Field, len(nested))
	for i, n := range nested {
		field := &Field{ID: n.ID, Name: n.Name, Type: Type(n.Type.Type()), Required: n.Required, Doc: n.Doc}
		if composed := norm.NFC.String(n.Name); composed != n.Name {
			field.Name, field.storedName = composed, n.Name
		}
		if parent, ok := n.Type.(iceberg.NestedType); ok {
			field.Children = fromIceberg(parent.Fields())
		}
		field.InitialDefault = storedValue(field.Type, n.InitialDefault)
		field.WriteDefault = storedValue(field.Type, n.WriteDefault)
		fields[i] = field
	}
	return fields
}

// Schema converts fields that have their ids to a schema of iceberg-go's.
func Schema(id int, fields []*Field, identifierIDs []int) *iceberg.Schema {
	return iceberg.NewSchemaWithIdentifiers(id, identifierIDs, toIceberg(fields)...)
}

func toIceberg(fields []*Field) []iceberg.NestedField {
	nested := make([]iceberg.NestedField, len(fields))
	for i, f := range fields {
		nested[i] = iceberg.NestedField{
			ID: f.ID, Name: f.Name, Type: f.Iceberg(), Required: f.Required, Doc: f.Doc,
			InitialDefault: f.InitialDefault.wire(), WriteDefault: f.WriteDefault.wire(),
		}
		if f.storedName != "" && norm.NFC.String(f.storedName) == f.Name {
			nested[i].Name = f.storedName
		}
	}
	return nested
}

// Iceberg is the field's whole type as iceberg-go has it.
func (f *Field) Iceberg() iceberg.Type {
	switch f.Type {
	case Struct:
		return &iceberg.StructType{FieldList: toIceberg(f.Children)}
	case List:
		element := f.Children[0]
		return &iceberg.ListType{ElementID: element.ID, Element: element.Iceberg(), ElementRequired: element.Required}
	case Map:
		key, value := f.Children[0], f.Children[1]
		return &iceberg.MapType{KeyID: key.ID, KeyType: key.Iceberg(), ValueID: value.ID, ValueType: value.Iceberg(), ValueRequired: value.Required}
	default:
		return f.Type.primitive()
	}
}
