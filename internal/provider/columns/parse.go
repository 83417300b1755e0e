// Package columns converts between the dynamic value that users write for `columns` and tabledef's fields.
// The value is dynamic because both CLIs silently discard unknown keys of a nested attribute.
package columns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/provider/packed"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Keys are the keys of a column.
var Keys = []string{"name", "type", "required", "doc", "renamed_from", "fields", "element", "key", "value", "initial_default", "write_default"}

// otherToolsKeys answers the keys that people bring from other tools.
var otherToolsKeys = map[string]string{
	"comment": `Write "doc".`, "description": `Write "doc".`, "nullable": `Write "required", with the opposite value.`,
	"optional": `Write "required", with the opposite value.`, "default": `Write "initial_default" or "write_default".`,
	"id": "Field ids are assigned for you; leave it out.", "data_type": `Write "type".`, "columns": `Write "fields".`,
}

// Parse reads and validates `columns`, reporting every problem. The result is nil if the value is null or invalid, or if
// it is not yet known which columns there are. known is false if any part is known only at apply; such fields are Pending.
// The fields may be shared, and must not be changed.
func Parse(value types.Dynamic, diags *diag.Diagnostics) (fields []*tabledef.Field, known bool) {
	wire, isPacked := packed.Wire(value)
	if fields, ok := recent.Get(wire); ok && isPacked {
		return fields, true
	}
	opened, err := packed.Open(value)
	if session.Failed(diags, "Cannot read columns", err) {
		return nil, false
	}
	p := parser{known: true}
	if root := underlying(opened); root != nil {
		fields = p.siblings(root, place{attribute: path.Root("columns")})
	}
	if len(p.problems) == 0 {
		p.checkTree(nil, fields)
	}
	if diags.Append(p.problems...); len(p.problems) > 0 {
		return nil, p.known
	}
	if isPacked && p.known {
		recent.Add(wire, fields)
	}
	return fields, p.known
}

// recent has valid columns by their wire form: a plan validates, refreshes and plans each table from the same one.
var recent, _ = lru.New[string, []*tabledef.Field](64)

type parser struct {
	problems diag.Diagnostics
	known    bool
	count    int
	// overLimit stops the walk.
	overLimit bool
}

// place is where a value stands, for Terraform and for the reader; OpenTofu shows only the latter.
type place struct {
	attribute path.Path
	column    tabledef.Path
}

const maxProblems = 50

func (p *parser) fail(at place, format string, args ...any) {
	summary := "Invalid columns"
	if n := len(at.column); n > 8 {
		summary = "Invalid column " + at.column[:4].String() + "..." + at.column[n-2:].String()
	} else if n > 0 {
		summary = "Invalid column " + at.column.String()
	}
	if len(p.problems) < maxProblems {
		p.problems.AddAttributeError(at.attribute, summary, fmt.Sprintf(format, args...))
	}
}

// siblings returns nil if their names are not all known.
func (p *parser) siblings(value attr.Value, parent place) []*tabledef.Field {
	if p.pending(value) {
		return nil
	}
	entries, ok := elements(value)
	if !ok || len(entries) == 0 {
		p.fail(parent, "There must be a list of at least one column here, such as\n\n  [{ name = \"id\", type = \"long\" }]")
		return nil
	}
	fields := make([]*tabledef.Field, len(entries))
	for i, entry := range entries {
		at := place{attribute: parent.attribute, column: parent.column}
		if len(parent.column) == 0 {
			at.attribute = at.attribute.AtListIndex(i)
		}
		if fields[i] = p.named(underlying(entry), i, at); p.overLimit {
			return nil
		}
	}
	if slices.Contains(fields, nil) {
		return nil
	}
	return fields
}

func (p *parser) named(value attr.Value, index int, at place) *tabledef.Field {
	if p.pending(value) {
		return nil
	}
	keys, ok := attributes(value)
	if !ok {
		p.fail(at, "Entry %d must be an object, such as\n\n  { name = \"id\", type = \"long\" }", index+1)
		return nil
	}
	name, isText := text(keys["name"])
	switch {
	case p.pending(keys["name"]):
	case keys["name"] != nil && !isText:
		p.fail(at, "The name of entry %d is %s, not a string. YAML reads no, on and 010 as other things; quote it, as in\n\n  name: \"no\"", index+1, describe(keys["name"]))
	case strings.TrimSpace(name) == "":
		p.fail(at, "Entry %d has no name.", index+1)
	}
	identified := strings.TrimSpace(name) != ""
	if identified {
		at.column = at.column.Child(name)
	} else {
		at.column = at.column.Child(fmt.Sprintf("#%d", index+1))
	}
	field := p.column(keys, at)
	field.Name = name
	if field.RenamedFrom, ok = p.formerNames(keys["renamed_from"], at); !ok || !identified {
		return nil
	}
	return field
}

func (p *parser) formerNames(value attr.Value, at place) (names []string, ok bool) {
	if value == nil {
		return nil, true
	}
	entries, isList := elements(value)
	if !isList {
		entries = []attr.Value{value}
	}
	for _, entry := range entries {
		name, isText := text(underlying(entry))
		if p.pending(underlying(entry)) {
			return nil, false
		}
		if !isText {
			p.fail(at, "renamed_from must be a name or a list of names, in quotes, not %s.", describe(underlying(entry)))
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}

// column reads everything but the names.
func (p *parser) column(keys map[string]attr.Value, at place) *tabledef.Field {
	if p.count++; p.count > tabledef.MaxFields || len(at.column) > tabledef.MaxDepth {
		p.refuseSize(at.column)
		return &tabledef.Field{}
	}
	for key := range keys {
		if !slices.Contains(Keys, key) {
			p.unknownKeys(keys, at)
			break
		}
	}
	field := p.typed(keys["type"], at)
	p.children(field, keys, at)

	if value := keys["required"]; value != nil && !value.IsUnknown() {
		required, ok := boolean(value)
		if !ok {
			p.fail(at, "required must be true or false, not %s.", describe(value))
		} else if field.Required && !required {
			p.fail(at, `The type says "not null", but required is false. Keep one of them.`)
		}
		field.Required = required
	}
	if value := keys["doc"]; value != nil && !value.IsUnknown() {
		var ok bool
		if field.Doc, ok = text(value); !ok {
			p.fail(at, "doc must be a string, not %s. Put it in quotes.", describe(value))
		}
	}
	field.InitialDefault = p.defaultValue("initial_default", keys, field.Type, at)
	field.WriteDefault = p.defaultValue("write_default", keys, field.Type, at)
	field.Pending = field.Type == "" || p.pending(keys["required"]) || p.pending(keys["doc"]) ||
		p.pending(keys["initial_default"]) || p.pending(keys["write_default"])
	return field
}

func (p *parser) refuseSize(column tabledef.Path) {
	if p.overLimit {
		return
	}
	p.overLimit = true
	if len(column) > tabledef.MaxDepth {
		p.fail(place{path.Root("columns"), column}, "It is nested more than %d levels deep.", tabledef.MaxDepth)
	} else {
		p.fail(place{attribute: path.Root("columns")}, "There are more than %d fields.", tabledef.MaxFields)
	}
}

func (p *parser) unknownKeys(keys map[string]attr.Value, at place) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if slices.Contains(Keys, key) {
			continue
		}
		hint := tabledef.Suggest(key, Keys)
		if advice, ok := otherToolsKeys[strings.ToLower(key)]; ok {
			hint = " " + advice
		}
		p.fail(at, "%q is not a key of a column.%s The keys are %s.", key, hint, strings.Join(Keys, ", "))
	}
}

// typed returns a field with an empty type if that is unknown or invalid.
func (p *parser) typed(value attr.Value, at place) *tabledef.Field {
	spelling, ok := text(value)
	switch {
	case p.pending(value):
	case value == nil:
		p.fail(at, "It has no type. Add one, as in\n\n  type = \"string\"")
	case !ok:
		p.fail(at, "type must be a string, such as \"long\" or \"list<string>\", not %s.", describe(value))
	default:
		field, err := tabledef.ParseType(spelling)
		if err == nil {
			return field
		}
		p.fail(at, "type = %.120q: %s", spelling, session.Sentence(err.Error()))
	}
	return &tabledef.Field{}
}

var childKeys = map[tabledef.Type][]string{
	tabledef.Struct: {"fields"}, tabledef.List: {tabledef.ElementName}, tabledef.Map: {tabledef.KeyName, tabledef.ValueName},
}

var childExamples = map[tabledef.Type]string{
	tabledef.Struct: `type = "struct", fields = [{ name = "city", type = "string" }]`,
	tabledef.List:   `type = "list", element = { type = "string" }`,
	tabledef.Map:    `type = "map", key = { type = "string" }, value = { type = "int" }`,
}

func (p *parser) children(field *tabledef.Field, keys map[string]attr.Value, at place) {
	if field.Type == "" {
		return
	}
	var wanted []string
	if field.Children == nil {
		wanted = childKeys[field.Type]
	}
	for _, key := range [...]string{"fields", tabledef.ElementName, tabledef.KeyName, tabledef.ValueName} {
		switch given, needed := keys[key] != nil, slices.Contains(wanted, key); {
		case given && !needed:
			p.fail(at, "%s does not go with the type %s. A struct takes fields, a list element, and a map key and value, unless the type spells them out.", key, field.TypeString())
		case needed && !given:
			p.fail(at, "A %s needs %s, as in\n\n  %s", field.Type, key, childExamples[field.Type])
			field.Children = append(field.Children, nil)
		case needed && field.Type == tabledef.Struct:
			field.Children = p.siblings(keys[key], at)
		case needed:
			field.Children = append(field.Children, p.part(key, keys[key], place{at.attribute, at.column.Child(key)}))
		}
	}
	if field.Type.Nested() && (field.Children == nil || slices.Contains(field.Children, nil)) {
		field.Type, field.Children = "", nil
	}
}

// part reads a list's element or a map's key or value: a type, or a column without a name.
func (p *parser) part(name string, value attr.Value, at place) *tabledef.Field {
	keys, ok := attributes(value)
	if !ok {
		keys = map[string]attr.Value{"type": value}
	}
	for _, key := range [...]string{"name", "doc", "renamed_from", "initial_default", "write_default"} {
		if keys[key] != nil {
			p.fail(at, "Iceberg keeps no %s for a list's element or a map's key or value. Leave it out.", key)
		}
	}
	field := p.column(keys, at)
	if required, ok := boolean(keys["required"]); name == tabledef.KeyName && ok && !required {
		p.fail(at, "A map's key is always required. Leave required out.")
	}
	field.Name, field.Required = name, field.Required || name == tabledef.KeyName
	return field
}

func (p *parser) defaultValue(key string, keys map[string]attr.Value, t tabledef.Type, at place) tabledef.Value {
	value := keys[key]
	if value == nil || value.IsUnknown() || t == "" {
		return ""
	}
	spelling, ok := literal(value, t)
	if !ok {
		p.fail(at, "%s must be a string for a column of type %s, not %s. Put it in quotes.", key, t, describe(value))
		return ""
	}
	parsed, err := tabledef.ParseValue(t, spelling)
	if err != nil {
		p.fail(at, "%s = %.120q does not fit the type %s: %s", key, spelling, t, session.Sentence(err.Error()))
	}
	return parsed
}

// checkTree checks what an inline type can break as well: the limits, and siblings' names.
func (p *parser) checkTree(parent tabledef.Path, fields []*tabledef.Field) {
	if parent == nil {
		p.count = 0
	}
	seen := make(map[string]string, len(fields))
	for _, field := range fields {
		column := parent.Child(field.Name)
		if p.count++; p.overLimit || p.count > tabledef.MaxFields || len(column) > tabledef.MaxDepth {
			p.refuseSize(column)
			return
		}
		folded := strings.ToLower(field.Name)
		if other, taken := seen[folded]; taken && other == field.Name {
			p.fail(place{path.Root("columns"), column}, "It is declared twice.")
		} else if taken {
			p.fail(place{path.Root("columns"), column}, "Its name differs from %q only by case, which most engines cannot tell apart. Rename one of them.", other)
		}
		seen[folded] = field.Name
		if field.Children != nil {
			p.checkTree(column, field.Children)
		}
	}
}

// pending notes a value that is known only at apply.
func (p *parser) pending(value attr.Value) bool {
	unknown := value != nil && value.IsUnknown()
	p.known = p.known && !unknown
	return unknown
}
