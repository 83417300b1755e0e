package tables_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
)

const bigID = 9007199254740993

func TestTagsAndBranches(t *testing.T) {
	t.Parallel()
	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		l := newLake(t, cli)
		l.orders(cols("id:long")).Apply()
		addSnapshots(t, l.cat, "orders", "main", 1, bigID)
		config := func(table string, branch ...string) *acctest.Workspace {
			const on = "table = lakehouse_table.orders.name"
			blocks := []string{
				l.block("lakehouse_table", "orders", fmt.Sprintf("name = %q", table), columnsHCL("id:long")),
				l.block("lakehouse_ref", "tag", on, `name = "v1"`, `type = "tag"`, fmt.Sprintf(`snapshot_id = "%d"`, bigID), `max_ref_age = "2160h"`),
			}
			if branch != nil {
				blocks = append(blocks, l.block("lakehouse_ref", "branch", append(branch, on, `name = "audit"`, `type = "branch"`)...))
			}
			return l.Config(blocks...)
		}
		start := fmt.Sprintf(`snapshot_id = "%d"`, bigID)
		heads := func() string {
			return l.cat.Metadata("sales", "invoices").Get("refs.[v1.snapshot-id,audit.snapshot-id,main.snapshot-id]").Raw
		}
		config("orders", start).Apply()

		// Writes to main and to the branch are no drift, and both refs follow a rename.
		addSnapshots(t, l.cat, "orders", "main", 3)
		addSnapshots(t, l.cat, "orders", "audit", 4)
		l.PlanIsEmpty()
		config("invoices", start, "min_snapshots = 5", `max_snapshot_age = "7 days"`).Apply("-target=" + orders)
		containsAll(t, l.Apply(), "0 added, 1 changed")
		l.PlanIsEmpty()
		require.Equal(t, fmt.Sprintf("[%d,4,3]", bigID), heads())
		require.Equal(t, `[7776000000,604800000,5]`, l.cat.Metadata("sales", "invoices").Get("refs.[v1.max-ref-age-ms,audit.max-snapshot-age-ms,audit.min-snapshots-to-keep]").Raw)

		containsAll(t, config("invoices").PlanFails(), "Cannot destroy branch audit", "force_destroy = true")
		containsAll(t, config("invoices", `snapshot_id = "3"`).PlanFails(), "would lose commits that main lacks")

		containsAll(t, config("invoices", `snapshot_id = "12345"`).PlanFails(), "no snapshot 12345")

		// Refs that are moved or removed outside are put back.
		l.cat.Commit("sales", "invoices", moveRef("v1", "tag", 3), moveRef("audit", "branch", 1))
		config("invoices", start).Apply()
		require.Equal(t, fmt.Sprintf("[%d,%[1]d,3]", bigID), heads())
		l.cat.Commit("sales", "invoices", `{"action":"remove-snapshot-ref","ref-name":"v1"}`)
		addSnapshots(t, l.cat, "invoices", "audit", 5)
		config("invoices", "force_destroy = true").Apply()
		require.Equal(t, fmt.Sprintf("[%d,5,3]", bigID), heads())

		l.Run("state", "rm", "lakehouse_ref.tag")
		containsAll(t, l.ApplyFails(), "tag v1 of table sales.invoices already exists", l.cat.Warehouse+"/sales/invoices/v1")
		l.Run("import", "lakehouse_ref.tag", l.cat.Warehouse+"/sales/invoices/v1")
		config("invoices").Apply()
		require.Equal(t, fmt.Sprintf("[%d,3]", bigID), heads())
		require.Len(t, l.cat.Metadata("sales", "invoices").Get("snapshots").Array(), 5)

		l.Config(l.block("lakehouse_ref", "main", `table = "t"`, `name = "main"`, `type = "tag"`, "min_snapshots = 1"))
		containsAll(t, l.Fail("validate"), "main belongs to the table's writers", "A tag needs a snapshot", "min_snapshots is for branches")
	})
}

func TestRollback(t *testing.T) {
	t.Parallel()
	l := newLake(t, acctest.Terraform)
	l.cat.CreateTable("sales", "orders", "id long")
	addSnapshots(t, l.cat, "orders", "main", 1, 2, 3, 4)
	l.cat.Commit("sales", "orders", moveRef("good", "tag", 2), `{"action":"set-snapshot-ref","ref-name":"main","type":"branch","snapshot-id":4,"min-snapshots-to-keep":9}`)
	const invoke = "-invoke=action.lakehouse_rollback.undo"
	to := func(target string) *acctest.Workspace {
		return l.Config(fmt.Sprintf("action \"lakehouse_rollback\" \"undo\" {\nconfig {\ncatalog = %q\nnamespace = \"sales\"\ntable = \"orders\"\n%s\n}\n}", l.cat.Warehouse, target))
	}
	main := func() string {
		return l.cat.Metadata("sales", "orders").Get("[current-snapshot-id,refs.main.min-snapshots-to-keep,snapshots.#]").Raw
	}

	containsAll(t, to(`snapshot_id = "3"`).Apply(invoke), "from snapshot 4 to snapshot 3")
	require.Equal(t, "[3,9,4]", main())
	containsAll(t, to(`snapshot_id = "4"`).ApplyFails(invoke), "Snapshot 4 is not an ancestor")

	beforeFirstCommit(l.box, func() { addSnapshots(t, l.cat, "orders", "main", 5) })
	containsAll(t, to(`ref = "good"`).ApplyFails(invoke), "A writer moved main from snapshot 3 to 5")
	containsAll(t, l.Apply(invoke), "from snapshot 5 to snapshot 2")

	first := inspect.FormatMillis(l.cat.Metadata("sales", "orders").Get("snapshot-log.0.timestamp-ms").Int())
	containsAll(t, to(fmt.Sprintf("as_of = %q", first)).Apply(invoke), "from snapshot 2 to snapshot 1")
	containsAll(t, l.Apply(invoke), "already at snapshot 1")
	containsAll(t, to("").Fail("validate"), "No attribute specified")
}
