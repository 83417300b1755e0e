package release_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"terraform-provider-lakehouse/internal/acctest"
)

var update = flag.Bool("update", false, "rewrite the schema's snapshot and docs/")

// The snapshot makes every change to the provider's interface show in review.
func TestSchemaAndDocsAreCurrent(t *testing.T) {
	t.Parallel()
	reply := acctest.NewWorkspace(t, acctest.Terraform).Run("providers", "schema", "-json").Stdout
	var schema bytes.Buffer
	// tfplugindocs looks the provider up by its bare name.
	require.NoError(t, json.Indent(&schema, []byte(strings.Replace(reply, `"`+acctest.ProviderSource+`"`, `"lakehouse"`, 1)), "", "  "))

	scratch := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(scratch, "schema.json"), schema.Bytes(), 0o600))
	for _, dir := range []string{"templates", "examples"} {
		require.NoError(t, os.CopyFS(filepath.Join(scratch, dir), os.DirFS(acctest.Path(t, dir))))
	}
	inRepository(t, nil, "go", "tool", "tfplugindocs", "generate", "--provider-name=lakehouse", "--rendered-provider-name=Lakehouse",
		"--provider-dir="+scratch, "--providers-schema="+filepath.Join(scratch, "schema.json"))

	snapshot, docs, generated := filepath.Join("testdata", "schema.json"), acctest.Path(t, "docs"), filepath.Join(scratch, "docs")
	if *update {
		require.NoError(t, os.WriteFile(snapshot, schema.Bytes(), 0o644))
		require.NoError(t, os.RemoveAll(docs))
		require.NoError(t, os.CopyFS(docs, os.DirFS(generated)))
	}
	if diff := cmp.Diff(readTree(t, "testdata")["schema.json"], schema.String()); diff != "" {
		t.Errorf("The provider's schema changed. If that is meant, run `make docs`.\n%s", diff)
	}
	if diff := cmp.Diff(readTree(t, docs), readTree(t, generated)); diff != "" {
		t.Errorf("docs/ is stale: run `make docs`.\n%s", diff)
	}
}

// Each type needs an example, and a resource its import forms, under the names that tfplugindocs looks for.
func TestEveryTypeHasAnExample(t *testing.T) {
	t.Parallel()
	examples := readTree(t, acctest.Path(t, "examples"))
	provider := gjson.Get(readTree(t, "testdata")["schema.json"], "provider_schemas.lakehouse")
	require.NotEmpty(t, provider.Get("resource_schemas").Map())
	for kind, files := range map[string][]string{
		"resource_schemas":           {"resources/%s/resource.tf", "resources/%s/import.sh", "resources/%s/import-by-identity.tf"},
		"data_source_schemas":        {"data-sources/%s/data-source.tf"},
		"ephemeral_resource_schemas": {"ephemeral-resources/%s/ephemeral-resource.tf"},
		"list_resource_schemas":      {"list-resources/%s/list-resource.tfquery.hcl"},
		"action_schemas":             {"actions/%s/action.tf"},
	} {
		for name := range provider.Get(kind).Map() {
			for _, file := range files {
				if path := fmt.Sprintf(file, name); examples[path] == "" {
					t.Errorf("examples/%s is missing", path)
				}
			}
		}
	}
}

// readTree has each file's content by its path under dir.
func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}))
	return files
}

// inRepository runs a development command, with the user's environment plus env.
func inRepository(t *testing.T, env []string, program string, args ...string) acctest.Result {
	t.Helper()
	return acctest.Start(t, acctest.Path(t), append(os.Environ(), env...), program, args...).Succeed()
}
