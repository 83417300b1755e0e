package benchmark_test

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-lakehouse/internal/acctest"
)

var clis = []acctest.CLI{acctest.Terraform, acctest.OpenTofu}

const (
	pyIcebergPartitions = `
records = sum(catalog.load_table("bench.%s").inspect.partitions()["record_count"].to_pylist())
assert records == %d, records`
	pyIcebergLoop = `
table, partitions = catalog.load_table("bench.%s"), {}
for manifest in table.current_snapshot().manifests(table.io):
    for entry in manifest.fetch_manifest_entry(table.io):
        day = entry.data_file.partition[0]
        partitions[day] = partitions.get(day, 0) + entry.data_file.record_count
assert sum(partitions.values()) == %d`
)

func (l *lake) partitionsPlan(cli acctest.CLI, name string, records int64) *acctest.Workspace {
	return userWorkspace(l.Sandbox, cli).Config(l.source("partitions", name, "", fmt.Sprint("self.totals.records == ", records, " && length(self.partitions) == 365")))
}

func BenchmarkManifestScan(b *testing.B) {
	l := newLake(b)
	for _, writer := range []string{"pyiceberg", "java"} {
		b.Run(writer, func(b *testing.B) {
			records := l.addTable(writer, writer, 200, 1)
			python := func(script string) command {
				return func() acctest.Result { return l.catalog.TryPython(fmt.Sprintf(script, writer, records)) }
			}
			times := medians(b, 3, plan(l.partitionsPlan(clis[0], writer, records)), plan(l.partitionsPlan(clis[1], writer, records)),
				python(pyIcebergPartitions), python(pyIcebergLoop))
			for i, cli := range clis {
				workload := fmt.Sprintf("partitions of 200,000 files (%s layout), %s plan", writer, cli)
				reportSpeedup(workload+", beside PyIceberg's inspect.partitions()", times[i], times[2], 8)
				reportSpeedup(workload+", beside a PyIceberg loop", times[i], times[3], 2.5)
			}
		})
	}
}

func BenchmarkManifestScanLimits(b *testing.B) {
	l := newLake(b)
	w := l.partitionsPlan(acctest.Terraform, "events", l.addTable("events", "pyiceberg", 200, 1))
	reportMemory("partitions of 200,000 files, provider's peak", providerPeakMB(b, w, "plan"), 150)

	times := medians(b, 5, plan(w), func() acctest.Result {
		l.SetDelay("s3", 50*time.Millisecond)
		defer l.SetDelay("s3", 0)
		return plan(w)()
	})
	reportExtra("partitions of 200,000 files, 50 ms added to each storage request", times[1], times[0], 500*time.Millisecond)

	large := l.partitionsPlan(acctest.Terraform, "large", l.addTable("large", "pyiceberg", 2000, 1))
	reportGrowth("partitions of 2,000,000 files, beside 200,000", once(b, plan(large)), times[0], 10)
	reportMemory("partitions of 2,000,000 files, provider's peak", providerPeakMB(b, large, "plan"), 150)
}

func BenchmarkLongHistory(b *testing.B) {
	l := newLake(b)
	l.addTable("events", "java", 1, 10_000)
	first := acctest.SnapshotID(1)
	for _, cli := range clis {
		// Without something of the provider's to plan, the CLI would not even start it.
		empty := userWorkspace(l.Sandbox, cli).Config(`data "lakehouse_namespaces" "none" { count = 0 }`)
		for _, c := range [][3]string{
			{"snapshots", "", "self.total == 10000"},
			{"snapshots", fmt.Sprintf(`since_snapshot_id = "%d"`, first), "self.total == 9999"},
			{"snapshot", "previous = 9999", fmt.Sprintf(`self.snapshot_id == "%d"`, first)},
			{"snapshot", `as_of = "2024-01-01T00:01:30Z"`, fmt.Sprintf(`self.snapshot_id == "%d"`, first)},
			{"drift", fmt.Sprintf(`since_snapshot_id = "%d"`, first), "self.ok"},
		} {
			times := medians(b, 5, plan(userWorkspace(l.Sandbox, cli).Config(l.source(c[0], "events", c[1], c[2]))), plan(empty))
			reportExtra(fmt.Sprintf("%s {%.17s} of 10,000 snapshots, %s plan, beside an empty plan", c[0], c[1], cli), times[0], times[1], 500*time.Millisecond)
		}
	}
}

func BenchmarkDataSources(b *testing.B) {
	l := newLake(b)
	l.addTable("small", "java", 1, 3)
	l.addTable("large", "java", 200, 1000)
	const stats = `stats_for = ["c2", "c3", "c4"]`
	run := func(size, kind, name, arguments, condition string) {
		for _, cli := range clis {
			w := userWorkspace(l.Sandbox, cli).Config(l.source(kind, name, arguments, condition))
			reportTime(fmt.Sprintf("%s {%s}, %s, %s plan", kind, arguments, size, cli), once(b, plan(w)))
		}
	}
	for _, size := range [][2]string{{"small", "1,000 files"}, {"large", "200,000 files"}} {
		for _, c := range [][3]string{
			{"table", "", "length(self.columns) == 20"},
			{"snapshot", "", "self.total_records > 0"},
			{"snapshots", "limit = 1000", "length(self.snapshots) == self.total"},
			{"manifests", "", "length(self.manifests) > 0"},
			{"partitions", "", "length(self.partitions) > 300"},
			{"files", "limit = 0", "self.total >= 1000"},
			{"files", "limit = 10000", "length(self.files) >= 1000"},
			{"files", `partition = { day = "2024-06-01" }`, "length(self.files) > 0"},
			{"drift", "min_records = 1", "self.ok"},
			{"drift", "max_small_files = 0", "!self.ok"},
			{"drift", "verify_files = true", "!self.ok"},
		} {
			run(size[1], c[0], size[0], c[1], c[2])
		}
		for _, cli := range clis {
			w := userWorkspace(l.Sandbox, cli).Config(l.source("files", size[0], "limit = 1000\n"+stats, `self.files[999].stats["c2"].lower != null`))
			reportTime(fmt.Sprintf("files {limit = 1000, 3 columns' statistics}, %s, %s plan", size[1], cli), once(b, plan(w)))
		}
	}

	run("1 namespace", "namespaces", "", "", "length(self.names) == 1")
	run("2 tables", "tables", "", "", "length(self.names) == 2")
	for n := range 50 {
		l.catalog.CreateNamespace(fmt.Sprint("n", n))
		for t := range 20 {
			l.catalog.CreateTable(fmt.Sprint("n", n), fmt.Sprint("t", t), "id long")
		}
	}
	run("51 namespaces", "namespaces", "", "", "length(self.names) == 51")
	run("1,002 tables", "tables", "", "", "length(self.names) == 1002")
}
