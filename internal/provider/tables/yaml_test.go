package tables_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/provider/columns"
)

func TestYAMLAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		l.Env = append(l.Env, "TF_VAR_catalog="+l.cat.Warehouse)
		clean := l.CopyFrom("examples/yaml-tables").Read("tables/orders.yaml")
		save := func(name string, replacements ...string) {
			l.Write("tables/"+name+".yaml", strings.NewReplacer(replacements...).Replace(strings.Replace(clean, "name: orders", "name: "+name, 1)))
		}
		same := map[string][]string{
			"windows": {"\n", "\r\n", "# yaml", "\ufeff# yaml"},
			"bom":     {clean[:strings.Index(clean, "\n")+1], "\ufeff"},
			"quoted":  {"required: true", `required: "True"`},
			"yes_no":  {"required: true", "required: yes", "type: int", "type: int\n          required: no"},
			"sql":     {"type: long", "type: BIGINT  ", "timestamptz", "TIMESTAMP WITH TIME ZONE", "day(ordered_at)", "DAYS( Ordered_At )"},
		}
		for name, replacements := range same {
			save(name, replacements...)
		}
		save("scripts", "name: sku", "name: 商品", "name: total", `name: "no"`, "name: quantity", `name: "010"`)
		l.Apply()
		l.PlanIsEmpty()
		definition := func(table string) string {
			return l.cat.Metadata("sales", table).Get("[schemas,partition-specs,sort-orders,properties]").Raw
		}
		for name := range same {
			require.Equal(t, definition("orders"), definition(name), name)
		}
		require.Equal(t, `["no",["商品","010"]]`, l.cat.Schema("sales", "scripts").Get("[fields.2.name,fields.3.type.element.fields.#.name]").Raw)

		save("bare_no", "name: total", "name: no")
		save("octal", "name: quantity", "name: 010")
		save("misspelt", "partition_by:", "partitioned_by:")
		save("homeless", "namespace: sales\n", "")
		save("version", `"134217728"`, "1.10")
		save("split", "partition_by:\n  - day(ordered_at)\n  - bucket(16, id)", "partition_by: [bucket(16, id)]")
		containsAll(t, l.PlanFails(), "is the boolean false, not a string", "Invalid column items.element", "is the number 10", "unknown keys: partitioned_by",
			"In the file version", "file homeless must give", `"bucket(16"`, "In YAML")
	})
}

func TestJSONSchema(t *testing.T) {
	t.Parallel()
	w := acctest.NewWorkspace(t, acctest.Terraform).CopyFrom("examples/yaml-tables")
	keys := gjson.Get(w.Read("table.schema.json"), "definitions.column.properties").Map()
	require.ElementsMatch(t, columns.Keys, slices.Collect(maps.Keys(keys)))

	schema, err := jsonschema.NewCompiler().Compile(acctest.Path(t, "examples", "yaml-tables", "table.schema.json"))
	require.NoError(t, err)
	validate := func(text string) error {
		var table map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &table))
		return schema.Validate(table)
	}
	orders := w.Read("tables/orders.yaml")
	require.NoError(t, validate(orders))
	require.NoError(t, validate(w.Read("tables/customers.yaml")))
	require.ErrorContains(t, validate(strings.Replace(orders, "doc:", "comment:", 1)), "comment")
}
