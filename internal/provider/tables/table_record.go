package tables

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/tabledef"
)

const (
	recordKey     = "table"
	recordVersion = 1
)

// record is a table's private state. Plans are made from it alone, so that the plan
// which Terraform repeats during apply has the same steps as the one that was shown.
type record struct {
	Version int `json:"version"`
	// Table is the definition as last seen, and Location where its files are.
	Table    *tabledef.Table `json:"table"`
	Location string          `json:"location"`
	// RestCatalog is the address and warehouse that it was last found at, unless that is on R2, where `catalog` says it all.
	RestCatalog string `json:"rest_catalog,omitempty"`
	// Declared is what the last apply declared. It is stored only if it is not all of Table's columns.
	Declared []*tabledef.Field `json:"declared,omitempty"`
	Spared   []int             `json:"spared,omitempty"`
	// Protected repeats deletion_protection for the create half of a replacement, which is given no prior state.
	Protected bool `json:"protected,omitempty"`
	// RenamedTo is where to look as well, after a rename whose outcome could not be learnt.
	RenamedTo *catalog.Ident `json:"renamed_to,omitempty"`
}

// privateState is the framework's type, which it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadRecord returns nil for a table that has not been read yet.
func loadRecord(ctx context.Context, private privateState, diags *diag.Diagnostics) *record {
	stored, problems := private.GetKey(ctx, recordKey)
	if diags.Append(problems...); stored == nil {
		return nil
	}
	var r record
	if err := json.Unmarshal(stored, &r); err != nil || r.Version != recordVersion || r.Table == nil {
		diags.AddError("Cannot read the table's private state", fmt.Sprintf(
			"It has format %d, and this version of the provider reads format %d. Use the version that wrote the state, or a later one.", r.Version, recordVersion))
		return nil
	}
	if r.Declared == nil {
		r.Declared = r.Table.Columns
	}
	return &r
}

func (r record) save(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	if r.Version = recordVersion; tabledef.Equal(r.Declared, r.Table.Columns) {
		r.Declared = nil
	}
	stored, err := json.Marshal(r)
	if err != nil {
		diags.AddError("Cannot write the table's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, recordKey, stored)...)
}

func (r *record) see(live *catalog.Table) {
	r.Table, r.Location = tabledef.FromMetadata(live.Metadata), live.Metadata.Location()
}
