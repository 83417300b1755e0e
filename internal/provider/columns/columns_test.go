package columns_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform-provider-lakehouse/internal/provider/columns"
	"terraform-provider-lakehouse/internal/tabledef"
)

// evaluate turns HCL into the value that the provider would be sent. `later` is unknown.
func evaluate(t *testing.T, text string) (types.Dynamic, bool) {
	t.Helper()
	expression, problems := hclsyntax.ParseExpression([]byte(text), "columns", hcl.InitialPos)
	if problems.HasErrors() {
		return types.Dynamic{}, false
	}
	value, problems := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"later": cty.DynamicVal}})
	if problems.HasErrors() {
		return types.Dynamic{}, false
	}
	wire, err := msgpack.Marshal(value, cty.DynamicPseudoType)
	require.NoError(t, err)
	raw, err := tfprotov6.DynamicValue{MsgPack: wire}.Unmarshal(tftypes.DynamicPseudoType)
	require.NoError(t, err)
	converted, err := types.DynamicType.ValueFromTerraform(t.Context(), raw)
	require.NoError(t, err)
	dynamic, ok := converted.(types.Dynamic)
	return dynamic, ok
}

func parse(t *testing.T, text string) (fields []*tabledef.Field, known bool, problems string) {
	t.Helper()
	value, ok := evaluate(t, text)
	require.True(t, ok, text)
	var diags diag.Diagnostics
	fields, known = columns.Parse(value, &diags)
	for _, d := range diags {
		problems += d.Summary() + ": " + d.Detail() + "\n"
	}
	return fields, known, problems
}

var valid = []string{
	`[{ name = "a", type = "long", required = true, doc = "d", initial_default = 9007199254740993, write_default = "2" }]`,
	`[{ name = "l", type = "list", element = { type = "map<string, struct<x: int not null comment 'c'>>", required = true } }]`,
	`[{ name = "m", type = "map", key = { type = "struct", fields = [{ name = "k", type = "date" }] }, value = "list<int not null>" }]`,
	`[{ name = "s", type = "struct<x int>", initial_default = {} }, { name = "e", type = "string", write_default = "" }, { name = "f", type = "float", initial_default = 0.1 }]`,
}

func FuzzPrintThenParse(f *testing.F) {
	for _, text := range valid {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, ok := evaluate(t, text)
		if !ok {
			return
		}
		fields, known := columns.Parse(value, new(diag.Diagnostics))
		if fields == nil || !known {
			require.NotContains(t, valid, text)
			return
		}
		for _, field := range tabledef.Walk(fields) {
			// As the table would have it.
			if field.WriteDefault == "" {
				field.WriteDefault = field.InitialDefault
			}
		}
		var diags diag.Diagnostics
		again, _ := columns.Parse(columns.Value(fields), &diags)
		require.Empty(t, diags)
		require.Len(t, again, len(fields))
		for i, field := range again {
			require.True(t, field.Describes(fields[i]), field.Name)
		}
	})
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`[]`: "at least one column", `{ id = "long" }`: "at least one column", `["id long"]`: "Entry 1 must be an object", `[null]`: "Entry 1 must be an object",
		`[{ type = "int" }]`: "Entry 1 has no name", `[{ name = "a" }]`: "Invalid column a: It has no type", `[{ Name = "a", type = "int" }]`: `Did you mean "name"?`,
		`[{ name = "a", type = "int", nullable = false }]`:                            "opposite value",
		`[{ name = "a", type = "int", required = 1 }]`:                                "true or false",
		`[{ name = "a", type = "int not null", required = false }]`:                   "Keep one of them",
		`[{ name = "a", type = "int", renamed_from = [false] }]`:                      "renamed_from must be a name",
		`[{ name = "a", type = "string", initial_default = 10 }]`:                     "Put it in quotes",
		`[{ name = "a", type = "int", write_default = "abc" }]`:                       "does not fit the type int",
		`[{ name = "a", type = "list<int>", element = "int" }]`:                       "element does not go with",
		`[{ name = "a", type = "list", element = { type = "int", doc = "d" } }]`:      "Invalid column a.element: Iceberg keeps no doc",
		`[{ name = "a", type = "map", key = { type = "int", required = false } }]`:    "always required",
		`[{ name = "a", type = "struct<x int, X int>" }]`:                             "Invalid column a.X",
		`[{ name = "a", type = "int" }, { name = "a", type = "int" }]`:                "declared twice",
		`[{ name = "a", type = later }, { name = later, type = "int", requird = 1 }]`: `"requird" is not a key`,
	} {
		fields, _, problems := parse(t, text)
		require.Contains(t, problems, want, text)
		require.Nil(t, fields)
	}
}

func TestLimits(t *testing.T) {
	nested := func(levels int) string {
		return strings.Repeat(`[{ name = "s", type = "struct", fields = `, levels-1) + `[{ name = "x", type = "int" }]` + strings.Repeat("}]", levels-1)
	}
	_, _, problems := parse(t, nested(tabledef.MaxDepth))
	require.Empty(t, problems)
	_, _, problems = parse(t, nested(tabledef.MaxDepth+1))
	require.Contains(t, problems, "more than 100 levels")

	wide := make([]string, tabledef.MaxFields/2)
	for i := range wide {
		wide[i] = fmt.Sprintf("c%d int", i)
	}
	_, _, problems = parse(t, fmt.Sprintf(`[{ name = "a", type = "struct<%s>" }, { name = "b", type = "struct<%[1]s>" }]`, strings.Join(wide, ",")))
	require.Contains(t, problems, "more than 50000 fields")
}

func TestUnknownParts(t *testing.T) {
	fields, known, problems := parse(t, `[{ name = "a", type = "int", doc = later }, { name = "s", type = "struct", fields = [later] }, { name = "z", type = "long" }]`)
	require.Empty(t, problems)
	require.False(t, known)
	require.Equal(t, []*tabledef.Field{{Name: "a", Type: "int", Pending: true}, {Name: "s", Pending: true}, {Name: "z", Type: "long"}}, fields)
}
