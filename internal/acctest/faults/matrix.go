package faults

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Operation is one create, update or destroy of a resource.
type Operation struct {
	Name, Type string
	// Setup prepares a new sandbox, and returns the resource block's body before and after. An empty one is no resource.
	Setup func(t *testing.T, box *acctest.Sandbox) (before, after string)
	// Meanwhile, if set, changes the sandbox from outside once the first body has been applied.
	Meanwhile func(box *acctest.Sandbox)
	// Check looks for anything lost, duplicated or orphaned once the operation has converged.
	// state picks from the resource's state, and finds nothing after a destroy.
	Check func(t *testing.T, box *acctest.Sandbox, state func(path string) acctest.JSON)
}

var kinds = []string{"429", "500", "html-524", "cut", "hang", "success-false", "empty-200"}

const (
	// Most of a case is spent waiting, so many run at once.
	parallelCases = 12
	// hangTimeout is long enough that no other request meets it on a busy machine.
	hangTimeout = "3s"
)

// injection fails one request, counted from the start of the plan.
type injection struct {
	request int
	name    string
	kind    string
	landed  bool
}

func (f injection) String() string {
	return fmt.Sprintf("request %d %s by %s, landed %t", f.request+1, f.name, f.kind, f.landed)
}

// arm returns a way to ask whether the request came.
func (f injection) arm(box *acctest.Sandbox) func() bool {
	fault := sandbox.Faults[f.kind]
	fault.Landed, fault.RetryAfter = f.landed, ""
	var seen atomic.Int32
	return box.FailOnce(fault, func(sandbox.Request) bool { return int(seen.Add(1)) == f.request+1 })
}

func (op Operation) prepare(t *testing.T) (box *acctest.Sandbox, instance *Instance, after string) {
	t.Helper()
	box = acctest.NewSandbox(t)
	before, after := op.Setup(t, box)
	instance = NewInstance(t, box, op.Type)
	require.NoError(t, instance.Apply(before))
	if op.Meanwhile != nil {
		op.Meanwhile(box)
	}
	box.ResetRequests()
	return box, instance, after
}

// injections runs the operation once without faults, to learn its requests. Only a write can land.
func (op Operation) injections(t *testing.T) (all []injection) {
	t.Helper()
	box, instance, after := op.prepare(t)
	require.NoError(t, instance.Apply(after))
	all = injectionsInto(box.Requests())
	require.NotEmpty(t, all, "%s makes no request", op.Name)
	op.Check(t, box, instance.Get)
	return all
}

func injectionsInto(requests []sandbox.Request) (all []injection) {
	for i, request := range requests {
		for _, kind := range kinds {
			all = append(all, injection{i, request.Method, kind, false})
			if request.IsWrite() {
				all = append(all, injection{i, request.Method, kind, true})
			}
		}
	}
	return all
}

// Matrix fails each request of each operation in every way, and requires that at most one more apply converges.
func Matrix(t *testing.T, operations ...Operation) {
	t.Helper()
	var cases errgroup.Group
	cases.SetLimit(parallelCases)
	var count, needed atomic.Int32
	for _, op := range operations {
		for _, fault := range op.injections(t) {
			cases.Go(func() error {
				t.Run(op.Name+"/"+fault.String(), func(t *testing.T) {
					if count.Add(1); op.survive(t, fault) {
						needed.Add(1)
					}
				})
				return nil
			})
		}
	}
	require.NoError(t, cases.Wait())
	t.Logf("%d faults injected; %d needed a second apply", count.Load(), needed.Load())
}

func (op Operation) survive(t *testing.T, fault injection) (secondApply bool) {
	box, instance, after := op.prepare(t)
	if fault.kind == "hang" {
		instance.RequestTimeout = hangTimeout
	}
	fired := fault.arm(box)
	first := instance.Apply(after)
	require.True(t, fired(), "the request never came")
	if first != nil {
		require.NoError(t, instance.Apply(after), "the second apply, after: %v", first)
	}
	plan, err := instance.Plan(after)
	require.NoError(t, err)
	require.True(t, plan.Empty, "the plan is not empty; the first apply gave: %v", first)
	require.Equal(t, after != "", instance.Exists())
	op.Check(t, box, instance.Get)
	return first != nil
}

// Sample runs one seeded case of each operation through a CLI, each a write that lands and loses its reply.
func Sample(t *testing.T, seed uint64, operations ...Operation) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	for _, op := range operations {
		cli, pick := []acctest.CLI{acctest.Terraform, acctest.OpenTofu}[random.IntN(2)], random.Int()
		t.Run(op.Name, func(t *testing.T) {
			t.Parallel()
			var landing []injection
			for _, fault := range op.injections(t) {
				if fault.landed {
					landing = append(landing, fault)
				}
			}
			op.surviveThroughCLI(t, cli, landing[pick%len(landing)])
		})
	}
}

func (op Operation) surviveThroughCLI(t *testing.T, cli acctest.CLI, fault injection) {
	t.Logf("%s: %s", cli, fault)
	box := acctest.NewSandbox(t)
	w := box.Workspace(cli)
	configure := func(body string) {
		if body != "" {
			body = fmt.Sprintf("resource %q \"test\" {\n%s\n}", op.Type, body)
		}
		w.Config(fmt.Sprintf(`provider "lakehouse" { request_timeout = %q }`, hangTimeout), body)
	}
	before, after := op.Setup(t, box)
	if configure(before); before != "" {
		w.Apply()
	}
	if op.Meanwhile != nil {
		op.Meanwhile(box)
	}
	configure(after)
	fired := fault.arm(box)
	if w.Try("apply", "-auto-approve").ExitCode != 0 {
		w.Apply()
	}
	require.True(t, fired(), "the request never came")
	w.PlanIsEmpty()
	op.Check(t, box, w.Resources()[op.Type+".test"].Get)
}
