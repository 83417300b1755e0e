package live_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/cloudflare"
)

// No probe can settle, within a run, whether a drop purges by default (files go after six days), whether expiration
// spares tags and branches, how long an expired token stays listed, or what becomes of a write that timed out.

func answers(parts ...string) string { return strings.Join(parts, "; ") }

var catalogProbes = []probe{
	{"deleting a bucket whose catalog is active", "ok", func(l *lab) string {
		deleted := outcome(l.api("DELETE", "/r2/buckets/"+l.bucket, ""))
		// The sweeper finds a catalog by its bucket.
		l.api("POST", "/r2/buckets", `{"name":"`+l.bucket+`"}`)
		return deleted
	}},
	{"deleting an active, empty catalog; reading it", "ok; 404 40401", func(l *lab) string {
		return answers(outcome(l.control("POST", "/delete", "")), outcome(l.control("GET", "", "")))
	}},
	{"deleting a catalog with a table, without force; loading the table", "409 40901; ok", func(l *lab) string {
		l.withTable()
		return answers(outcome(l.control("POST", "/delete", "")), outcome(l.iceberg("GET", "/namespaces/n/tables/t", "")))
	}},
	{"codes for a missing bucket; namespace; table; token", "404 40406; 404 40404; 404 40403; 404 1003", func(l *lab) string {
		l.withTable()
		return answers(outcome(l.api("GET", "/basin-catalog/"+l.bucket+"-none", "")), outcome(l.control("GET", "/namespaces/none/tables", "")),
			outcome(l.control("GET", "/namespaces/n/tables/none/maintenance-configs", "")), outcome(l.api("GET", "/tokens/"+strings.Repeat("0", 32), "")))
	}},
	{"while disabled: Iceberg config; listing; maintenance", "404 WarehouseNotFound; 404 40402; 404 40402", func(l *lab) string {
		l.must(l.control("POST", "/disable", ""))
		return answers(outcome(l.config(l.token)), outcome(l.control("GET", "/namespaces", "")), outcome(l.control("GET", "/maintenance-configs", "")))
	}},
	{"the Iceberg prefix is the catalog's id", "true", func(l *lab) string {
		return strconv.FormatBool(l.prefix == l.must(l.control("GET", "", "")).Get("result.id").Str)
	}},
}

const (
	catalogJobs = "/maintenance-configs"
	tableJobs   = "/namespaces/n/tables/t" + catalogJobs
)

func (l *lab) setting(path, key string) string {
	return l.must(l.control("GET", path, "")).Get("result.maintenance_config." + key).String()
}

func (l *lab) credentialStatus() string {
	return l.must(l.control("GET", "", "")).Get("result.credential_status").Str
}

var maintenanceProbes = []probe{
	{"after disabling and enabling: the credential; compaction", "present; enabled", func(l *lab) string {
		l.withCredential()
		l.must(l.control("POST", catalogJobs, `{"compaction":{"state":"enabled"}}`))
		l.must(l.control("POST", "/disable", ""))
		require.NoError(l.t, l.client.EnableCatalog(l.t.Context(), l.bucket))
		return answers(l.credentialStatus(), l.setting(catalogJobs, "compaction.state"))
	}},
	{"the credential after its token is rolled; deleted", "present; present", func(l *lab) string {
		token := l.withCredential()
		l.must(l.api("PUT", "/tokens/"+token.ID+"/value", "{}"))
		rolled := l.credentialStatus()
		l.must(l.api("DELETE", "/tokens/"+token.ID, ""))
		return answers(rolled, l.credentialStatus())
	}},
	{"storing a credential that is limited to other addresses", "400 30004", func(l *lab) string {
		spec := l.tokenSpec(true)
		spec.Condition.IP.In = []string{"192.0.2.0/24"}
		body := `{"token":"` + l.createToken(spec).Value + `"}`
		return outcome(l.onceSpread(func() acctest.Response { return l.control("POST", "/credential", body) }))
	}},
	{"a size of 256 after a write that omits it; 48h read back; the interval", "256; 48h; 1h", func(l *lab) string {
		l.withCredential()
		l.must(l.control("POST", catalogJobs, `{"compaction":{"state":"enabled","target_size_mb":"256"}}`))
		l.must(l.control("POST", catalogJobs, `{"compaction":{"state":"enabled"},"snapshot_expiration":{"state":"enabled","max_snapshot_age":"48h"}}`))
		return answers(l.setting(catalogJobs, "compaction.target_size_mb"), l.setting(catalogJobs, "snapshot_expiration.max_snapshot_age"), l.setting(catalogJobs, "interval"))
	}},
	{"an age of 1s; of 36500d; a minimum of 0; of 1000000", "ok; ok; 400 40001; ok", func(l *lab) string {
		l.withCredential()
		var outcomes []string
		for _, bound := range []string{`"max_snapshot_age":"1s"`, `"max_snapshot_age":"36500d"`, `"min_snapshots_to_keep":0`, `"min_snapshots_to_keep":1000000`} {
			outcomes = append(outcomes, outcome(l.control("POST", catalogJobs, `{"snapshot_expiration":{"state":"enabled",`+bound+`}}`)))
		}
		return answers(outcomes...)
	}},
	{"a table's age when the catalog's is 10d; its own 90d after the catalog's becomes 20d", "10d; 90d", func(l *lab) string {
		l.withCredential()
		l.withTable()
		setAge := func(path, age string) string {
			l.must(l.control("POST", path, `{"snapshot_expiration":{"state":"enabled","max_snapshot_age":"`+age+`"}}`))
			return l.setting(tableJobs, "snapshot_expiration.max_snapshot_age")
		}
		inherited := setAge(catalogJobs, "10d")
		setAge(tableJobs, "90d")
		return answers(inherited, setAge(catalogJobs, "20d"))
	}},
	{"how many of 52 existing tables compaction leaves out", "2", func(l *lab) string {
		l.withCredential()
		l.withTable()
		for i := range 51 {
			l.must(l.createTable(fmt.Sprint("t", i), "long", "2"))
		}
		wanted := cloudflare.Maintenance{Compaction: &cloudflare.Compaction{Enabled: true}}
		require.NoError(l.t, l.client.SetCatalogMaintenance(l.t.Context(), l.bucket, wanted))
		tables, err := l.client.TablesLeftOut(l.t.Context(), l.bucket, wanted)
		require.NoError(l.t, err)
		return strconv.Itoa(len(tables))
	}},
}

var tokenProbes = []probe{
	{"a reader looks up its catalog; disables it", "ok; 403 40306", func(l *lab) string {
		reader, path := l.createToken(l.tokenSpec(false)).Value, "/basin-catalog/"+l.bucket
		return answers(outcome(l.onceSpread(func() acctest.Response { return l.apiAs(reader, "GET", path, "") })), outcome(l.apiAs(reader, "POST", path+"/disable", "")))
	}},
	{"the catalog permission put on a bucket opens that catalog; another", "403; 403", func(l *lab) string {
		other, spec := newLab(l.t, l.account, "other"), l.tokenSpec(false)
		spec.Policies[0].Resources = spec.Policies[1].Resources
		token := l.createToken(spec).Value
		return answers(outcome(l.onceSpread(func() acctest.Response { return l.config(token) })), outcome(other.config(token)))
	}},
	{"is_selectable for the permissions of a writer", "true; true", func(l *lab) string {
		groups := l.must(l.api("GET", "/tokens/permission_groups", ""))
		var selectable []string
		for _, policy := range l.tokenSpec(true).Policies {
			selectable = append(selectable, groups.Get(`result.#(id=="`+policy.Groups[0].ID+`").is_selectable`).Raw)
		}
		return answers(selectable...)
	}},
	{"the key of an address condition; after an update that omits them, the condition; the expiry", "request_ip; gone; gone", func(l *lab) string {
		spec := l.tokenSpec(false)
		spec.Condition.IP.In, spec.ExpiresOn = []string{"192.0.2.0/24"}, time.Now().Add(time.Hour)
		id := l.createToken(spec).ID
		key := l.must(l.api("GET", "/tokens/"+id, "")).Get("result.condition.@keys.0").Str
		_, err := l.client.UpdateToken(l.t.Context(), id, l.tokenSpec(false))
		require.NoError(l.t, err)
		updated, err := l.client.Token(l.t.Context(), id)
		require.NoError(l.t, err)
		fate := map[bool]string{true: "gone", false: "kept"}
		return answers(key, fate[updated.Condition.IsZero()], fate[updated.ExpiresOn.IsZero()])
	}},
	{"reading a token just after it expires; its status", "ok; expired", func(l *lab) string {
		spec := l.tokenSpec(false)
		spec.ExpiresOn = time.Now().Add(map[bool]time.Duration{true: time.Minute, false: 3 * time.Second}[l.real])
		id := l.createToken(spec).ID
		time.Sleep(time.Until(spec.ExpiresOn) + time.Second)
		read := l.api("GET", "/tokens/"+id, "")
		return answers(outcome(read), read.Get("result.status").Str)
	}},
}

func keys(object acctest.JSON) string { return fmt.Sprint(slices.Sorted(maps.Keys(object.Map()))) }

var icebergProbes = []probe{
	{"with a table t, loading T; creating T", "404 TableActionForbidden; ok", func(l *lab) string {
		l.withTable()
		return answers(outcome(l.iceberg("GET", "/namespaces/n/tables/T", "")), outcome(l.createTable("T", "long", "2")))
	}},
	{"a table name with a space; a dot; another script; 300 letters", "ok; ok; ok; ok", func(l *lab) string {
		l.withTable()
		var outcomes []string
		for _, name := range []string{"a b", "a.b", "表", strings.Repeat("a", 300)} {
			outcomes = append(outcomes, outcome(l.createTable(name, "long", "2")))
		}
		return answers(outcomes...)
	}},
	{"properties that the catalog adds to a namespace; a table", "[location namespace_id]; []", func(l *lab) string {
		table := l.withTable()
		return answers(keys(l.must(l.iceberg("GET", "/namespaces/n", "")).Get("properties")), keys(table.Get("metadata.properties")))
	}},
	{"a nested namespace without its parent", "404 NamespaceActionForbidden", func(l *lab) string {
		return outcome(l.createNamespace(`"a","b"`))
	}},
	{"metadata files are gzipped", "false", func(l *lab) string {
		return strconv.FormatBool(strings.Contains(l.withTable().Get("metadata-location").Str, ".gz"))
	}},
	{"upgrading to format 3; the format then; a variant column", "ok; 3; ok", func(l *lab) string {
		l.withTable()
		upgrade := l.iceberg("POST", "/namespaces/n/tables/t", `{"requirements":[],"updates":[{"action":"upgrade-format-version","format-version":3}]}`)
		format := l.must(l.iceberg("GET", "/namespaces/n/tables/t", "")).Get("metadata.format-version").String()
		return answers(outcome(upgrade), format, outcome(l.createTable("v", "variant", "3")))
	}},
}
