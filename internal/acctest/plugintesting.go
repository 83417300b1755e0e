package acctest

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-lakehouse/internal/provider"
)

// RunCase runs a terraform-plugin-testing case on each CLI, each with a new sandbox and the provider in process.
// That library takes its CLI from the process's environment, so the test cannot be parallel.
func RunCase(t *testing.T, build func(t *testing.T, box *Sandbox) resource.TestCase) {
	t.Helper()
	registries := map[CLI]string{Terraform: "registry.terraform.io", OpenTofu: "registry.opentofu.org"}
	for _, cli := range []CLI{Terraform, OpenTofu} {
		t.Run(string(cli), func(t *testing.T) {
			box := NewSandbox(t)
			for _, setting := range append(box.Env(),
				"TF_ACC_TERRAFORM_PATH="+Tool(t, string(cli)), "TF_CLI_CONFIG_FILE="+cliConfig(t, ""),
				// The CLI attaches to the provider under this name, and asks no registry for it.
				"TF_ACC_PROVIDER_HOST="+registries[cli], "TF_ACC_PROVIDER_NAMESPACE=hashicorp",
				"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
			) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			testCase := build(t, box)
			testCase.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){
				"lakehouse": func() (tfprotov6.ProviderServer, error) { return provider.New("test"), nil }, //nolint:unparam // the library's signature
			}
			resource.UnitTest(t, testCase)
		})
	}
}
