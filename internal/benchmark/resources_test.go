package benchmark_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Each body may use count.index, var.edited for its update, and local.catalog.
var resourceBodies = [][2]string{
	{"lakehouse_bucket", `name = "bucket-${count.index}"
storage_class = var.edited ? "InfrequentAccess" : "Standard"`},
	{"lakehouse_catalog", `bucket = "bare-${count.index}"
force_destroy = var.edited`},
	{"lakehouse_token", `name = "token ${count.index}"
access = var.edited ? "write" : "read"
buckets = ["lake"]`},
	{"lakehouse_catalog_maintenance", `catalog = replace(local.catalog, "_lake", "_full-${count.index}")
token = local.token
compaction = { target_size_mb = var.edited ? 256 : 128 }`},
	{"lakehouse_table_maintenance", `catalog = local.catalog
namespace = "bench"
table = "existing${count.index}"
compaction = { target_size_mb = var.edited ? 256 : 128 }`},
	{"lakehouse_namespace", `catalog = local.catalog
name = "n${count.index}"
properties = { edited = var.edited }`},
	{"lakehouse_table", `catalog = local.catalog
namespace = "bench"
name = "t${count.index}"
columns = [for i in range(30) : { name = var.edited && i == 3 ? "renamed" : "c${i}", renamed_from = "c${i}", type = i == 9 ? "list<struct<a: int, b: map<string, date>>>" : "long" }]
partition_by = ["bucket(8, c0)"]
deletion_protection = false`},
	{"lakehouse_view", `catalog = local.catalog
namespace = "bench"
name = "v${count.index}"
columns = [for i in range(30) : { name = "c${i}", type = "long" }]
sql = { trino = "SELECT * FROM t WHERE ${var.edited}" }`},
	{"lakehouse_ref", `catalog = local.catalog
namespace = "bench"
table = "history"
name = "tag${count.index}"
type = "tag"
snapshot_id = var.edited ? local.snapshots[1] : local.snapshots[0]`},
}

const manyResources = 25

func (s *stack) prepareForResources() {
	for i := range manyResources {
		s.box.API("POST", "/r2/buckets", fmt.Sprintf(`{"name":"bare-%d"}`, i))
		s.box.NewCatalog(fmt.Sprint("full-", i))
		s.cat.CreateTable("bench", fmt.Sprint("existing", i), "id long")
	}
	s.box.API("POST", "/basin-catalog/lake/credential", fmt.Sprintf(`{"token":%q}`, s.box.Token))
	metadata := s.cat.CreateTable("bench", "history", "id long")
	for id := 1; id <= 2; id++ {
		s.cat.Commit("bench", "history", fmt.Sprintf(`{"action":"add-snapshot","snapshot":{"snapshot-id":%d,"sequence-number":%[1]d,"timestamp-ms":%d,"manifest-list":"s3://lake/unread","summary":{"operation":"append"}}}`,
			id, metadata.Get("last-updated-ms").Int()))
	}
	s.Write("inputs.tf", fmt.Sprintf("variable \"edited\" { default = false }\nlocals {\ncatalog = %q\ntoken = %q\nsnapshots = [\"1\", \"2\"]\n}", s.cat.Warehouse, s.box.Token))
}

func BenchmarkResources(b *testing.B) {
	for _, cli := range clis {
		for _, count := range []int{1, manyResources} {
			s := newStack(b, cli, sandbox.Options{})
			s.prepareForResources()
			for _, r := range resourceBodies {
				s.Config(fmt.Sprintf("resource %q \"r\" {\ncount = %d\n%s\n}", r[0], count, r[1]))
				var times []string
				for _, line := range []string{"apply -auto-approve", "plan -detailed-exitcode", "apply -auto-approve -var=edited=true", "destroy -auto-approve -var=edited=true"} {
					times = append(times, fmt.Sprintf("%.2f", s.time(strings.Fields(line)...).wall.Seconds()))
				}
				rows = append(rows, row{workload: fmt.Sprintf("create, plan, update, destroy %d x %s, %s", count, r[0], cli), ours: strings.Join(times, ", ") + " s"})
			}
		}
	}
}

func BenchmarkAdoption(b *testing.B) {
	for _, count := range []int{1, 200} {
		made := ourStack(b, acctest.Terraform, count, 30)
		made.Apply()
		workspace := func(cli acctest.CLI) *stack {
			s := &stack{Workspace: userWorkspace(made.box, cli), b: b}
			s.Env = append(s.Env, "TF_VAR_catalog="+made.cat.Warehouse)
			return s
		}
		report := func(what string, cli acctest.CLI, t timing) {
			reportTime(fmt.Sprintf("%s, %d tables, %s", what, count, cli), t)
		}

		s := workspace(acctest.Terraform)
		s.CopyFrom("examples/adopt/terraform")
		report("query and generate", acctest.Terraform, s.time("query", "-generate-config-out=generated.tf"))
		report("import", acctest.Terraform, s.time("apply", "-auto-approve"))

		lister, s := workspace(acctest.OpenTofu), workspace(acctest.OpenTofu)
		lister.CopyFrom("examples/adopt/opentofu").Apply()
		s.Config(lister.Output("imports").Str)
		report("plan and generate", acctest.OpenTofu, s.time("plan", "-generate-config-out=generated.tf"))
		report("import", acctest.OpenTofu, s.time("apply", "-auto-approve"))
	}
}
