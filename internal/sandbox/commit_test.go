package sandbox_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

func column(id int, name, typ, more string) string {
	return fmt.Sprintf(`{"id":%d,"name":%q,"type":%q,"required":false%s}`, id, name, typ, more)
}

func setSchema(identifiers string, columns ...string) string {
	return `{"action":"add-schema","schema":{"type":"struct","identifier-field-ids":[` + identifiers + `],"fields":[` + strings.Join(columns, ",") + `]}},
		{"action":"set-current-schema","schema-id":-1}`
}

const (
	toFormat3     = `{"action":"upgrade-format-version","format-version":3}`
	partitionByID = `{"action":"add-spec","spec":{"spec-id":1,"fields":[{"source-id":1,"field-id":1000,"name":"id_bucket","transform":"bucket[4]"}]}},
		{"action":"set-default-spec","spec-id":-1}`
	sortByID = `{"action":"add-sort-order","sort-order":{"order-id":1,"fields":[{"source-id":1,"transform":"identity","direction":"asc","null-order":"nulls-first"}]}},
		{"action":"set-default-sort-order","sort-order-id":-1}`
)

func TestEvolutionIsValidated(t *testing.T) {
	t.Parallel()
	id, total := column(1, "id", "int", ""), column(2, "total", "decimal(10, 2)", "")
	withDefault := func(typ, value string) string {
		return toFormat3 + "," + setSchema("", id, total, column(3, "new", typ, `,"initial-default":`+value))
	}
	catalog := sales(acctest.NewSandbox(t))
	for name, test := range map[string]struct{ before, change, refusal string }{
		"promote":          {change: setSchema("", column(1, "id", "long", ""), column(2, "total", "decimal(12, 2)", ""))},
		"swap names":       {change: setSchema("", column(2, "id", "decimal(10, 2)", ""), column(1, "total", "int", ""))},
		"go back":          {before: setSchema("", total), change: `{"action":"set-current-schema","schema-id":0}`},
		"decimal default":  {change: withDefault("decimal(5, 2)", `"1.50"`)},
		"time default":     {change: withDefault("timestamptz", `"2026-01-01T00:00:00.000001+00:00"`)},
		"retype":           {change: setSchema("", column(1, "id", "string", ""), total), refusal: "cannot change column type"},
		"rescale":          {change: setSchema("", id, column(2, "total", "decimal(12, 3)", "")), refusal: "cannot change column type"},
		"reuse an id":      {before: setSchema("", id), change: setSchema("", id, column(2, "other", "int", "")), refusal: "reuses id 2"},
		"repeat an id":     {change: setSchema("", id, column(1, "again", "int", "")), refusal: "id"},
		"repeat a name":    {change: setSchema("", id, column(3, "id", "int", "")), refusal: "name"},
		"optional key":     {change: setSchema("1", id, total), refusal: "cannot be an identifier"},
		"drop spec source": {before: partitionByID, change: setSchema("", total), refusal: "source"},
		"drop sort source": {before: sortByID, change: setSchema("", total), refusal: "source"},
		"type too new":     {change: setSchema("", id, total, column(3, "v", "variant", "")), refusal: "not supported until v3"},
		"default too new":  {change: setSchema("", id, column(2, "total", "decimal(10, 2)", `,"write-default":"1.00"`)), refusal: "not supported until v3"},
		"text for an int":  {change: withDefault("int", `"abc"`), refusal: "cannot parse the default"},
		"number as a date": {change: withDefault("date", `20000`), refusal: "cannot parse the default"},
		"wrong scale":      {change: withDefault("decimal(5, 2)", `"1.5"`), refusal: "cannot parse the default"},
		"downgrade":        {change: `{"action":"upgrade-format-version","format-version":1}`, refusal: "downgrading"},
	} {
		catalog.CreateTable("sales", name, "id int", "total decimal(10, 2)")
		catalog.Commit("sales", name, test.before)
		before := catalog.Metadata("sales", name).Raw
		response := catalog.Try("POST", acctest.TablePath("sales", name), commitBody(test.change))
		assert.Contains(t, response.Get("error.message").Str, test.refusal, name)
		assert.Equal(t, test.refusal != "", response.Status == 400, "%s: %s", name, response.Body)
		assert.Equal(t, test.refusal != "", before == catalog.Metadata("sales", name).Raw, name)
	}
}

func TestLongDefaultsStayExact(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := sales(box)
	long := func(write string) string {
		return column(1, "n", "long", `,"initial-default":9007199254740993,"write-default": `+write)
	}
	const note = `{"my-default": 12345678901234567890}`
	created := catalog.Do("POST", "/namespaces/sales/tables", fmt.Sprintf(
		`{"name":"a","properties":{"format-version":"3","note":%q},"schema":{"type":"struct","fields":[%s]}}`, note, long("-9223372036854775808")))
	// A registered table's metadata is parsed afresh, as after a restart.
	catalog.Do("POST", "/namespaces/sales/register", `{"name":"b","metadata-location":`+created.Get("metadata-location").Raw+`}`)
	for _, name := range []string{"a", "b"} {
		catalog.Commit("sales", name, setSchema("", long("-9223372036854775807")))
		metadata := catalog.Metadata("sales", name)
		assert.Equal(t, "[9007199254740993,9007199254740993]", metadata.Get("schemas.#.fields.0.initial-default").Raw)
		assert.Equal(t, "[-9223372036854775808,-9223372036854775807]", metadata.Get("schemas.#.fields.0.write-default").Raw)
		assert.Equal(t, note, metadata.Get("properties.note").Str)
	}
}

func TestOneOfRacingCommitsWins(t *testing.T) {
	t.Parallel()
	catalog := sales(acctest.NewSandbox(t))
	columns := []string{column(1, "id", "int", "")}
	for round := range 30 {
		var racers sync.WaitGroup
		winners := make(chan string, 4)
		for racer := range cap(winners) {
			added := column(round+3, fmt.Sprintf("c%d_%d", round, racer), "int", "")
			body := fmt.Sprintf(`{"requirements":[{"type":"assert-current-schema-id","current-schema-id":%d}],"updates":[%s]}`,
				round, setSchema("", strings.Join(columns, ","), added))
			racers.Go(func() {
				if status := catalog.Try("POST", orders, body).Status; status == 200 {
					winners <- added
				} else {
					assert.Equal(t, 409, status)
				}
			})
		}
		racers.Wait()
		require.Len(t, winners, 1)
		columns = append(columns, <-winners)
	}
	assert.JSONEq(t, "["+strings.Join(columns, ",")+"]", catalog.Schema("sales", "orders").Get("fields").Raw)
}

func TestTransactionIsAllOrNothing(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	catalog := sales(box)
	catalog.CreateTable("sales", "other", "id long")
	transact := func(schemaID int) int {
		const change = `{"identifier":{"namespace":["sales"],"name":%q},"requirements":[{"type":"assert-current-schema-id","current-schema-id":%d}],
			"updates":[{"action":"set-properties","updates":{"a":"b"}}]}`
		return catalog.Try("POST", "/transactions/commit", fmt.Sprintf(`{"table-changes":[`+change+","+change+`]}`, "orders", 0, "other", schemaID)).Status
	}
	require.Equal(t, 409, transact(1))
	assert.False(t, catalog.Metadata("sales", "orders").Get("properties.a").Exists())
	files, err := box.Objects("lake", "")
	require.NoError(t, err)
	assert.Len(t, files, 2)

	require.Equal(t, 204, transact(0))
	assert.Equal(t, "b", catalog.Metadata("sales", "orders").Get("properties.a").Str)
	assert.Equal(t, "b", catalog.Metadata("sales", "other").Get("properties.a").Str)
}
