package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform-provider-lakehouse/internal/provider"
)

var schemas = sync.OnceValue(func() *tfprotov6.GetProviderSchemaResponse {
	resp, err := provider.New("test").GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || failure(resp.Diagnostics) != nil {
		panic(fmt.Sprint("the provider's schema is invalid: ", err, failure(resp.Diagnostics)))
	}
	return resp
})

func typeOf(schema *tfprotov6.Schema) (t cty.Type) {
	encoded, err := json.Marshal(schema.ValueType())
	if err == nil {
		err = t.UnmarshalJSON(encoded)
	}
	if err != nil {
		panic(err)
	}
	return t
}

func encode(t testing.TB, schema *tfprotov6.Schema, value cty.Value) *tfprotov6.DynamicValue {
	t.Helper()
	encoded, err := msgpack.Marshal(value, typeOf(schema))
	require.NoError(t, err)
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func decode(t testing.TB, schema *tfprotov6.Schema, value *tfprotov6.DynamicValue) cty.Value {
	t.Helper()
	decoded, err := msgpack.Unmarshal(value.MsgPack, typeOf(schema))
	require.NoError(t, err)
	return decoded
}

func parseBody(t testing.TB, schema *tfprotov6.Schema, body string) cty.Value {
	t.Helper()
	expression, problems := hclsyntax.ParseExpression([]byte("{\n"+body+"\n}"), "test.tf", hcl.InitialPos)
	require.Empty(t, problems)
	written, problems := expression.Value(nil)
	require.Empty(t, problems)
	for name := range written.Type().AttributeTypes() {
		require.True(t, typeOf(schema).HasAttribute(name), "there is no argument %s", name)
	}
	value, err := convert.Convert(written, allOptional(typeOf(schema)))
	require.NoError(t, err)
	return value
}

func allOptional(t cty.Type) cty.Type {
	if !t.IsObjectType() {
		return t
	}
	attributes := map[string]cty.Type{}
	var names []string
	for name, attribute := range t.AttributeTypes() {
		attributes[name], names = allOptional(attribute), append(names, name)
	}
	return cty.ObjectWithOptionalAttrs(attributes, names)
}

// propose is the configuration with the prior value of each computed attribute that it leaves out.
func propose(attributes []*tfprotov6.SchemaAttribute, prior, config cty.Value) cty.Value {
	if config.IsNull() {
		return config
	}
	values := config.AsValueMap()
	for _, attribute := range attributes {
		before := cty.NullVal(values[attribute.Name].Type())
		if !prior.IsNull() {
			before = prior.GetAttr(attribute.Name)
		}
		switch {
		case attribute.Computed && values[attribute.Name].IsNull():
			values[attribute.Name] = before
		case attribute.NestedType != nil && attribute.NestedType.Nesting == tfprotov6.SchemaObjectNestingModeSingle:
			values[attribute.Name] = propose(attribute.NestedType.Attributes, before, values[attribute.Name])
		}
	}
	return cty.ObjectVal(values)
}

// departures lists the values that were known in a plan and are different in what followed it.
func departures(planned, actual cty.Value) (paths []string) {
	_ = cty.Walk(planned, func(path cty.Path, value cty.Value) (bool, error) {
		if !value.IsWhollyKnown() {
			return value.IsKnown() && !value.Type().IsSetType(), nil
		}
		if found, err := path.Apply(actual); err != nil || !found.RawEquals(value) {
			paths = append(paths, fmt.Sprintf("%#v was %#v, then %#v", path, value, found))
		}
		return false, nil
	})
	return paths
}
