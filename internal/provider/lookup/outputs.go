package lookup

import (
	"context"
	"maps"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// output is a computed attribute together with how its value follows from a T, so that the two cannot disagree.
// Values are built in their wire form: for a list of thousands, the framework's reflection would cost more than the scan.
type output[T any] struct {
	attribute schema.Attribute
	value     func(T) tftypes.Value
}

// outputs are keyed by attribute name.
type outputs[T any] map[string]output[T]

func (o outputs[T]) attributes() map[string]schema.Attribute {
	attributes := make(map[string]schema.Attribute, len(o))
	for name, out := range o {
		attributes[name] = out.attribute
	}
	return attributes
}

func (o outputs[T]) values(of T) map[string]tftypes.Value {
	values := make(map[string]tftypes.Value, len(o))
	for name, out := range o {
		values[name] = out.value(of)
	}
	return values
}

func (o outputs[T]) nested() (schema.NestedAttributeObject, tftypes.Type) {
	nested := schema.NestedAttributeObject{Attributes: o.attributes()}
	return nested, nested.Type().TerraformType(context.Background())
}

// merged joins maps of attributes or outputs. Later ones win.
func merged[M ~map[string]V, V any](parts ...M) M {
	all := M{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// from makes a part's output one of the whole.
func from[T, Part any](out output[Part], get func(T) Part) output[T] {
	return output[T]{out.attribute, func(of T) tftypes.Value { return out.value(get(of)) }}
}

// through makes a part's outputs those of the whole. They are all null where there is no such part.
func through[T, Part any](part outputs[*Part], get func(T) *Part) outputs[T] {
	whole := outputs[T]{}
	for name, out := range part {
		null := tftypes.NewValue(out.attribute.GetType().TerraformType(context.Background()), nil)
		whole[name] = output[T]{out.attribute, func(of T) tftypes.Value {
			if p := get(of); p != nil {
				return out.value(p)
			}
			return null
		}}
	}
	return whole
}

func text[T any, S string | *string](description string, get func(T) S) output[T] {
	return output[T]{
		schema.StringAttribute{Computed: true, MarkdownDescription: description},
		func(of T) tftypes.Value { return tftypes.NewValue(tftypes.String, get(of)) },
	}
}

func flag[T any, B bool | *bool](description string, get func(T) B) output[T] {
	return output[T]{
		schema.BoolAttribute{Computed: true, MarkdownDescription: description},
		func(of T) tftypes.Value { return tftypes.NewValue(tftypes.Bool, get(of)) },
	}
}

func number[T any, N int | int64](description string, get func(T) N) output[T] {
	return optionalNumber(description, func(of T) *N { return new(get(of)) })
}

func optionalNumber[T any, N int | int64](description string, get func(T) *N) output[T] {
	return output[T]{
		schema.Int64Attribute{Computed: true, MarkdownDescription: description},
		func(of T) tftypes.Value { return numberValue(get(of)) },
	}
}

func numberValue[N int | int64](n *N) tftypes.Value {
	if n == nil {
		return tftypes.NewValue(tftypes.Number, nil)
	}
	return tftypes.NewValue(tftypes.Number, new(big.Float).SetInt64(int64(*n)))
}

func textValue[S string | *string](s S) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func textList[T any](description string, get func(T) []string) output[T] {
	return output[T]{
		schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description},
		func(of T) tftypes.Value { return listValue(tftypes.String, get(of), textValue) },
	}
}

func textMap[T any, S string | *string](description string, get func(T) map[string]S) output[T] {
	return output[T]{
		schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description},
		func(of T) tftypes.Value { return mapValue(tftypes.String, get(of), textValue) },
	}
}

func object[T, Part any](description string, part outputs[Part], get func(T) Part) output[T] {
	nested, partType := part.nested()
	return output[T]{
		schema.SingleNestedAttribute{Computed: true, Attributes: nested.Attributes, MarkdownDescription: description},
		func(of T) tftypes.Value { return tftypes.NewValue(partType, part.values(get(of))) },
	}
}

func objectList[T, Row any](description string, row outputs[Row], get func(T) []Row) output[T] {
	nested, rowType := row.nested()
	return output[T]{
		schema.ListNestedAttribute{Computed: true, NestedObject: nested, MarkdownDescription: description},
		func(of T) tftypes.Value {
			return listValue(rowType, get(of), func(r Row) tftypes.Value { return tftypes.NewValue(rowType, row.values(r)) })
		},
	}
}

func objectMap[T, Row any](description string, row outputs[Row], get func(T) map[string]Row) output[T] {
	nested, rowType := row.nested()
	return output[T]{
		schema.MapNestedAttribute{Computed: true, NestedObject: nested, MarkdownDescription: description},
		func(of T) tftypes.Value {
			return mapValue(rowType, get(of), func(r Row) tftypes.Value { return tftypes.NewValue(rowType, row.values(r)) })
		},
	}
}

func listValue[E any](elementType tftypes.Type, elements []E, convert func(E) tftypes.Value) tftypes.Value {
	values := make([]tftypes.Value, len(elements))
	for i, element := range elements {
		values[i] = convert(element)
	}
	return tftypes.NewValue(tftypes.List{ElementType: elementType}, values)
}

func mapValue[E any](elementType tftypes.Type, elements map[string]E, convert func(E) tftypes.Value) tftypes.Value {
	values := make(map[string]tftypes.Value, len(elements))
	for key, element := range elements {
		values[key] = convert(element)
	}
	return tftypes.NewValue(tftypes.Map{ElementType: elementType}, values)
}

// nonEmpty is nil, and so null, for the empty string.
func nonEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
