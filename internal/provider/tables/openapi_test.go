package tables_test

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/acctest/faults"
	"terraform-provider-lakehouse/internal/sandbox"
)

// restSpec validates JSON against the schemas of the REST catalog's OpenAPI description.
type restSpec struct {
	t        *testing.T
	compiler *jsonschema.Compiler
	// kinds maps the values of `action` and `type` to their schemas, as the description's discriminators do.
	kinds map[string]string
}

func loadRestSpec(t *testing.T) restSpec {
	t.Helper()
	text, err := os.ReadFile(acctest.PublicData(t, "apache-iceberg", "rest-catalog-open-api.yaml"))
	require.NoError(t, err)
	// Its alternatives overlap: 7 is an int, a long and a float. And nullable is not JSON Schema.
	text = bytes.ReplaceAll(text, []byte("oneOf:"), []byte("anyOf:"))
	text = regexp.MustCompile(`type: integer(\s+format: int64\s+nullable: true)`).ReplaceAll(text, []byte(`type: [integer, "null"]$1`))
	var description struct{ Components map[string]any }
	require.NoError(t, yaml.Unmarshal(text, &description))
	spec := restSpec{t: t, compiler: jsonschema.NewCompiler(), kinds: map[string]string{}}
	require.NoError(t, spec.compiler.AddResource("rest.json", map[string]any{"components": map[string]any{"schemas": description.Components["schemas"]}}))
	for _, match := range regexp.MustCompile(`(?m)^ +([a-z-]+): '#/components/schemas/(\w+)'`).FindAllSubmatch(text, -1) {
		spec.kinds[string(match[1])] = string(match[2])
	}
	return spec
}

func (s restSpec) validate(name, document string) error {
	schema, err := s.compiler.Compile("rest.json#/components/schemas/" + name)
	require.NoError(s.t, err, name)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	require.NoError(s.t, err)
	return schema.Validate(value)
}

var requestSchemas = map[string]string{
	`/namespaces$`: "CreateNamespaceRequest", `/properties$`: "UpdateNamespacePropertiesRequest", `/rename$`: "RenameTableRequest",
	`/tables$`: "CreateTableRequest", `/namespaces/.*/tables/[^/]+$`: "CommitTableRequest", `/views$`: "CreateViewRequest", `/namespaces/.*/views/[^/]+$`: "CommitViewRequest",
}

func TestWritesFollowTheOpenAPIDescription(t *testing.T) {
	t.Parallel()
	spec := loadRestSpec(t)
	require.Error(t, spec.validate("AddSchemaUpdate", `{"action":"add-schema","schema":{"type":"struct","fields":[{"id":"1"}]}}`))

	everything := operation("every step", "lakehouse_table",
		"namespace = \"sales\"\nname = \"t\"\nformat_version = 1\npartition_by = [\"a\"]\nproperties = { old = \"x\" }\n"+columnsHCL(idColumn, "a:int", "m:map<string, list<struct<x date>>>"),
		"namespace = \"sales\"\nname = \"t\"\nformat_version = 3\npartition_by = [\"bucket(4, id)\"]\nsort_by = [\"id desc\"]\nidentifier_fields = [\"id\"]\ndrop_columns = [\"a\"]\nproperties = { new = \"y\" }\n"+
			columnsHCL(idColumn, "m:map<string, list<struct<x date>>>", `d:decimal(4, 2):initial_default = "1.5"`), nil)
	seen := map[string]bool{}
	for _, op := range append(operations(), everything) {
		box := acctest.NewSandbox(t)
		before, after := op.Setup(t, box)
		box.ResetRequests()
		resource := faults.NewInstance(t, box, op.Type)
		require.NoError(t, resource.Apply(before))
		require.NoError(t, resource.Apply(after))
		for _, r := range box.Requests(sandbox.Catalog) {
			check := func(name, document string) {
				seen[name] = true
				require.NoError(t, spec.validate(name, document), document)
			}
			for pattern, name := range requestSchemas {
				if r.Method == "POST" && regexp.MustCompile(pattern).MatchString(r.Path) {
					check(name, r.Body)
				}
			}
			for _, part := range gjson.Get(r.Body, "[requirements.#(type)#,updates.#(action)#].@flatten").Array() {
				check(spec.kinds[cmp.Or(part.Get("action").Str, part.Get("type").Str)], part.Raw)
			}
		}
		if op.Name == "update view" {
			require.NoError(t, spec.validate("ViewMetadata", box.Catalog("lake").Do("GET", "/namespaces/sales/views/latest", "").Get("metadata").Raw))
		}
	}
	for _, name := range requestSchemas {
		require.True(t, seen[name], name)
	}
	for _, name := range []string{"AddPartitionSpecUpdate", "AddSortOrderUpdate", "RemovePartitionSpecsUpdate", "AddViewVersionUpdate", "AssertRefSnapshotId"} {
		require.True(t, seen[name], name)
	}
}
