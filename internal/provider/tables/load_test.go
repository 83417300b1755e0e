package tables_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/acctest/faults"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Two configurations each add a column in every round, while a writer commits all along.
func TestRacingMigrations(t *testing.T) {
	t.Parallel()
	const rounds = 200
	first, box, cat, body := instance(t)
	require.NoError(t, first.Apply(body(cols("id:long"))))
	second := faults.NewInstance(t, box, "lakehouse_table")
	second.Import(cat.Warehouse + "/sales/orders")

	var written int64
	assigned := map[int64]string{}
	for round := range rounds {
		var racers sync.WaitGroup
		for name, table := range map[string]*faults.Instance{"a": first, "b": second} {
			// Dropping the previous round's column keeps the table, and so the test, small.
			column := fmt.Sprint(name, round)
			config := body(cols("id:long", column+":int"), fmt.Sprintf(`drop_columns = ["%s%d"]`, name, round-1))
			racers.Go(func() { assert.NoError(t, table.Apply(config)) })
		}
		racers.Go(func() {
			written++
			addSnapshots(t, cat, "orders", "main", written)
		})
		racers.Wait()

		live := cat.Schema("sales", "orders").Get("fields")
		require.Len(t, live.Array(), 3, "round %d lost a commit: %s", round, live.Raw)
		for name, table := range map[string]*faults.Instance{"a": first, "b": second} {
			column := fmt.Sprint(name, round)
			id := live.Get(fmt.Sprintf("#(name==%q).id", column)).Int()
			require.Equal(t, id, table.Get("field_ids."+column).Int())
			require.Empty(t, assigned[id], "id %d was given twice", id)
			assigned[id] = column
		}
		if round%10 == 9 {
			forgetHistory(t, cat, written)
		}
	}
	metadata := cat.Metadata("sales", "orders")
	require.EqualValues(t, 1+2*rounds, metadata.Get("last-column-id").Int())
	require.EqualValues(t, rounds, metadata.Get("last-sequence-number").Int())
	attempts := slices.DeleteFunc(box.Requests(), func(r sandbox.Request) bool { return !strings.Contains(r.Body, "add-schema") })
	require.Greater(t, len(attempts), 2*rounds, "no commit ever lost a race, so nothing was tested")
}

// forgetHistory expires all but the newest snapshot and schema, once it has seen that none was lost.
func forgetHistory(t *testing.T, cat *acctest.Catalog, head int64) {
	t.Helper()
	metadata := cat.Metadata("sales", "orders")
	for id := head - 8; id <= head; id++ {
		require.Equal(t, id-1, metadata.Get(fmt.Sprintf("snapshots.#(snapshot-id==%d).parent-snapshot-id", id)).Int())
	}
	cat.Commit("sales", "orders",
		`{"action":"remove-snapshots","snapshot-ids":`+metadata.Get(fmt.Sprintf("snapshots.#(snapshot-id<%d)#.snapshot-id", head)).Raw+`}`,
		`{"action":"remove-schemas","schema-ids":`+metadata.Get("schemas.#(schema-id!="+metadata.Get("current-schema-id").Raw+")#.schema-id").Raw+`}`)
}

func TestWriteLimitsAreWaitedOut(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandboxWith(t, sandbox.Options{WriteLimits: true, ClockSpeed: 30})
	l := &lake{Workspace: box.Workspace(acctest.Terraform), t: t, box: box, cat: box.NewCatalog("lake")}
	l.cat.CreateNamespace("sales")
	l.Env = append(l.Env, "TF_LOG_PROVIDER_LAKEHOUSE=INFO", "TF_LOG_PROVIDER=INFO", "TF_LOG_PATH=provider.log")
	l.Config(l.block("lakehouse_table", "t", "count = 100", `name = "t${count.index}"`, columnsHCL("id:long")))
	box.ResetRequests()
	l.Apply()
	require.Len(t, l.Resources(), 100)
	containsAll(t, l.Read("provider.log"), "Waiting 2s: POST", "rate limit was reached")
	// Ten at a time wait out each of the nine windows. Polling would take many more.
	require.Greater(t, len(l.writes()), 100)
	require.LessOrEqual(t, len(l.writes()), 250)
}

func TestInterruptLeavesTrueState(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		limited := sandbox.Faults["429"]
		limited.RetryAfter = "600"
		l.box.SetFaults(func(r sandbox.Request) *sandbox.Fault {
			switch {
			case strings.Contains(r.Body, `"waiting"`):
				return &limited
			case strings.Contains(r.Body, `"landed"`):
				return new(sandbox.Faults["hang"].AfterLanding())
			}
			return nil
		})
		l.Config(l.table("waiting", cols("id:long")), l.table("landed", cols("id:long")))
		l.box.ResetRequests()
		apply := l.Start("apply", "-auto-approve")
		apply.Await(func() bool { return len(l.writes()) == 2 && len(names(l.cat, "tables")) == 1 })
		apply.Interrupt()
		require.NotZero(t, apply.Wait().ExitCode)

		require.Len(t, l.Resources(), 1)
		l.box.SetFaults(nil)
		containsAll(t, l.Apply(), "1 added, 0 changed, 0 destroyed")
	})
}
