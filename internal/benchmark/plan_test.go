package benchmark_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// apacheVariable names a binary of Apache's Iceberg provider. Without it, those comparisons are left out.
const apacheVariable = "LAKEHOUSE_BENCH_APACHE_PROVIDER"

// roundTrip is a request's time on the way to R2 and back.
const roundTrip = 250 * time.Millisecond

type object = map[string]any

// stack is one provider's configuration of some tables, on a sandbox of its own.
type stack struct {
	*acctest.Workspace
	b   *testing.B
	box *acctest.Sandbox
	cat *acctest.Catalog
}

func newStack(b *testing.B, cli acctest.CLI, options sandbox.Options) *stack {
	b.Helper()
	box := acctest.NewSandboxWith(b, options)
	s := &stack{Workspace: userWorkspace(box, cli), b: b, box: box, cat: box.NewCatalog("lake")}
	s.cat.CreateNamespace("bench")
	return s
}

// tables writes each table out, as people do, with what the provider needs around its columns.
func (s *stack) tables(resourceType string, count, width int, around func(columns []object) object) *stack {
	tables := object{}
	for i := range count {
		columns := make([]object, width)
		for j := range columns {
			columns[j] = object{"name": fmt.Sprint("column_", j), "type": []string{"long", "string", "double", "timestamptz", "boolean"}[j%5], "required": j == 0}
		}
		table := around(columns)
		table["name"] = fmt.Sprint("t", i)
		tables[fmt.Sprint("t", i)] = table
	}
	config, err := json.Marshal(object{"resource": object{resourceType: tables}})
	require.NoError(s.b, err)
	s.Write("main.tf.json", string(config))
	return s
}

func (s *stack) own(columns []object) object {
	return object{"catalog": s.cat.Warehouse, "namespace": "bench", "columns": columns}
}

func (s *stack) use(name, binary, settings string) {
	source := "terraform.local/local/" + name
	s.AddProvider(source, binary)
	s.Write("versions.tf", fmt.Sprintf("terraform {\nrequired_providers {\n%s = { source = %q }\n}\n}\nprovider %[1]q {\n%[3]s\n}", name, source, settings))
}

func ourStack(b *testing.B, cli acctest.CLI, count, width int) *stack {
	s := newStack(b, cli, sandbox.Options{})
	return s.tables("lakehouse_table", count, width, s.own)
}

func floorStack(b *testing.B, cli acctest.CLI, count, width int) *stack {
	s, binary := newStack(b, cli, sandbox.Options{}), filepath.Join(b.TempDir(), "floor")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "./testdata/floor").CombinedOutput()
	require.NoError(b, err, "%s", output)
	s.use("floor", binary, "")
	return s.tables("floor_table", count, width, s.own)
}

func apacheStack(b *testing.B, cli acctest.CLI, count, width int) *stack {
	s := newStack(b, cli, sandbox.Options{})
	s.use("iceberg", os.Getenv(apacheVariable), fmt.Sprintf("catalog_uri = %q\nwarehouse = %q\ntoken = %q", s.cat.URI, s.cat.Warehouse, s.cat.Token))
	return s.tables("iceberg_table", count, width, func(columns []object) object {
		for i, column := range columns {
			column["id"] = i + 1
		}
		return object{"namespace": []string{"bench"}, "schema": object{"fields": columns}}
	})
}

func (s *stack) time(args ...string) timing {
	return once(s.b, func() acctest.Result { return s.Try(args...) })
}

// timeApply also sets the delay of all later requests.
func (s *stack) timeApply(delay time.Duration) timing {
	s.box.SetDelay(sandbox.Catalog, delay)
	return s.time("apply", "-auto-approve")
}

func BenchmarkTables(b *testing.B) {
	const rounds = 3
	for _, cli := range clis {
		for _, c := range []struct {
			count, width     int
			delay            time.Duration
			create, noChange float64
		}{{100, 30, 0, 4, 7}, {100, 30, roundTrip, 4, 4}, {1, 1000, 0, 0, 6}, {1, 30, 0, 0, 0}} {
			name := fmt.Sprintf("%d x %d columns, +%d ms, %s", c.count, c.width, c.delay.Milliseconds(), cli)
			b.Run(name, func(b *testing.B) {
				ours := ourStack(b, cli, c.count, c.width)
				created := ours.timeApply(c.delay)
				if os.Getenv(apacheVariable) == "" {
					reportTime("create "+name, created)
					reportTime("no-op plan of "+name, medians(b, rounds, plan(ours.Workspace))[0])
				} else {
					apache := apacheStack(b, cli, c.count, c.width)
					reportSpeedup("create "+name+", beside Apache's", created, apache.timeApply(c.delay), c.create)
					ours.box.ResetRequests()
					apache.box.ResetRequests()
					times := medians(b, rounds, plan(ours.Workspace), plan(apache.Workspace))
					requests := fmt.Sprintf("%d requests to %d", len(ours.box.Requests())/rounds, len(apache.box.Requests())/rounds)
					reportSpeedup(fmt.Sprintf("no-op plan of %s, beside Apache's (%s)", name, requests), times[0], times[1], c.noChange)
				}
				if c.delay == 0 && c.noChange > 0 {
					floor := floorStack(b, cli, c.count, c.width)
					floor.Apply()
					times := medians(b, rounds, plan(ours.Workspace), plan(floor.Workspace))
					reportGrowth("no-op plan of "+name+", beside the floor", times[0], times[1], 1.25)
				}
			})
		}
	}
}

// withRemoteState keeps the state behind HTTP, as a team would. A local state file is written whole after each resource.
func withRemoteState(b *testing.B, cli acctest.CLI, count int) *stack {
	var state atomic.Pointer[[]byte]
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			state.Store(&body)
		} else if stored := state.Load(); stored != nil {
			_, _ = w.Write(*stored)
		}
	}))
	b.Cleanup(backend.Close)
	s := newStack(b, cli, sandbox.Options{})
	versions := s.Read("versions.tf")
	s.Remove("versions.tf")
	s.Write("backend.tf", fmt.Sprintf("terraform {\nbackend \"http\" { address = %q }\n}", backend.URL))
	s.Run("init")
	s.Write("versions.tf", versions)
	return s.tables("lakehouse_table", count, 30, s.own)
}

func BenchmarkThousandTables(b *testing.B) {
	for _, cli := range clis {
		few, many := withRemoteState(b, cli, 100), withRemoteState(b, cli, 1000)
		reportGrowth("create 1,000 tables, beside 100, "+string(cli), many.timeApply(0), few.timeApply(0), 11)
		times := medians(b, 1, plan(many.Workspace), plan(few.Workspace))
		reportGrowth("no-op plan of 1,000 tables, beside 100, "+string(cli), times[0], times[1], 11)
		reportMemory("provider's memory in that plan, "+string(cli), providerPeakMB(b, many.Workspace, "plan"), 300)
	}
}

// Ten creates a minute force nine waits on 100 tables. Here a minute lasts ten seconds.
func BenchmarkWriteLimits(b *testing.B) {
	s := newStack(b, acctest.Terraform, sandbox.Options{WriteLimits: true, ClockSpeed: 6})
	s.tables("lakehouse_table", 100, 30, s.own)
	reportGrowth("create 100 tables under R2's write limits, beside the waits that they force", s.timeApply(0), timing{wall: 90 * time.Second}, 1.1)
}

func BenchmarkInterrupt(b *testing.B) {
	for _, cli := range clis {
		s := newStack(b, cli, sandbox.Options{WriteLimits: true})
		s.tables("lakehouse_table", 12, 3, s.own)
		s.box.ResetRequests()
		apply := s.Start("apply", "-auto-approve")
		apply.Await(func() bool { return len(s.box.Requests()) >= 2+12 })
		interrupted := time.Now()
		apply.Interrupt()
		apply.Wait()
		reportExtra("Ctrl-C while waiting out a rate limit, "+string(cli), timing{wall: time.Since(interrupted)}, timing{}, 2*time.Second)
		require.Len(b, s.Resources(), 10)
	}
}
