package tables_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox"
)

const orders = "lakehouse_table.orders"

// lake is a sandbox whose catalog has the namespace sales, and a workspace on it.
type lake struct {
	*acctest.Workspace
	t   *testing.T
	box *acctest.Sandbox
	cat *acctest.Catalog
}

func newLake(t *testing.T, cli acctest.CLI) *lake {
	t.Helper()
	box := acctest.NewSandbox(t)
	l := &lake{Workspace: box.Workspace(cli), t: t, box: box, cat: box.NewCatalog("lake")}
	l.cat.CreateNamespace("sales")
	return l
}

// block is a resource in the namespace sales.
func (l *lake) block(resourceType, label string, lines ...string) string {
	return fmt.Sprintf("resource %q %q {\ncatalog = %q\nnamespace = \"sales\"\n%s\n}\n", resourceType, label, l.cat.Warehouse, strings.Join(lines, "\n"))
}

// table is a table's block. Each column is its name, its type and then any more keys, as in `total:long:renamed_from = "amount"`.
func (l *lake) table(name string, columns []string, lines ...string) string {
	return l.block("lakehouse_table", name, append([]string{fmt.Sprintf("name = %q", name), columnsHCL(columns...)}, lines...)...)
}

func columnsHCL(columns ...string) string {
	entries := make([]string, len(columns))
	for i, column := range columns {
		parts := strings.SplitN(column+":", ":", 3)
		entries[i] = fmt.Sprintf("{ name = %q, type = %q, %s },", parts[0], parts[1], strings.TrimSuffix(parts[2], ":"))
	}
	return "columns = [\n" + strings.Join(entries, "\n") + "\n]"
}

// orders configures just the table sales.orders.
func (l *lake) orders(columns []string, lines ...string) *lake {
	l.Config(l.table("orders", columns, lines...))
	return l
}

func cols(columns ...string) []string { return columns }

// fields gives the top-level columns of sales.orders as "name=id", in order.
func fields(cat *acctest.Catalog) string {
	var parts []string
	for _, field := range cat.Schema("sales", "orders").Get("fields").Array() {
		parts = append(parts, field.Get("name").Str+"="+field.Get("id").Raw)
	}
	return strings.Join(parts, " ")
}

// setSchema changes the columns of sales.orders as an engine would. Each is as in "2 amount long".
func setSchema(cat *acctest.Catalog, columns ...string) {
	entries := make([]string, len(columns))
	for i, column := range columns {
		parts := strings.Fields(column)
		entries[i] = fmt.Sprintf(`{"id":%s,"name":%q,"type":%q,"required":%t}`, parts[0], parts[1], parts[2], len(parts) > 3)
	}
	cat.Commit("sales", "orders", `{"action":"add-schema","schema":{"type":"struct","fields":[`+strings.Join(entries, ",")+`]}}`, `{"action":"set-current-schema","schema-id":-1}`)
}

// addSnapshots commits snapshots without files to a branch.
func addSnapshots(t *testing.T, cat *acctest.Catalog, table, branch string, ids ...int64) {
	t.Helper()
	for _, id := range ids {
		cat.Commit("sales", table, snapshotUpdates(cat.Metadata("sales", table), branch, id)...)
	}
}

func snapshotUpdates(metadata acctest.JSON, branch string, id int64) []string {
	parent := ""
	if head := metadata.Get("refs." + branch + ".snapshot-id"); head.Exists() {
		parent = `"parent-snapshot-id":` + head.Raw + ","
	}
	at := max(time.Now().UnixMilli(), metadata.Get("last-updated-ms").Int()+1)
	return []string{
		fmt.Sprintf(`{"action":"add-snapshot","snapshot":{"snapshot-id":%d,%s"sequence-number":%d,"timestamp-ms":%d,"manifest-list":"%s/metadata/snap-%[1]d.avro","summary":{"operation":"append"}}}`,
			id, parent, metadata.Get("last-sequence-number").Int()+1, at, metadata.Get("location").Str),
		moveRef(branch, "branch", id),
	}
}

func moveRef(name, kind string, id int64) string {
	return fmt.Sprintf(`{"action":"set-snapshot-ref","ref-name":%q,"type":%q,"snapshot-id":%d}`, name, kind, id)
}

func (l *lake) writes() (writes []sandbox.Request) {
	for _, request := range l.box.Requests(sandbox.Catalog) {
		if request.IsWrite() {
			writes = append(writes, request)
		}
	}
	return writes
}

func containsAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	var missing []string
	for _, part := range parts {
		if !strings.Contains(text, part) {
			missing = append(missing, part)
		}
	}
	assert.Empty(t, missing, text)
}
