package restcatalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// The rules of the Iceberg specification that iceberg-go's builder leaves to its callers.

// field is a column at any depth.
type field struct {
	iceberg.NestedField
	path   string
	parent int
	// identifiable is false under a list, a map or an optional struct.
	identifiable bool
}

func fieldsByID(schema *iceberg.Schema) (map[int]field, error) {
	fields := map[int]field{}
	var visit func(parent field, children []iceberg.NestedField) error
	visit = func(parent field, children []iceberg.NestedField) error {
		names := map[string]bool{}
		for _, child := range children {
			current := field{child, parent.path + child.Name, parent.ID, parent.identifiable && child.Required}
			if _, taken := fields[child.ID]; taken || names[child.Name] {
				return fmt.Errorf("column %s repeats a name or id", current.path)
			}
			fields[child.ID], names[child.Name] = current, true
			if nested, isNested := child.Type.(iceberg.NestedType); isNested {
				_, isStruct := nested.(*iceberg.StructType)
				current.path, current.identifiable = current.path+".", current.identifiable && isStruct
				if err := visit(current, nested.Fields()); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return fields, visit(field{identifiable: true}, schema.Fields())
}

// checkDefinition checks the current schema, and the current spec and sort order against it.
func checkDefinition(metadata table.Metadata) error {
	schema := metadata.CurrentSchema()
	fields, err := fieldsByID(schema)
	if err != nil {
		return err
	}
	for _, field := range fields {
		for _, value := range []any{field.InitialDefault, field.WriteDefault} {
			if value != nil && !fitsType(value, field.Type) {
				return fmt.Errorf("cannot parse the default %v of column %s as %s", value, field.path, field.Type)
			}
		}
	}
	for _, id := range schema.IdentifierFieldIDs {
		field := fields[id]
		_, primitive := field.Type.(iceberg.PrimitiveType)
		if !primitive || !field.identifiable || field.Type.Equals(iceberg.PrimitiveTypes.Float32) || field.Type.Equals(iceberg.PrimitiveTypes.Float64) {
			return fmt.Errorf("field %d cannot be an identifier: it must be a required primitive, not a float, within required structs only", id)
		}
	}
	checkSource := func(use string, id int, transform iceberg.Transform) error {
		if _, void := transform.(iceberg.VoidTransform); void {
			return nil
		}
		source, found := fields[id]
		if !found {
			return fmt.Errorf("cannot find source column %d for %s field %s", id, use, transform)
		}
		if !transform.CanTransform(source.Type) {
			return fmt.Errorf("invalid source type %s of column %s for transform %s", source.Type, source.path, transform)
		}
		return nil
	}
	spec := metadata.PartitionSpec()
	for _, partition := range spec.Fields() {
		if err := checkSource("partition", partition.SourceID(), partition.Transform); err != nil {
			return err
		}
	}
	for _, sort := range metadata.SortOrder().Fields() {
		if err := checkSource("sort", sort.SourceID(), sort.Transform); err != nil {
			return err
		}
	}
	return nil
}

// checkEvolution checks that files written under base stay readable under next.
func checkEvolution(base, next table.Metadata) error {
	current := next.CurrentSchema()
	if slices.ContainsFunc(base.Schemas(), func(known *iceberg.Schema) bool { return known.ID == current.ID }) {
		return nil // The same schema, or a return to an earlier one.
	}
	before, err := fieldsByID(base.CurrentSchema())
	if err != nil {
		return err
	}
	after, err := fieldsByID(current)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(after)) {
		now := after[id]
		was, existed := before[id]
		switch {
		case !existed && id <= base.LastColumnID():
			return fmt.Errorf("new column %s reuses id %d; the last assigned is %d", now.path, id, base.LastColumnID())
		case !existed:
		case was.parent != now.parent:
			return fmt.Errorf("cannot move column %s to another parent, as %s", was.path, now.path)
		case !promotes(was.Type, now.Type, next.Version()):
			return fmt.Errorf("cannot change column type: %s: %s -> %s", now.path, was.Type, now.Type)
		}
	}
	return nil
}

func promotes(from, to iceberg.Type, formatVersion int) bool {
	types := iceberg.PrimitiveTypes
	switch from := from.(type) {
	case iceberg.NestedType:
		return from.Type() == to.Type()
	case iceberg.UnknownType:
		return true
	case iceberg.Int32Type:
		return to.Equals(from) || to.Equals(types.Int64)
	case iceberg.Float32Type:
		return to.Equals(from) || to.Equals(types.Float64)
	case iceberg.DateType:
		return to.Equals(from) || formatVersion >= 3 && (to.Equals(types.Timestamp) || to.Equals(types.TimestampNs))
	case iceberg.DecimalType:
		wider, isDecimal := to.(iceberg.DecimalType)
		return isDecimal && wider.Scale() == from.Scale() && wider.Precision() >= from.Precision()
	default:
		return to.Equals(from)
	}
}
