package benchmark_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/tabledef"
)

// timeDiff plans a migration that promotes every column, shuffles them all and renames one in ten.
func timeDiff(b *testing.B, width int) time.Duration {
	var before, after evolve.Declaration
	for i := range width {
		before.Columns = append(before.Columns, &tabledef.Field{Name: fmt.Sprint("c", i), Type: tabledef.Int})
		edited := &tabledef.Field{Name: fmt.Sprint("c", (i*7919)%width), Type: tabledef.Long}
		if i%10 == 0 {
			edited.Name, edited.RenamedFrom = "new_"+edited.Name, []string{edited.Name}
		}
		after.Columns = append(after.Columns, edited)
	}
	live := evolve.Create(before).Target
	runs := make([]time.Duration, 11)
	for i := range runs {
		started := time.Now()
		m := evolve.Plan(live, evolve.Owned{Columns: live.Columns}, after)
		runs[i] = time.Since(started)
		require.Empty(b, m.Findings)
		require.Greater(b, len(m.Steps), width)
	}
	slices.Sort(runs)
	return runs[len(runs)/2]
}

func BenchmarkDiff(b *testing.B) {
	base, fourfold := timeDiff(b, 10_000), timeDiff(b, 40_000)
	milliseconds := func(d time.Duration) string { return fmt.Sprint(d.Milliseconds(), " ms") }
	rows = append(rows,
		row{workload: "diff of 10,000 columns, all changed", ours: milliseconds(base), target: verdict("under 50 ms", base < 50*time.Millisecond)},
		row{workload: "diff of 40,000 columns, beside 10,000", ours: milliseconds(fourfold), baseline: milliseconds(base), ratio: fmt.Sprintf("%.1fx as long", fourfold.Seconds()/base.Seconds())})
}
