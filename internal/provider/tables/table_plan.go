package tables

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// reservedProperties are the keys that are not the user's to set, and what to do instead.
var reservedProperties = map[string]string{
	"format-version":            "Use the format_version argument.",
	"default-partition-spec":    "Use the partition_by argument.",
	"default-sort-order":        "Use the sort_by argument.",
	"current-schema":            "Use the columns argument.",
	table.DefaultNameMappingKey: "Engines write it, and the provider keeps it up to date.",
	"uuid":                      "", "snapshot-count": "", "current-snapshot-id": "", "current-snapshot-summary": "", "current-snapshot-timestamp-ms": "",
}

func (r *tableResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config tableModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	want, _ := config.declaration(&resp.Diagnostics)
	report(evolve.Validate(want), "Invalid", config.object(), want.Columns, &resp.Diagnostics)
	checkProperties(config.Properties, config.object(), &resp.Diagnostics, func(key string, _ types.String) string {
		if instead, reserved := reservedProperties[key]; reserved {
			return strings.TrimSpace("This key is Iceberg's own; take it out. " + instead)
		}
		return ""
	})
}

func (r *tableResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var config, state tableModel
	known := loadRecord(ctx, req.Private, &resp.Diagnostics)
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	}
	if req.Plan.Raw.IsNull() {
		if state.DeletionProtection.ValueBool() {
			refuseDestroy("destroy", state.object(), "", &resp.Diagnostics)
		}
		return
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	checkCatalog(r.Session, config.Catalog, &resp.Diagnostics)
	if onR2(r.Session) {
		checkProperties(config.Properties, config.object(), &resp.Diagnostics, r2TablePropertyRefusal)
	}
	if resp.Diagnostics.HasError() {
		return
	}

	var computed tableModel
	if req.State.Raw.IsNull() {
		// A replacement is planned as an update and then as a create that is given the old table's private state.
		if known != nil && known.Protected {
			refuseDestroy("replace", config.object(), "", &resp.Diagnostics)
			return
		}
		computed = r.planCreate(&config, &resp.Diagnostics)
	} else {
		if replaceIfMoved(r.Session, state.Catalog, config.Catalog, resp); len(resp.RequiresReplace) > 0 {
			if state.DeletionProtection.ValueBool() {
				refuseDestroy("replace", state.object(), "Its catalog changes or is replaced, and a table cannot move between catalogs. ", &resp.Diagnostics)
			}
			return
		}
		var needed bool
		computed, needed = r.planUpdate(ctx, &state, &config, known, &resp.Diagnostics)
		if req.Plan.Raw.Equal(req.State.Raw) {
			if !needed {
				return
			}
			// Nothing else may differ, as when the configuration accepts a rename that an engine made.
			computed.FieldIDs = types.MapUnknown(types.Int64Type)
		}
	}
	if resp.Diagnostics.HasError() {
		return
	}
	var plan tableModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	plan.UUID, plan.FieldIDs, plan.UndeclaredColumns, plan.LastMigration = computed.UUID, computed.FieldIDs, computed.UndeclaredColumns, computed.LastMigration
	plan.IdentifierFields, plan.PartitionBy, plan.SortBy, plan.FormatVersion = computed.IdentifierFields, computed.PartitionBy, computed.SortBy, computed.FormatVersion
	resp.Diagnostics.Append(resp.Plan.Set(ctx, &plan)...)
}

func refuseDestroy(verb, object, cause string, diags *diag.Diagnostics) {
	diags.AddError("Cannot "+verb+" "+object, cause+"It has deletion protection. To drop it with its data, first apply:\n\n  deletion_protection = false\n\n"+
		"To stop managing it and keep it, use a removed block with destroy = false. If only its address in the configuration changed, use a moved block.")
}

// fillOmitted gives the arguments that the configuration leaves out the values that the table will have.
func (m *tableModel) fillOmitted(identifiers, partitionBy, sortBy types.List, formatVersion int) {
	for argument, value := range map[*types.List]types.List{&m.IdentifierFields: identifiers, &m.PartitionBy: partitionBy, &m.SortBy: sortBy} {
		if argument.IsNull() {
			*argument = value
		}
	}
	if m.FormatVersion.IsNull() {
		m.FormatVersion = types.Int64Value(int64(formatVersion))
	}
}

func (r *tableResource) planCreate(config *tableModel, diags *diag.Diagnostics) tableModel {
	want, _ := config.declaration(diags)
	report(evolve.Create(want).Findings, "Cannot create", config.object(), want.Columns, diags)
	if reason := r2LocationRefusal(config.Catalog.ValueString(), config.Location.ValueString()); onR2(r.Session) && session.Known(config.Location) && reason != "" {
		diags.AddAttributeError(path.Root("location"), "Invalid location of "+config.object(), reason)
	}
	plan, none := *config, session.StringList(nil)
	plan.fillOmitted(none, none, none, evolve.DefaultFormatVersion)
	plan.UUID, plan.FieldIDs, plan.UndeclaredColumns, plan.LastMigration = types.StringUnknown(), types.MapUnknown(types.Int64Type), none, none
	return plan
}

// planUpdate also says whether there is anything to commit or record.
func (r *tableResource) planUpdate(ctx context.Context, state, config *tableModel, known *record, diags *diag.Diagnostics) (plan tableModel, needed bool) {
	if known == nil {
		diags.AddError("Cannot plan "+state.object(), "It has not been read yet. Plan once without -refresh=false.")
		return plan, false
	}
	checkLocation(state, config, known.Location, diags)
	change := planChange(state, config, known, diags)
	report(change.Findings, "Cannot migrate", state.object(), change.want.Columns, diags)
	if !diags.HasError() && len(change.Checks) > 0 {
		r.checkData(ctx, state, change, diags)
	}

	plan = *config
	plan.UUID, plan.LastMigration = state.UUID, state.LastMigration
	if !change.known {
		unknown := types.ListUnknown(types.StringType)
		plan.fillOmitted(unknown, unknown, unknown, known.Table.FormatVersion)
		plan.FieldIDs, plan.UndeclaredColumns, plan.LastMigration = types.MapUnknown(types.Int64Type), unknown, unknown
		return plan, true
	}
	identifiers, partitionBy, sortBy := state.layoutOf(change.Target)
	plan.fillOmitted(identifiers, partitionBy, sortBy, known.Table.FormatVersion)
	observed := evolve.Observe(change.Target.Columns, change.Declared)
	plan.FieldIDs, plan.UndeclaredColumns = fieldIDs(observed, known.Table.LastColumnID), session.StringList(observed.Undeclared)

	steps := tabledef.Strings(change.Steps)
	if !state.sameName(config.address) {
		steps = slices.Insert(steps, 0, fmt.Sprintf("rename table %s to %s", state.address, config.address))
	}
	if !config.known() {
		plan.LastMigration = types.ListUnknown(types.StringType)
	} else if len(steps) > 0 {
		plan.LastMigration = session.StringList(steps)
	}
	rebound := !tabledef.Equal(change.Declared, known.Declared) && !maps.Equal(observed.FieldIDs, evolve.Observe(known.Table.Columns, known.Declared).FieldIDs)
	return plan, len(steps) > 0 || rebound
}

// change is a migration with what it was planned from.
type change struct {
	*evolve.Migration
	owned evolve.Owned
	want  evolve.Declaration
	// known is false if part of the configuration is known only at apply.
	known bool
}

// planChange is the one place where a plan and its apply get their steps.
func planChange(state, config *tableModel, known *record, diags *diag.Diagnostics) change {
	c := change{owned: evolve.Owned{Columns: known.Declared, Spared: known.Spared}}
	c.owned.Properties, _ = session.MapStrings(state.Properties)
	c.want, c.known = config.declaration(diags)
	c.Migration = evolve.Plan(known.Table, c.owned, c.want)

	// Drift must not keep a table from being destroyed, so the apply that lifts protection leaves its definition alone.
	lifting := state.DeletionProtection.ValueBool() && config.DeletionProtection.Equal(types.BoolValue(false))
	if problems := c.Errors(); lifting && len(problems) > 0 && !slices.ContainsFunc(problems, func(f evolve.Finding) bool { return !f.Drift }) {
		c.want = evolve.Declaration{Properties: c.want.Properties}
		c.Migration = evolve.Plan(known.Table, c.owned, c.want)
		for _, problem := range problems {
			problem.Warning = true
			problem.Message = strings.TrimSpace(problem.Message) + "\n\nThis apply lifts deletion protection and leaves the table's definition as it is. To destroy the table afterwards, add -refresh=false."
			c.Findings = append(c.Findings, problem)
		}
	}
	return c
}

func checkLocation(state, config *tableModel, live string, diags *diag.Diagnostics) {
	declared := strings.TrimRight(config.Location.ValueString(), "/")
	if session.Known(config.Location) && !config.Location.Equal(state.Location) && !strings.HasPrefix(live, declared) {
		diags.AddAttributeError(path.Root("location"), "Cannot move "+state.object(),
			"A location counts only when a table is created, and its files cannot be moved. Leave location out, or write:\n\n  location = "+tabledef.QuoteHCL(live))
	}
}

// checkData lets the table's data veto the plan. The apply checks again, against the snapshots that it asserts.
func (r *tableResource) checkData(ctx context.Context, state *tableModel, c change, diags *diag.Diagnostics) {
	ctx, cancel := session.Deadline(ctx, state.Timeouts.Read, diags)
	defer cancel()
	_, live, err := state.load(ctx, r.Session, (*catalog.Client).Table)
	if errors.Is(err, session.ErrPending) || errors.Is(err, session.ErrCatalogDisabled) {
		return
	}
	var vetoes []evolve.Finding
	if err == nil {
		vetoes, err = r.vetoes(ctx, live, c.Checks)
	}
	session.Failed(diags, "Cannot check the data of "+state.object(), err)
	report(vetoes, "Cannot migrate", state.object(), c.want.Columns, diags)
}
