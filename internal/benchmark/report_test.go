// Package benchmark_test times whole CLI commands beside a baseline from the same run. Run it with -bench . -benchtime 1x.
package benchmark_test

import (
	"fmt"
	"os"
	"testing"
	"text/tabwriter"
	"time"
)

type row struct{ workload, ours, baseline, ratio, target string }

// rows is appended to by benchmarks, which run one at a time.
var rows []row

func TestMain(m *testing.M) {
	code := m.Run()
	if len(rows) > 0 {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "\nworkload\tours\tbaseline\tratio\ttarget")
		for _, r := range rows {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.workload, r.ours, r.baseline, r.ratio, r.target)
		}
		if table.Flush() != nil {
			code = 1
		}
	}
	os.Exit(code)
}

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": MISSED"
}

// reportTime adds a row without a baseline.
func reportTime(workload string, ours timing) {
	rows = append(rows, row{workload: workload, ours: ours.String()})
}

// reportSpeedup adds a row for how many times faster ours is. A target of 0 is none.
func reportSpeedup(workload string, ours, baseline timing, target float64) {
	ratio := baseline.wall.Seconds() / ours.wall.Seconds()
	r := row{workload, ours.String(), baseline.String(), fmt.Sprintf("%.1fx faster", ratio), ""}
	if target > 0 {
		r.target = verdict(fmt.Sprintf("at least %gx", target), ratio >= target)
	}
	rows = append(rows, r)
}

// reportGrowth adds a row for how many times longer ours takes than a smaller case.
func reportGrowth(workload string, ours, baseline timing, target float64) {
	ratio := ours.wall.Seconds() / baseline.wall.Seconds()
	rows = append(rows, row{workload, ours.String(), baseline.String(), fmt.Sprintf("%.2fx as long", ratio), verdict(fmt.Sprintf("at most %gx", target), ratio <= target)})
}

// reportExtra adds a row for how much longer ours takes than an easier case.
func reportExtra(workload string, ours, baseline timing, target time.Duration) {
	extra := ours.wall - baseline.wall
	rows = append(rows, row{workload, ours.String(), baseline.String(), fmt.Sprintf("%+.2f s", extra.Seconds()), verdict(fmt.Sprintf("under +%g s", target.Seconds()), extra < target)})
}

// reportMemory adds a row for the provider's peak memory.
func reportMemory(workload string, megabytes, target int) {
	rows = append(rows, row{workload: workload, ours: fmt.Sprintf("%d MB", megabytes), target: verdict(fmt.Sprintf("under %d MB", target), megabytes < target)})
}
