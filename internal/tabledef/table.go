package tabledef

import (
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Table is a table's definition: its metadata without anything that a data write changes.
// The JSON form is stored in Terraform's private state.
type Table struct {
	UUID            string              `json:"uuid"`
	FormatVersion   int                 `json:"format_version"`
	Columns         []*Field            `json:"columns"`
	IdentifierIDs   []int               `json:"identifier_ids,omitempty"`
	LastColumnID    int                 `json:"last_column_id"`
	Specs           []Spec              `json:"specs"`
	SpecID          int                 `json:"spec_id"`
	LastPartitionID int                 `json:"last_partition_id"`
	Orders          []Order             `json:"orders"`
	OrderID         int                 `json:"order_id"`
	NameMapping     iceberg.NameMapping `json:"name_mapping,omitempty"`
}

// Spec is one of a table's partition specs.
type Spec struct {
	ID     int              `json:"id"`
	Fields []PartitionField `json:"fields,omitempty"`
}

// PartitionField is a partition term bound to a column's id.
type PartitionField struct {
	ID        int       `json:"id"`
	Name      string    `json:"name"`
	SourceID  int       `json:"source_id"`
	Transform Transform `json:"transform"`
}

// Order is one of a table's sort orders.
type Order struct {
	ID     int         `json:"id"`
	Fields []SortField `json:"fields,omitempty"`
}

// SortField is a sort term bound to a column's id.
type SortField struct {
	SourceID   int       `json:"source_id"`
	Transform  Transform `json:"transform"`
	Descending bool      `json:"descending,omitempty"`
	NullsLast  bool      `json:"nulls_last,omitempty"`
}

// FromMetadata extracts the definition.
func FromMetadata(metadata table.Metadata) *Table {
	schema := metadata.CurrentSchema()
	t := &Table{
		UUID: metadata.TableUUID().String(), FormatVersion: metadata.Version(),
		Columns: Fields(schema), IdentifierIDs: slices.Sorted(slices.Values(schema.IdentifierFieldIDs)),
		LastColumnID: max(metadata.LastColumnID(), schema.HighestFieldID()),
		SpecID:       metadata.DefaultPartitionSpec(), LastPartitionID: iceberg.PartitionDataIDStart - 1,
		OrderID: metadata.DefaultSortOrder(), NameMapping: metadata.NameMapping(),
	}
	if last := metadata.LastPartitionSpecID(); last != nil {
		t.LastPartitionID = max(t.LastPartitionID, *last)
	}
	for _, stored := range metadata.PartitionSpecs() {
		spec := Spec{ID: stored.ID()}
		for _, f := range stored.Fields() {
			spec.Fields = append(spec.Fields, PartitionField{ID: f.FieldID, Name: f.Name, SourceID: f.SourceID(), Transform: Transform(f.Transform.String())})
			t.LastPartitionID = max(t.LastPartitionID, f.FieldID)
		}
		t.Specs = append(t.Specs, spec)
	}
	for _, stored := range metadata.SortOrders() {
		order := Order{ID: stored.OrderID()}
		for _, f := range stored.Fields() {
			order.Fields = append(order.Fields, SortField{
				SourceID: f.SourceID(), Transform: Transform(f.Transform.String()),
				Descending: f.Direction == table.SortDESC, NullsLast: f.NullOrder == table.NullsLast,
			})
		}
		t.Orders = append(t.Orders, order)
	}
	return t
}

// Spec is the spec that new data is written with.
func (t *Table) Spec() Spec {
	if i := slices.IndexFunc(t.Specs, func(s Spec) bool { return s.ID == t.SpecID }); i >= 0 {
		return t.Specs[i]
	}
	return Spec{ID: t.SpecID}
}

// Order is the order that new data is written in.
func (t *Table) Order() Order {
	if i := slices.IndexFunc(t.Orders, func(o Order) bool { return o.ID == t.OrderID }); i >= 0 {
		return t.Orders[i]
	}
	return Order{ID: t.OrderID}
}

// PathOf is the path of a field id, or a placeholder if the column was dropped.
func (t *Table) PathOf(id int) Path {
	if lineage := FindID(t.Columns, id); lineage != nil {
		return lineage.Path()
	}
	return Path{fmt.Sprintf("dropped column %d", id)}
}

// PartitionBy is the current spec without its void slots.
func (t *Table) PartitionBy() []PartitionTerm {
	terms := []PartitionTerm{}
	for _, f := range t.Spec().Fields {
		if f.Transform != Void {
			terms = append(terms, PartitionTerm{Term: Term{f.Transform, t.PathOf(f.SourceID)}, Name: f.Name})
		}
	}
	return terms
}

// SortBy is the current sort order.
func (t *Table) SortBy() []SortTerm {
	terms := []SortTerm{}
	for _, f := range t.Order().Fields {
		terms = append(terms, SortTerm{Term: Term{f.Transform, t.PathOf(f.SourceID)}, Descending: f.Descending, NullsLast: f.NullsLast})
	}
	return terms
}

// IdentifierFields are the paths of the identifier fields.
func (t *Table) IdentifierFields() []Path {
	paths := []Path{}
	for _, id := range t.IdentifierIDs {
		paths = append(paths, t.PathOf(id))
	}
	return paths
}

// Strings prints paths or terms as users write them.
func Strings[T fmt.Stringer](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return texts
}

// Iceberg is the spec as iceberg-go has it.
func (s Spec) Iceberg() *iceberg.PartitionSpec {
	fields := make([]iceberg.PartitionField, len(s.Fields))
	for i, f := range s.Fields {
		fields[i] = iceberg.PartitionField{SourceIDs: []int{f.SourceID}, FieldID: f.ID, Name: f.Name, Transform: f.Transform.Iceberg()}
	}
	spec := iceberg.NewPartitionSpecID(s.ID, fields...)
	return &spec
}

// Iceberg is the order as iceberg-go has it.
func (o Order) Iceberg() (table.SortOrder, error) {
	fields := make([]table.SortField, len(o.Fields))
	for i, f := range o.Fields {
		fields[i] = table.SortField{SourceIDs: []int{f.SourceID}, Transform: f.Transform.Iceberg(), Direction: table.SortASC, NullOrder: table.NullsFirst}
		if f.Descending {
			fields[i].Direction = table.SortDESC
		}
		if f.NullsLast {
			fields[i].NullOrder = table.NullsLast
		}
	}
	return table.NewSortOrder(o.ID, fields)
}
