package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Each folder has a configuration, the state that a released version wrote for it, and the sandbox that it was applied to.
func TestReleasedStatesOpen(t *testing.T) {
	t.Parallel()
	versions, err := filepath.Glob(acctest.Path(t, "internal", "release", "testdata", "state", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, dir := range versions {
		if readTree(t, dir)["state.json"] == "" && *update {
			recordState(t, dir)
		}
		files := readTree(t, dir)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
				data := t.TempDir()
				inRepository(t, nil, "tar", "-xzf", filepath.Join(dir, "sandbox.tar.gz"), "-C", data)
				box := acctest.NewSandboxWith(t, sandbox.Options{Dir: data})
				w := box.Workspace(cli).Config(files["main.tf"])
				w.Write("terraform.tfstate", files["state.json"])
				secret := w.Resource("lakehouse_token.writer").Get("value").Str
				w.PlanIsEmpty()

				// Without a refresh, a migration has only the recorded private state to go by.
				w.Config(strings.Replace(files["main.tf"], `name = "amount"`, `name = "total", renamed_from = "amount"`, 1)).Apply("-refresh=false")
				require.Equal(t, `[["id","total","items","theirs"],2]`, box.Catalog("lake").Schema("sales", "orders").Get("[fields.#.name,fields.1.id]").Raw)
				require.Equal(t, secret, w.Resource("lakehouse_token.writer").Get("value").Str)
			})
		})
	}

	newest := gjson.Get(readTree(t, versions[len(versions)-1])["state.json"], "resources.#.type")
	for name := range gjson.Get(readTree(t, "testdata")["schema.json"], "provider_schemas.lakehouse.resource_schemas").Map() {
		require.Contains(t, acctest.Strings(newest), name)
	}
}

// recordState gives the table a snapshot and an engine's column on the way.
func recordState(t *testing.T, dir string) {
	t.Helper()
	data := t.TempDir()
	box := acctest.NewSandboxWith(t, sandbox.Options{Dir: data})
	w, cat := box.Workspace(acctest.Terraform).Config(readTree(t, dir)["main.tf"]), box.Catalog("lake")
	w.Apply("-target=lakehouse_table.orders")
	fields := strings.TrimSuffix(cat.Schema("sales", "orders").Get("fields").Raw, "]")
	cat.Commit("sales", "orders",
		`{"action":"add-schema","schema":{"type":"struct","identifier-field-ids":[1],"fields":`+fields+`,{"id":99,"name":"theirs","type":"int","required":false}]}}`,
		`{"action":"set-current-schema","schema-id":-1}`,
		fmt.Sprintf(`{"action":"add-snapshot","snapshot":{"snapshot-id":9007199254740993,"sequence-number":1,"first-row-id":0,"added-rows":0,"timestamp-ms":%d,"manifest-list":"s3://lake/unread","summary":{"operation":"append"}}}`,
			cat.Metadata("sales", "orders").Get("last-updated-ms").Int()))
	w.Apply()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "state.json"), []byte(w.Read("terraform.tfstate")), 0o644))
	inRepository(t, nil, "tar", "--owner=0", "--group=0", "-czf", filepath.Join(dir, "sandbox.tar.gz"), "-C", data, ".")
}
