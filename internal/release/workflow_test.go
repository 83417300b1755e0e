package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

// The guide's workflow, step by step as written, with a sandbox in the place of production.
func TestCIGuidesWorkflow(t *testing.T) {
	t.Parallel()
	production := acctest.NewSandbox(t)
	w := production.Workspace(acctest.Terraform).CopyFrom("examples/ci")
	step := workflowSteps(t, w)
	readOnly := "CLOUDFLARE_API_TOKEN=" + production.TokenWith(store.StorageRead, store.CatalogRead)

	step("Plan").Succeed()
	assert.Contains(t, w.Read("changes.md"), "**create** `lakehouse_table.orders`")
	step("Apply").Succeed()

	base := w.Read("main.tf")
	w.Write("base/main.tf", base)
	production.ResetRequests()
	w.Config(strings.Replace(base, `name = "amount"`, `name = "total"`, 1))
	refused := step("Rehearse").Wait()
	assert.NotZero(t, refused.ExitCode)
	assert.Contains(t, refused.Text(), `renamed_from = "amount"`)

	w.Config(strings.Replace(base, `name = "amount"`, `name = "total", renamed_from = "amount"`, 1))
	assert.Contains(t, step("Rehearse").Succeed().Text(), "2 passed, 0 failed")
	assert.Empty(t, production.Requests(), "a rehearsal stays on its own sandbox")

	step("Plan", readOnly).Succeed()
	assert.Equal(t, "**update** `lakehouse_table.orders`\n- `rename column amount to total`\n\n", w.Read("changes.md"))
	assert.False(t, slices.ContainsFunc(production.Requests(), sandbox.Request.IsWrite))
	step("Apply").Succeed()

	step("Check for drift", readOnly).Succeed()
	production.Catalog("acme-lake").Do("DELETE", acctest.TablePath("sales", "orders")+"?purgeRequested=false", "")
	assert.Equal(t, 2, step("Check for drift", readOnly).Wait().ExitCode)
}

// workflowSteps installs what the workflow installs, and returns a way to start a step by name.
func workflowSteps(t *testing.T, w *acctest.Workspace) func(name string, env ...string) *acctest.Process {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(w.Read(".github/workflows/lakehouse.yml")), &workflow))
	scripts := map[string]string{}
	for _, step := range workflow.Jobs["terraform"].Steps {
		scripts[step.Name] = step.Run
	}

	bin, mirror := t.TempDir(), t.TempDir()
	inRepository(t, nil, "go", "build", "-ldflags=-s -w", "-o", bin, "./internal/cmd/lakehouse-sandbox")
	plugin := filepath.Join(mirror, acctest.ProviderSource, "0.1.0", platform)
	require.NoError(t, os.MkdirAll(plugin, 0o750))
	for program, dir := range map[string]string{acctest.ProviderBinary(t): plugin, acctest.Tool(t, "terraform"): bin, acctest.Tool(t, "jq"): bin} {
		require.NoError(t, os.Symlink(program, filepath.Join(dir, filepath.Base(program))))
	}
	useMirror(w, mirror)
	w.Env = append(w.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	return func(name string, env ...string) *acctest.Process {
		require.NotEmpty(t, scripts[name], name)
		return acctest.Start(t, w.Dir, slices.Concat(w.Env, env), "bash", "-eo", "pipefail", "-c", scripts[name])
	}
}
