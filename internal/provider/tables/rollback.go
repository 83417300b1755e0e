package tables

import (
	"context"
	"fmt"

	"github.com/apache/iceberg-go/table"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/session"
)

type rollbackModel struct {
	Catalog    types.String `tfsdk:"catalog"`
	Namespace  types.String `tfsdk:"namespace"`
	Table      types.String `tfsdk:"table"`
	SnapshotID types.String `tfsdk:"snapshot_id"`
	Ref        types.String `tfsdk:"ref"`
	AsOf       types.String `tfsdk:"as_of"`
}

type rollbackAction struct{ session.Action }

// NewRollback returns lakehouse_rollback.
func NewRollback() action.Action { return &rollbackAction{} }

func (a *rollbackAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_rollback"
}

func (a *rollbackAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Moves a table's `main` branch back to one of its ancestors, given by exactly one of `snapshot_id`, `ref` and `as_of`. It deletes nothing, leaves the schema as it is, " +
			"and fails if a writer commits meanwhile. Actions need Terraform 1.14 or later; OpenTofu has none.",
		Attributes: map[string]schema.Attribute{
			"catalog":   schema.StringAttribute{Optional: true, MarkdownDescription: session.CatalogDescription},
			"namespace": schema.StringAttribute{Required: true, Validators: []validator.String{session.ValidNamespace}, MarkdownDescription: "The table's namespace."},
			"table":     schema.StringAttribute{Required: true, Validators: []validator.String{session.ValidName}, MarkdownDescription: "The table's name."},
			"snapshot_id": schema.StringAttribute{Optional: true, MarkdownDescription: "The snapshot to go back to.", Validators: []validator.String{
				session.Parses("snapshot id", inspect.ParseSnapshotID), stringvalidator.ExactlyOneOf(path.MatchRoot("ref"), path.MatchRoot("as_of")),
			}},
			"ref": schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)}, MarkdownDescription: "A tag or branch whose snapshot to go back to."},
			"as_of": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.ValidTime},
				MarkdownDescription: "Go back to the snapshot that was current at this RFC 3339 time.",
			},
		},
	}
}

func (m *rollbackModel) selector() inspect.Selector {
	selector := inspect.Selector{Ref: m.Ref.ValueString()}
	if id, err := inspect.ParseSnapshotID(m.SnapshotID.ValueString()); err == nil {
		selector.ID = &id
	}
	if at, err := session.ParseTime(m.AsOf.ValueString()); err == nil {
		selector.AsOf = &at
	}
	return selector
}

func (a *rollbackAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var config rollbackModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	at := address{config.Catalog, config.Namespace, config.Table}
	outcome, err := a.rollBack(ctx, at, config.selector())
	if !writeFailed(err, "Cannot roll back table "+at.String(), &resp.Diagnostics) {
		resp.SendProgress(action.InvokeProgressEvent{Message: outcome})
	}
}

func (a *rollbackAction) rollBack(ctx context.Context, at address, selector inspect.Selector) (outcome string, err error) {
	client, live, err := at.load(ctx, a.Session, (*catalog.Client).LoadTable)
	if err != nil {
		return "", err
	}
	target, err := inspect.Select(live.Metadata, selector)
	if err != nil {
		return "", err
	}
	seen, _ := findRef(live, table.MainBranch)
	from, to := seen.snapshotID, target.SnapshotID
	if from == to {
		return fmt.Sprintf("Table %s is already at snapshot %d", at, to), nil
	}
	if !inspect.IsAncestor(live.Metadata, to, from) {
		return "", fmt.Errorf("snapshot %d is not an ancestor of the current snapshot, %d. A rollback only goes back along main's history", to, from)
	}
	_, err = client.ChangeTable(ctx, live, func(t *catalog.Table) (catalog.Commit, error) {
		switch main, _ := findRef(t, table.MainBranch); main.snapshotID {
		case to:
			return catalog.Commit{}, nil
		case from:
			main.snapshotID = to
			return main.set(table.MainBranch, &from), nil
		default:
			return catalog.Commit{}, fmt.Errorf("a writer moved main from snapshot %d to %d meanwhile, and that commit was left in place. Stop the writers, check the table, and invoke again", from, main.snapshotID)
		}
	})
	return fmt.Sprintf("Rolled table %s back from snapshot %d to snapshot %d", at, from, to), err
}
