package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	basin "github.com/cloudflare/cloudflare-go/v7/basin_catalog"
	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/transport"
)

// What Cloudflare uses for a setting that is not given.
const (
	DefaultTargetSizeMB = 128
	DefaultMaxAge       = "7d"
	DefaultMinSnapshots = 100
)

// TargetSizesMB are the file sizes that compaction can aim for.
var TargetSizesMB = []int64{64, 128, 256, 512}

var (
	// ErrCredentialRefused means that Cloudflare would not store a token for maintenance.
	ErrCredentialRefused = errors.New("the token was refused as a maintenance credential")
	// ErrCatalogExpirationOff means that a table's snapshots cannot expire because its catalog's do not.
	ErrCatalogExpirationOff = errors.New("snapshot expiration is off for the catalog")
)

// Switch is the state of a maintenance job.
type Switch bool

// MarshalText gives the API's word for the state.
func (s Switch) MarshalText() ([]byte, error) {
	if s {
		return []byte("enabled"), nil
	}
	return []byte("disabled"), nil
}

// UnmarshalText reads the API's word for the state.
func (s *Switch) UnmarshalText(text []byte) error {
	if *s = string(text) == "enabled"; !*s && string(text) != "disabled" {
		return fmt.Errorf("unknown maintenance state %q", text)
	}
	return nil
}

// Maintenance holds the settings of a catalog or table. A nil job is left alone by a write, and off in a read.
type Maintenance struct {
	Compaction *Compaction `json:"compaction,omitempty"`
	Expiration *Expiration `json:"snapshot_expiration,omitempty"`
}

// Compaction merges small files.
type Compaction struct {
	Enabled      Switch `json:"state"`
	TargetSizeMB int64  `json:"target_size_mb,string,omitempty"`
}

// Expiration deletes the snapshots that are both older than MaxAge and beyond the newest MinSnapshots.
type Expiration struct {
	Enabled      Switch `json:"state"`
	MaxAge       string `json:"max_snapshot_age,omitempty"`
	MinSnapshots int64  `json:"min_snapshots_to_keep,omitempty"`
}

// Compacts reports whether compaction is on.
func (m Maintenance) Compacts() bool { return m.Compaction != nil && bool(m.Compaction.Enabled) }

// Expires reports whether snapshot expiration is on.
func (m Maintenance) Expires() bool { return m.Expiration != nil && bool(m.Expiration.Enabled) }

type maintenanceReply struct {
	CredentialStatus string      `json:"credential_status"`
	Config           Maintenance `json:"maintenance_config"`
}

// CatalogMaintenance reads a catalog's settings, and whether it has a credential to run them with.
// A disabled catalog gives ErrDisabled.
func (c *Client) CatalogMaintenance(ctx context.Context, bucket string) (settings Maintenance, hasCredential bool, err error) {
	var r reply[maintenanceReply]
	_, err = c.catalogs.MaintenanceConfigs.Get(ctx, bucket, basin.MaintenanceConfigGetParams{AccountID: c.in.AccountID}, r.into())
	found, err := r.take(err, noCatalog...)
	return found.Config, found.CredentialStatus == "present", err
}

// StoreCredential gives a catalog the token that maintenance runs with, waiting for a new one to be accepted.
func (c *Client) StoreCredential(ctx context.Context, bucket, token string) error {
	ctx = transport.WithSecret(ctx, token)
	params := basin.CredentialNewParams{AccountID: c.in.AccountID}
	params.Token.Value, params.Token.Present = token, true
	refused := func(err error) bool { return refusedWith(err, codeCredentialInvalid, codeCredentialTooWeak) }
	err := await(ctx, tokenLag, "the maintenance token is not accepted yet", refused, func() error {
		_, err := c.catalogs.Credentials.New(ctx, bucket, params)
		return markNotFound(err, noCatalog...)
	})
	if refused(err) {
		return fmt.Errorf("%w: %w", ErrCredentialRefused, err)
	}
	return err
}

// SetCatalogMaintenance writes a catalog's settings. It must have a credential first.
func (c *Client) SetCatalogMaintenance(ctx context.Context, bucket string, settings Maintenance) error {
	params := basin.MaintenanceConfigUpdateParams{AccountID: c.in.AccountID}
	_, err := c.catalogs.MaintenanceConfigs.Update(ctx, bucket, params, jsonBody(settings))
	return markNotFound(err, noCatalog...)
}

var noTable = append([]int{codeNoTable, codeNoTableLegacy}, noCatalog...)

// TableMaintenance reads the settings that apply to a table. A disabled catalog gives ErrDisabled.
func (c *Client) TableMaintenance(ctx context.Context, bucket string, table Table) (Maintenance, error) {
	var r reply[maintenanceReply]
	params := basin.NamespaceTableMaintenanceConfigGetParams{AccountID: c.in.AccountID}
	_, err := c.catalogs.Namespaces.Tables.MaintenanceConfigs.Get(ctx, bucket, escapeNamespace(table.Namespace), escapeSegment(table.Name), params, r.into())
	found, err := r.take(err, noTable...)
	return found.Config, err
}

// SetTableMaintenance overrides the catalog's settings for a table. No call takes an override back.
func (c *Client) SetTableMaintenance(ctx context.Context, bucket string, table Table, settings Maintenance) error {
	params := basin.NamespaceTableMaintenanceConfigUpdateParams{AccountID: c.in.AccountID}
	_, err := c.catalogs.Namespaces.Tables.MaintenanceConfigs.Update(ctx, bucket, escapeNamespace(table.Namespace), escapeSegment(table.Name), params, jsonBody(settings))
	if refusedWith(err, codeExpirationOff) {
		return fmt.Errorf("%w: %w", ErrCatalogExpirationOff, err)
	}
	return markNotFound(err, noTable...)
}

// parallelTableReads keeps a survey of many tables from taking one round trip each.
const parallelTableReads = 8

// TablesLeftOut lists the tables on which a job is off although wanted has it on.
// Enabling a job for a catalog may reach only 50 of the tables that it already has.
func (c *Client) TablesLeftOut(ctx context.Context, bucket string, wanted Maintenance) ([]Table, error) {
	tables, err := c.Tables(ctx, bucket)
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelTableReads)
	for i, table := range tables {
		group.Go(func() error {
			own, err := c.TableMaintenance(ctx, bucket, table)
			if err != nil || (own.Compacts() || !wanted.Compacts()) && (own.Expires() || !wanted.Expires()) {
				tables[i] = Table{}
			}
			return IgnoreNotFound(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return t.Name == "" }), nil
}
