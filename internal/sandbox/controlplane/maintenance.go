package controlplane

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

const (
	enabled  = "enabled"
	disabled = "disabled"
	// tablesReached is how many existing tables a job reaches when it is enabled for the catalog.
	tablesReached = 50
)

var (
	defaultCompaction = store.Compaction{State: disabled, TargetSizeMB: "128"}
	defaultExpiration = store.Expiration{State: disabled, MaxAge: "7d", MinSnapshots: 100}
	snapshotAge       = regexp.MustCompile(`^\d+[dhms]$`)
)

type maintenance struct {
	Compaction store.Compaction `json:"compaction"`
	Expiration store.Expiration `json:"snapshot_expiration"`
	Interval   string           `json:"interval"`
}

func catalogMaintenance(catalog *store.Catalog) maintenance {
	return maintenance{catalog.Compaction, catalog.Expiration, "1h"}
}

func tableMaintenance(catalog *store.Catalog, table *store.Relation) maintenance {
	config := catalogMaintenance(catalog)
	config.Compaction = effective(table.Compaction, catalog.Compaction, defaultCompaction)
	config.Expiration = effective(table.Expiration, catalog.Expiration, defaultExpiration)
	return config
}

func effective[Settings any](job store.TableJob[Settings], inherited, unset Settings) Settings {
	switch {
	case job.Override != nil:
		return *job.Override
	case job.Missed:
		return unset
	default:
		return inherited
	}
}

// edit lays the request's fields over config, and checks the result.
func (c *call) edit(catalog *store.Catalog, config maintenance) (maintenance, error) {
	if err := c.decode(&config); err != nil {
		return config, err
	}
	invalid := func(field string) error { return refuse(http.StatusBadRequest, 40001, "Invalid %s", field) }
	states := []string{enabled, disabled}
	switch {
	case !catalog.HasCredential:
		return config, refuse(http.StatusBadRequest, 40010, "A credential must be stored before maintenance is configured")
	case !slices.Contains(states, config.Compaction.State) || !slices.Contains(states, config.Expiration.State):
		return config, invalid("state")
	case !slices.Contains([]string{"64", "128", "256", "512"}, config.Compaction.TargetSizeMB):
		return config, invalid("target_size_mb")
	case !snapshotAge.MatchString(config.Expiration.MaxAge):
		return config, invalid("max_snapshot_age")
	case config.Expiration.MinSnapshots < 1:
		return config, invalid("min_snapshots_to_keep")
	}
	return config, nil
}

type maintenanceResult struct {
	Config           maintenance `json:"maintenance_config"`
	CredentialStatus string      `json:"credential_status,omitempty"`
}

func (c *call) getMaintenance(catalog *store.Catalog) (reply, error) {
	return ok(maintenanceResult{catalogMaintenance(catalog), c.describe(catalog).CredentialStatus})
}

func (c *call) setMaintenance(catalog *store.Catalog) (reply, error) {
	config, err := c.edit(catalog, catalogMaintenance(catalog))
	if err != nil {
		return reply{}, err
	}
	contents := c.tx.Contents(catalog)
	for i, table := range slices.Collect(contents.Tables()) {
		if catalog.Compaction.State == disabled && config.Compaction.State == enabled {
			table.Compaction.Missed = i >= tablesReached
		}
		if catalog.Expiration.State == disabled && config.Expiration.State == enabled {
			table.Expiration.Missed = i >= tablesReached
		}
		contents.PutRelation(table)
	}
	catalog.Compaction, catalog.Expiration = config.Compaction, config.Expiration
	store.Catalogs.Put(c.tx, catalog.Bucket, catalog)
	return ok(catalogMaintenance(catalog))
}

func (*call) getTableMaintenance(catalog *store.Catalog, table *store.Relation) (reply, error) {
	return ok(maintenanceResult{Config: tableMaintenance(catalog, table)})
}

func (c *call) setTableMaintenance(catalog *store.Catalog, table *store.Relation) (reply, error) {
	var given struct {
		Compaction *struct{} `json:"compaction"`
		Expiration *struct{} `json:"snapshot_expiration"`
	}
	config, err := c.edit(catalog, tableMaintenance(catalog, table))
	if err := cmp.Or(err, c.decode(&given)); err != nil {
		return reply{}, err
	}
	if given.Compaction != nil {
		table.Compaction.Override = &config.Compaction
	}
	if given.Expiration != nil {
		if config.Expiration.State == enabled && catalog.Expiration.State != enabled {
			return reply{}, refuse(http.StatusBadRequest, 40013, "Snapshot expiration must be enabled for the catalog first")
		}
		table.Expiration.Override = &config.Expiration
	}
	c.tx.Contents(catalog).PutRelation(table)
	return ok(tableMaintenance(catalog, table))
}
