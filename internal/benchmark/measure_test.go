package benchmark_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"terraform-provider-lakehouse/internal/acctest"
)

// timing is one command's. Its CPU time includes the provider's, but not the sandbox's.
type timing struct{ wall, cpu time.Duration }

func (t timing) String() string {
	return fmt.Sprintf("%.2f s (CPU %.2f)", t.wall.Seconds(), t.cpu.Seconds())
}

// command must succeed.
type command func() acctest.Result

// medians runs commands in turn, so that a slow spell of the machine hits them all, and keeps each one's middle run.
func medians(b *testing.B, rounds int, commands ...command) []timing {
	b.Helper()
	runs := make([][]timing, len(commands))
	for range rounds {
		for i, run := range commands {
			started := time.Now()
			result := run()
			runs[i] = append(runs[i], timing{time.Since(started), result.State.UserTime() + result.State.SystemTime()})
			require.Zero(b, result.ExitCode, result.Output)
		}
	}
	middles := make([]timing, len(commands))
	for i, timings := range runs {
		slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
		middles[i] = timings[rounds/2]
	}
	return middles
}

func once(b *testing.B, run command) timing {
	b.Helper()
	return medians(b, 1, run)[0]
}

// plan fails if the plan would change anything.
func plan(w *acctest.Workspace) command {
	return func() acctest.Result { return w.Try("plan", "-detailed-exitcode") }
}

// userWorkspace undoes the tests' tuning of the garbage collector, which users do not have.
func userWorkspace(box *acctest.Sandbox, cli acctest.CLI) *acctest.Workspace {
	w := box.Workspace(cli)
	w.Env = append(w.Env, "GOGC=100")
	return w
}

var (
	reattachSetting = regexp.MustCompile(`TF_REATTACH_PROVIDERS='(.*)'`)
	peakResident    = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

// providerPeakMB runs a command against a provider that outlives it, so that Linux can still be asked for its peak resident memory.
func providerPeakMB(b *testing.B, w *acctest.Workspace, args ...string) int {
	b.Helper()
	provider := acctest.Start(b, w.Dir, w.Env, acctest.ProviderBinary(b), "-debug")
	provider.AwaitOutput("}'")
	reattach := reattachSetting.FindStringSubmatch(provider.Output())[1]
	attached := *w
	attached.Env = append(slices.Clip(w.Env), "TF_REATTACH_PROVIDERS="+reattach)
	attached.Run(args...)

	status, err := os.ReadFile("/proc/" + gjson.Get(reattach, "*.Pid").Raw + "/status")
	provider.Interrupt()
	provider.Wait()
	if err != nil {
		b.Skipf("measuring memory needs Linux: %v", err)
	}
	kilobytes, err := strconv.Atoi(string(peakResident.FindSubmatch(status)[1]))
	require.NoError(b, err)
	return kilobytes >> 10
}
