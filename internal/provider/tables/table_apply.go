package tables

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

func (r *tableResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan tableModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	want, _ := plan.declaration(&resp.Diagnostics)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Create, &resp.Diagnostics)
	defer cancel()
	if resp.Diagnostics.HasError() {
		return
	}
	var created *catalog.Table
	client, id, err := plan.open(ctx, r.Session)
	if err == nil {
		created, err = createTable(ctx, client, id, want, plan.Location.ValueString())
	}
	if createFailed(err, "lakehouse_table", plan.object(), session.ImportID(plan.Catalog.ValueString(), id), &resp.Diagnostics) {
		return
	}

	// The catalog numbers the fields itself, and some leave out defaults or the format; one more commit then adds them.
	settled, made, err := r.migrate(ctx, client, created, change{owned: evolve.Owned{Unborn: true}, want: want})
	writeFailed(err, "Created "+plan.object()+", but not as declared", &resp.Diagnostics)
	known := record{Protected: plan.DeletionProtection.ValueBool(), RestCatalog: r.restCatalog(&plan)}
	known.see(settled)
	known.Declared, known.Spared = known.Table.Columns, made.Spared
	plan.UUID = types.StringValue(known.Table.UUID)
	plan.FieldIDs = fieldIDs(evolve.Observe(known.Table.Columns, known.Declared), known.Table.LastColumnID)
	known.save(ctx, resp.Private, &resp.Diagnostics)
	plan.identify(ctx, resp.Identity, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, &plan)...)
}

func createTable(ctx context.Context, client *catalog.Client, id catalog.Ident, want evolve.Declaration, location string) (*catalog.Table, error) {
	target := evolve.Create(want).Target
	order, err := target.Order().Iceberg()
	if err != nil {
		return nil, err
	}
	properties := map[string]string{table.PropertyFormatVersion: strconv.Itoa(target.FormatVersion)}
	maps.Copy(properties, want.Properties)
	return client.CreateTable(ctx, id, catalog.NewTable{
		Schema: tabledef.Schema(0, target.Columns, target.IdentifierIDs), Spec: target.Spec().Iceberg(), Order: order,
		Location: location, Properties: properties,
	})
}

func (r *tableResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, config, state tableModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	known := loadRecord(ctx, req.Private, &resp.Diagnostics)
	ctx, cancel := session.Deadline(ctx, plan.Timeouts.Update, &resp.Diagnostics)
	defer cancel()
	if resp.Diagnostics.HasError() {
		return
	}
	// Whatever happens, the state says how far it got.
	result := &state
	defer func() {
		known.save(ctx, resp.Private, &resp.Diagnostics)
		result.identify(ctx, resp.Identity, &resp.Diagnostics)
		resp.Diagnostics.Append(resp.State.Set(ctx, result)...)
	}()

	shown := planChange(&state, &config, known, &resp.Diagnostics)
	if !state.sameName(plan.address) && writeFailed(r.rename(ctx, &state, plan.address, known), "Cannot rename "+state.object(), &resp.Diagnostics) {
		return
	}
	made := shown.Migration
	if len(shown.Steps) > 0 {
		if made = r.commit(ctx, &state, shown, known, &resp.Diagnostics); resp.Diagnostics.HasError() {
			return
		}
	}
	known.Declared, known.Spared, known.Protected = made.Declared, made.Spared, plan.DeletionProtection.ValueBool()
	if shown.want.Columns != nil {
		plan.FieldIDs = fieldIDs(evolve.Observe(known.Table.Columns, made.Declared), known.Table.LastColumnID)
	}
	result = &plan
}

func (r *tableResource) rename(ctx context.Context, state *tableModel, destination address, known *record) error {
	client, from, err := state.open(ctx, r.Session)
	if err != nil {
		return err
	}
	to, err := session.Ident(destination.Namespace, destination.Name)
	if err != nil {
		return err
	}
	switch err = client.RenameTable(ctx, from, to, state.UUID.ValueString()); {
	case err == nil:
		state.address = destination
	case catalog.HasStatus(err, http.StatusConflict):
		return fmt.Errorf("the name %s is taken; choose another, or rename or drop what has it first: %w", to, err)
	case errors.Is(err, catalog.ErrOutcomeUnknown):
		known.RenamedTo = &to
	}
	return err
}

// commit makes the steps that were shown, and returns the migration as last planned, which has the ids.
func (r *tableResource) commit(ctx context.Context, state *tableModel, shown change, known *record, diags *diag.Diagnostics) (made *evolve.Migration) {
	var live *catalog.Table
	client, id, err := state.open(ctx, r.Session)
	if err == nil {
		live, err = client.LoadOwnTable(ctx, id, state.UUID.ValueString())
	}
	if err == nil {
		live, made, err = r.migrate(ctx, client, live, shown)
	}
	if refused, ok := errors.AsType[*refusedError](err); ok {
		report(refused.findings, "Cannot migrate", state.object(), nil, diags)
	} else if !writeFailed(err, "Cannot migrate "+state.object(), diags) {
		known.see(live)
	}
	return made
}

// migrate plans again from each version of the table that it sees, and commits only while the steps are those
// that were shown. A table that needs no more steps is done, which is also how a commit with a lost reply is recognised.
func (r *tableResource) migrate(ctx context.Context, client *catalog.Client, live *catalog.Table, shown change) (*catalog.Table, *evolve.Migration, error) {
	var m *evolve.Migration
	live, err := client.ChangeTable(ctx, live, func(t *catalog.Table) (catalog.Commit, error) {
		m = evolve.Plan(tabledef.FromMetadata(t.Metadata), shown.owned, shown.want)
		if problems := m.Errors(); len(problems) > 0 {
			return catalog.Commit{}, &refusedError{problems}
		}
		requirements, updates, err := m.Commit(t.Metadata)
		if err != nil {
			return catalog.Commit{}, err
		}
		if shown.Migration != nil && (!shown.KeepsFieldsOf(m) || len(updates) > 0 && !slices.Equal(tabledef.Strings(m.Steps), tabledef.Strings(shown.Steps))) {
			return catalog.Commit{}, fmt.Errorf("the table changed after the plan was made, and the steps would no longer be those that were shown. Plan again.\n\n  shown: %s\n  now:   %s",
				strings.Join(tabledef.Strings(shown.Steps), "; "), strings.Join(tabledef.Strings(m.Steps), "; "))
		}
		vetoes, err := r.vetoes(ctx, t, m.Checks)
		if len(vetoes) > 0 {
			err = &refusedError{vetoes}
		}
		return catalog.Commit{Requirements: requirements, Updates: updates}, err
	})
	return live, m, err
}

func (r *tableResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state tableModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Delete, &resp.Diagnostics)
	defer cancel()
	// Only a tainted table gets this far: its replacement is planned as a plain create.
	if state.DeletionProtection.ValueBool() {
		refuseDestroy("destroy", state.object(), "If it is tainted, run `terraform untaint` on it and apply again, which changes it in place. ", &resp.Diagnostics)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	client, id, err := state.open(ctx, r.Session)
	if err == nil {
		err = client.DropTable(ctx, id, state.UUID.ValueString(), state.PurgeOnDestroy.ValueBool())
	}
	deleteFailed(err, state.object(), &resp.Diagnostics)
}
