package account_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/acctest/faults"
	"terraform-provider-lakehouse/internal/sandbox"
)

type (
	stateGetter = func(path string) acctest.JSON
	checker     = func(*testing.T, *acctest.Sandbox, stateGetter)
)

// operation prepares the sandbox, and then goes from one body to another. $TOKEN in them is a token that can run maintenance.
func operation(name, resourceType string, prepare func(*acctest.Sandbox), before, after string, check checker) faults.Operation {
	return faults.Operation{Name: name, Type: "lakehouse_" + resourceType, Check: check, Setup: func(_ *testing.T, box *acctest.Sandbox) (string, string) {
		prepare(box)
		withToken := strings.NewReplacer("$TOKEN", box.Token)
		return withToken.Replace(before), withToken.Replace(after)
	}}
}

func nothing(*acctest.Sandbox) {}

func aBucket(box *acctest.Sandbox) { box.API("POST", "/r2/buckets", `{"name":"lake"}`) }

func aTable(box *acctest.Sandbox) {
	box.NewCatalog("lake").CreateNamespace("sales")
	box.Catalog("lake").CreateTable("sales", "orders", "id long")
}

func aDisabledCatalog(box *acctest.Sandbox) {
	aTable(box)
	box.API("POST", "/basin-catalog/lake/disable", "")
}

// meanwhile changes the sandbox from outside once the resource exists.
func meanwhile(op faults.Operation, change func(*acctest.Sandbox)) faults.Operation {
	op.Meanwhile = change
	return op
}

func bucketOperations() []faults.Operation {
	classes := func(want string) checker {
		return func(t *testing.T, box *acctest.Sandbox, _ stateGetter) {
			require.Equal(t, want, box.API("GET", "/r2/buckets", "").Get("buckets.#.storage_class").Raw)
		}
	}
	const plain = "name = \"lake\"\n"
	return []faults.Operation{
		operation("create bucket", "bucket", nothing, "", plain, classes(`["Standard"]`)),
		operation("update bucket", "bucket", nothing, plain, plain+`storage_class = "InfrequentAccess"`, classes(`["InfrequentAccess"]`)),
		meanwhile(operation("destroy bucket", "bucket", nothing, plain+"force_destroy = true", "", classes("[]")), func(box *acctest.Sandbox) {
			// A dropped table leaves its files.
			box.API("POST", "/basin-catalog/lake/enable", "")
			box.Catalog("lake").CreateNamespace("sales")
			box.Catalog("lake").CreateTable("sales", "orders", "id long")
			box.API("POST", "/basin-catalog/lake/delete?force=true", "")
		}),
	}
}

func catalogOperations() []faults.Operation {
	statuses := func(want string) checker {
		return func(t *testing.T, box *acctest.Sandbox, _ stateGetter) {
			require.Equal(t, want, box.API("GET", "/basin-catalog", "").Get("warehouses.#.status").Raw)
		}
	}
	keepsItsTable := func(t *testing.T, box *acctest.Sandbox, _ stateGetter) {
		require.Equal(t, http.StatusOK, box.Catalog("lake").Try("GET", acctest.TablePath("sales", "orders"), "").Status)
	}
	disable := func(box *acctest.Sandbox) { box.API("POST", "/basin-catalog/lake/disable", "") }
	const plain, forced = `bucket = "lake"`, "bucket = \"lake\"\nforce_destroy = true"
	return []faults.Operation{
		operation("create catalog", "catalog", aBucket, "", plain, statuses(`["active"]`)),
		operation("create catalog over a disabled one", "catalog", aDisabledCatalog, "", forced, keepsItsTable),
		meanwhile(operation("update catalog", "catalog", aDisabledCatalog, forced, forced, keepsItsTable), disable),
		operation("destroy catalog", "catalog", aBucket, plain, "", statuses("[]")),
		meanwhile(operation("destroy disabled catalog", "catalog", aBucket, plain, "", statuses("[]")), disable),
	}
}

const readerBody, writerBody = "name = \"job\"\nbuckets = [\"lake\"]\naccess = \"read\"", "name = \"job\"\nbuckets = [\"lake\"]\naccess = \"write\""

// aNamesake is someone else's token, with the same name and policies as ours.
func aNamesake(box *acctest.Sandbox) {
	box.NewCatalog("lake")
	box.API("POST", "/tokens", `{"name":"job","not_before":"2020-01-01T00:00:00Z","policies":`+writerPolicies+"}")
}

func tokenOperations() []faults.Operation {
	onlyOurs := func(t *testing.T, box *acctest.Sandbox, state stateGetter) {
		want, found := []string{"the namesake"}, []string{}
		for _, token := range tokensNamed(box, "job") {
			found = append(found, map[bool]string{true: "the namesake", false: token.Get("id").Str}[token.Get("not_before").Exists()])
		}
		if id := state("id").Str; id != "" {
			want = append(want, id)
			require.Equal(t, http.StatusOK, box.TryAPI(state("value").Str, "POST", "/basin-catalog/lake/enable", "").Status)
		}
		require.ElementsMatch(t, want, found)
	}
	return []faults.Operation{
		operation("create token", "token", aNamesake, "", writerBody, onlyOurs),
		operation("update token", "token", aNamesake, readerBody, writerBody, onlyOurs),
		operation("destroy token", "token", aNamesake, writerBody, "", onlyOurs),
	}
}

func maintenanceOperations() []faults.Operation {
	jobs := func(path, want string) checker {
		return func(t *testing.T, box *acctest.Sandbox, _ stateGetter) { require.Regexp(t, want, jobsAt(box, path)) }
	}
	expiring := func(box *acctest.Sandbox) {
		aTable(box)
		box.API("POST", "/basin-catalog/lake/credential", `{"token":"`+box.Token+`"}`)
		box.API("POST", catalogJobs, `{"snapshot_expiration":{"state":"enabled"}}`)
	}
	const (
		compacting = "catalog = \"" + warehouse + "\"\ntoken = \"$TOKEN\"\ncompaction = {}"
		resized    = "catalog = \"" + warehouse + "\"\ntoken = \"$TOKEN \"\ncompaction = { target_size_mb = 64 }"
		keeping    = "catalog = \"" + warehouse + "\"\nnamespace = \"sales\"\ntable = \"orders\"\nsnapshot_expiration = { max_age = "
		year       = keeping + `"365d" }`
	)
	orders := tableJobs("orders")
	return []faults.Operation{
		operation("create catalog maintenance", "catalog_maintenance", aTable, "", compacting, jobs(orders, "^enabled 128, disabled")),
		operation("update catalog maintenance", "catalog_maintenance", aTable, compacting, resized, jobs(orders, "^enabled 64, disabled")),
		operation("destroy catalog maintenance", "catalog_maintenance", aTable, compacting, "", jobs(orders, "^disabled.*disabled")),
		operation("create table maintenance", "table_maintenance", expiring, "", year, jobs(orders, "enabled 365d")),
		operation("update table maintenance", "table_maintenance", expiring, keeping+`"30d" }`, year, jobs(orders, "enabled 365d")),
		operation("destroy table maintenance", "table_maintenance", expiring, year, "", jobs(orders, "enabled 365d")),
	}
}

func TestEveryFaultConverges(t *testing.T) {
	t.Parallel()
	faults.Matrix(t, slices.Concat(bucketOperations(), catalogOperations(), tokenOperations(), maintenanceOperations())...)
}

func TestFaultsThroughTheCLI(t *testing.T) {
	t.Parallel()
	tokens, maintenance := tokenOperations(), maintenanceOperations()
	faults.Sample(t, 7, bucketOperations()[0], catalogOperations()[3], tokens[0], tokens[2], maintenance[0], maintenance[4])
}

func TestNoFaultLeavesAnEphemeralTokenAlive(t *testing.T) {
	t.Parallel()
	faults.EphemeralMatrix(t, "lakehouse_token", writerBody, func(t *testing.T, box *acctest.Sandbox, opened stateGetter) {
		require.NotEmpty(t, opened("value").Str)
		require.Empty(t, tokensNamed(box, "job"))
	})
}

func TestNamesakesCreatedTogetherSurviveALostReply(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.FailOnce(sandbox.Faults["cut"].AfterLanding(), sandbox.Request.IsWrite)
	// The delay would let the other creates land before the first one's clean-up.
	box.SetDelay(sandbox.API, 50*time.Millisecond)
	w := box.Workspace(acctest.Terraform)
	w.Config(token("job", "read", "count = 4")).Apply()
	require.Len(t, tokensNamed(box, "job"), 4)
	for i := range 4 {
		box.API("GET", "/tokens/"+w.Resource(fmt.Sprintf("lakehouse_token.job[%d]", i)).Get("id").Str, "")
	}
}

// An outage begins as a create lands, and lasts until that apply has failed.
func TestOutageAfterACreateLandsOrphansNothing(t *testing.T) {
	t.Parallel()
	outage := func(t *testing.T, resourceType, body string, prepare func(*acctest.Sandbox)) (*faults.Instance, error) {
		t.Helper()
		box := acctest.NewSandbox(t)
		prepare(box)
		var down atomic.Bool
		box.SetFaults(func(request sandbox.Request) *sandbox.Fault {
			if request.IsWrite() && !down.Swap(true) {
				return new(sandbox.Faults["503"].AfterLanding())
			}
			return map[bool]*sandbox.Fault{true: new(sandbox.Faults["503"])}[down.Load()]
		})
		instance := faults.NewInstance(t, box, "lakehouse_"+resourceType)
		err := instance.Apply(body + "\ntimeouts = { create = \"1s\" }")
		box.SetFaults(nil)
		return instance, err
	}

	for _, c := range []struct {
		resourceType, body string
		prepare            func(*acctest.Sandbox)
	}{{"bucket", `name = "lake"`, nothing}, {"catalog", `bucket = "lake"`, aBucket}} {
		instance, err := outage(t, c.resourceType, c.body, c.prepare)
		require.ErrorContains(t, err, "may have been created")
		require.True(t, instance.Tainted)
		require.NoError(t, instance.Apply(c.body))
	}

	instance, err := outage(t, "catalog", "bucket = \"lake\"\nforce_destroy = true", aDisabledCatalog)
	require.Error(t, err)
	require.False(t, instance.Exists(), "a tainted catalog would be deleted with the tables that it came back with")

	_, err = outage(t, "token", readerBody, nothing)
	require.ErrorContains(t, err, `a spare token named "job"`)
}

func TestANewBucketAndCatalogAreAwaited(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	for _, c := range []struct{ resourceType, body, code string }{{"bucket", `name = "lake"`, "10006"}, {"catalog", `bucket = "lake"`, "40401"}} {
		// The first two reads after the write still find nothing.
		var stale atomic.Int32
		box.SetFaults(func(request sandbox.Request) *sandbox.Fault {
			if request.IsWrite() {
				stale.Store(2)
			} else if stale.Add(-1) >= 0 {
				return &sandbox.Fault{Status: http.StatusNotFound, Body: `{"errors":[{"code":` + c.code + `}]}`}
			}
			return nil
		})
		instance := faults.NewInstance(t, box, "lakehouse_"+c.resourceType)
		require.NoError(t, instance.Apply(c.body))
		plan, err := instance.Plan(c.body)
		require.NoError(t, err)
		require.True(t, plan.Empty, c.resourceType)
	}
}

func TestACatalogThatMustBeDisabledFirstIsDeletedOrEnabledAgain(t *testing.T) {
	t.Parallel()
	for refusals, want := range map[int32]string{1: "[]", 2: `["active"]`} {
		box := acctest.NewSandbox(t)
		aBucket(box)
		instance := faults.NewInstance(t, box, "lakehouse_catalog")
		require.NoError(t, instance.Apply(`bucket = "lake"`))
		var deletes atomic.Int32
		box.SetFaults(func(request sandbox.Request) *sandbox.Fault {
			if strings.HasSuffix(request.Path, "/delete") && deletes.Add(1) <= refusals {
				return &sandbox.Fault{Status: http.StatusConflict, Body: `{"errors":[{"code":1,"message":"in use"}]}`}
			}
			return nil
		})
		require.Equal(t, refusals == 2, instance.Apply("") != nil)
		require.Contains(t, fmt.Sprint(writes(box)), "/disable")
		require.Equal(t, want, box.API("GET", "/basin-catalog", "").Get("warehouses.#.status").Raw)
	}
}
