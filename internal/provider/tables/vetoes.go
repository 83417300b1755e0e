package tables

import (
	"context"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/tabledef"
)

// vetoes runs a migration's checks on the table's files.
func (r *tableResource) vetoes(ctx context.Context, live *catalog.Table, checks []evolve.Check) ([]evolve.Finding, error) {
	if len(checks) == 0 {
		return nil, nil
	}
	reader, err := r.Session.Reader(live, inspect.Selector{})
	if err != nil {
		return nil, err
	}
	columns := tabledef.Fields(live.Metadata.CurrentSchema())
	var vetoes []evolve.Finding
	for _, check := range checks {
		var failed bool
		if check.NoNullsIn == 0 {
			failed, err = reader.UsesSpec(ctx, check.UnusedSpec)
		} else if field := tabledef.FindID(columns, check.NoNullsIn); field != nil {
			failed, err = reader.HasNulls(ctx, field)
		}
		if err != nil {
			return nil, err
		}
		if failed {
			vetoes = append(vetoes, check.Veto)
		}
	}
	return vetoes, nil
}
