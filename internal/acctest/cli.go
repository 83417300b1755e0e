package acctest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// CLI is the name of a program that runs configurations.
type CLI string

// The two CLIs.
const (
	Terraform CLI = "terraform"
	OpenTofu  CLI = "tofu"
)

// ForEachCLI runs test once for each CLI, as parallel subtests.
func ForEachCLI(t *testing.T, test func(t *testing.T, cli CLI)) {
	t.Helper()
	for _, cli := range []CLI{Terraform, OpenTofu} {
		t.Run(string(cli), func(t *testing.T) {
			t.Parallel()
			test(t, cli)
		})
	}
}

// Workspace is a directory in which a CLI runs with the provider built from the working tree.
type Workspace struct {
	Dir string
	CLI CLI
	// Env is the CLI's whole environment. A later entry wins, so append to change a variable.
	Env []string

	t       testing.TB
	program string
	plans   int
}

const requiredProvider = `terraform {
  required_providers {
    lakehouse = { source = "` + ProviderSource + `" }
  }
}
`

// NewWorkspace makes a workspace that needs no init and can reach no registry.
// Cloudflare's addresses are a closed loopback port unless env sets them.
func NewWorkspace(t testing.TB, cli CLI, env ...string) *Workspace {
	t.Helper()
	home := t.TempDir()
	w := &Workspace{Dir: t.TempDir(), CLI: cli, t: t, program: Tool(t, string(cli))}
	w.Env = slices.Concat(cleanEnv(home), []string{
		"TF_CLI_CONFIG_FILE=" + cliConfig(t, fmt.Sprintf("dev_overrides {\n%q = %q\n}", ProviderSource, filepath.Dir(ProviderBinary(t)))),
		"TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
		"GOGC=400", // Saves a good part of the CLI's CPU time.
		"CLOUDFLARE_BASE_URL=" + nowhere, "LAKEHOUSE_CATALOG_BASE_URL=" + nowhere, "LAKEHOUSE_S3_ENDPOINT=" + nowhere,
	}, env)
	w.Write("versions.tf", requiredProvider)
	return w
}

// nowhere is port 0, on which nothing can listen.
const nowhere = "http://127.0.0.1:0"

// cliConfig writes CLI settings whose only source of providers is an empty directory, besides extra.
func cliConfig(t testing.TB, extra string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cli.tfrc")
	writeFile(t, path, fmt.Sprintf("provider_installation {\n%s\nfilesystem_mirror {\npath = %q\n}\n}\n", extra, filepath.Dir(path)))
	return path
}

// AddProvider makes a binary available as a second provider. For a state that names one that is not
// installed, ours will do: the CLI insists on starting it, but asks it nothing about a resource that has moved.
func (w *Workspace) AddProvider(source, binary string) {
	w.t.Helper()
	dir := w.t.TempDir()
	require.NoError(w.t, os.Symlink(binary, filepath.Join(dir, "terraform-provider-"+filepath.Base(source))))
	overrides := fmt.Sprintf("dev_overrides {\n%q = %q\n%q = %q\n}", ProviderSource, filepath.Dir(ProviderBinary(w.t)), source, dir)
	w.Env = append(w.Env, "TF_CLI_CONFIG_FILE="+cliConfig(w.t, overrides))
}

// Write creates or replaces a file. The workspace starts with versions.tf, which requires the provider.
func (w *Workspace) Write(name, content string) {
	w.t.Helper()
	writeFile(w.t, filepath.Join(w.Dir, name), content)
}

// Read returns a file's content.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	require.NoError(w.t, err)
	return string(content)
}

// Remove deletes a file.
func (w *Workspace) Remove(name string) {
	w.t.Helper()
	require.NoError(w.t, os.Remove(filepath.Join(w.Dir, name)))
}

// Config replaces main.tf with the given pieces, and returns the workspace.
func (w *Workspace) Config(hcl ...string) *Workspace {
	w.t.Helper()
	w.Write("main.tf", strings.Join(hcl, "\n"))
	return w
}

// CopyFrom copies in a directory of the repository, such as "examples/quickstart", and installs its modules.
// If the directory requires the provider itself, that replaces versions.tf.
func (w *Workspace) CopyFrom(dir string) *Workspace {
	w.t.Helper()
	w.Remove("versions.tf")
	require.NoError(w.t, os.CopyFS(w.Dir, os.DirFS(Path(w.t, dir))))
	files, err := filepath.Glob(filepath.Join(w.Dir, "*.tf"))
	require.NoError(w.t, err)
	contents := []string{""}
	for _, file := range files {
		contents = append(contents, w.Read(filepath.Base(file)))
	}
	config := strings.Join(contents, "\n")
	if !strings.Contains(config, "required_providers") {
		w.Write("versions.tf", requiredProvider)
	}
	if strings.Contains(config, "\nmodule ") {
		w.Run("get")
	}
	return w
}

// Start starts any command.
func (w *Workspace) Start(args ...string) *Process {
	w.t.Helper()
	return Start(w.t, w.Dir, w.Env, w.program, args...)
}

// Try runs any command, however it ends.
func (w *Workspace) Try(args ...string) Result {
	w.t.Helper()
	return w.Start(args...).Wait()
}

// Run runs any command, which must succeed.
func (w *Workspace) Run(args ...string) Result {
	w.t.Helper()
	return w.Start(args...).Succeed()
}

// Fail runs any command, which must fail without a crash, and returns Result.Text.
func (w *Workspace) Fail(args ...string) string {
	w.t.Helper()
	result := w.Try(args...)
	if result.ExitCode != 1 || strings.Contains(result.Output, "plugin crashed") {
		w.t.Fatalf("%s %v should fail cleanly, but exited with %d:\n%s", w.CLI, args, result.ExitCode, result.Output)
	}
	return result.Text()
}

// Apply applies the configuration, and returns Result.Text.
func (w *Workspace) Apply(args ...string) string {
	w.t.Helper()
	return w.Run(append([]string{"apply", "-auto-approve"}, args...)...).Text()
}

// ApplyFails is Fail for an apply.
func (w *Workspace) ApplyFails(args ...string) string {
	w.t.Helper()
	return w.Fail(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Destroy destroys everything, and returns Result.Text.
func (w *Workspace) Destroy(args ...string) string {
	w.t.Helper()
	return w.Apply(append([]string{"-destroy"}, args...)...)
}

// PlanFails is Fail for a plan.
func (w *Workspace) PlanFails(args ...string) string {
	w.t.Helper()
	return w.Fail(append([]string{"plan"}, args...)...)
}

// Plan is a saved plan.
type Plan struct {
	// Text is Result.Text.
	Text  string
	Empty bool
	// File can be given to Apply or ApplyFails.
	File string

	workspace *Workspace
	parsed    *tfjson.Plan
}

// Plan makes and saves a plan, which must succeed.
func (w *Workspace) Plan(args ...string) *Plan {
	w.t.Helper()
	w.plans++
	file := fmt.Sprintf("%d.tfplan", w.plans)
	result := w.Try(append([]string{"plan", "-detailed-exitcode", "-out=" + file}, args...)...)
	if result.ExitCode != 0 && result.ExitCode != 2 {
		w.t.Fatalf("%s plan exited with %d:\n%s", w.CLI, result.ExitCode, result.Output)
	}
	return &Plan{Text: result.Text(), Empty: result.ExitCode == 0, File: file, workspace: w}
}

// PlanIsEmpty fails the test if a plan has changes, and returns Result.Text.
func (w *Workspace) PlanIsEmpty(args ...string) string {
	w.t.Helper()
	result := w.Try(append([]string{"plan", "-detailed-exitcode"}, args...)...)
	if result.ExitCode != 0 {
		w.t.Fatalf("%s plan should be empty:\n%s", w.CLI, result.Output)
	}
	return result.Text()
}

// JSON is the plan as `show -json` gives it. The first use costs a command.
func (p *Plan) JSON() *tfjson.Plan {
	t := p.workspace.t
	t.Helper()
	if p.parsed == nil {
		require.NoError(t, json.Unmarshal([]byte(p.workspace.Run("show", "-json", p.File).Stdout), &p.parsed))
	}
	return p.parsed
}

// Change is what the plan does to one resource.
func (p *Plan) Change(address string) *tfjson.Change {
	p.workspace.t.Helper()
	for _, resource := range p.JSON().ResourceChanges {
		if resource.Address == address {
			return resource.Change
		}
	}
	p.workspace.t.Fatalf("%s is not in the plan: %s", address, p.Text)
	return nil
}

// After is a resource's planned attributes.
func (p *Plan) After(address string) JSON {
	p.workspace.t.Helper()
	after, err := json.Marshal(p.Change(address).After)
	require.NoError(p.workspace.t, err)
	return gjson.ParseBytes(after)
}
