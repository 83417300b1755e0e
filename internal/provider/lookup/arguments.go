package lookup

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/inspect"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

type arguments = map[string]schema.Attribute

var (
	validSnapshotID = session.Parses("snapshot id", inspect.ParseSnapshotID)
	validRef        = stringvalidator.LengthAtLeast(1)
	catalogArgument = optionalText(session.CatalogDescription)
)

func optionalText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func optionalCount(description string) schema.Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: []validator.Int64{int64validator.AtLeast(0)}}
}

func formatID(id *int64) *string {
	if id == nil {
		return nil
	}
	return new(strconv.FormatInt(*id, 10))
}

// tableArguments name a table, whose own name is the argument nameArgument.
func tableArguments(nameArgument string) arguments {
	return arguments{
		"catalog":    catalogArgument,
		"namespace":  schema.StringAttribute{Required: true, MarkdownDescription: "The table's namespace; a nested one is dotted.", Validators: []validator.String{session.ValidNamespace}},
		nameArgument: schema.StringAttribute{Required: true, MarkdownDescription: "The table's name.", Validators: []validator.String{session.ValidName}},
	}
}

func (r *request) client(ctx context.Context) (*catalog.Client, error) {
	return r.session.Catalog(ctx, r.text(ctx, "catalog"))
}

func (r *request) table(ctx context.Context, nameArgument string) (*catalog.Table, error) {
	id, err := session.Ident(argument[types.String](ctx, r, "namespace"), argument[types.String](ctx, r, nameArgument))
	if err != nil {
		return nil, err
	}
	r.subject = "table " + id.String()
	client, err := r.client(ctx)
	if err != nil {
		return nil, err
	}
	loaded, err := client.Table(ctx, id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, fmt.Errorf("there is no such table.%s If this configuration creates it, write %s = lakehouse_table.<name>.name, so that it is read afterwards (%w)",
			suggestTable(ctx, client, id), nameArgument, err)
	}
	return loaded, err
}

func suggestTable(ctx context.Context, client *catalog.Client, id catalog.Ident) string {
	if namespace, name, qualified := strings.Cut(id.Name, "."); qualified && namespace == id.Namespace[len(id.Namespace)-1] {
		return fmt.Sprintf(" Did you mean %q, without the namespace?", name)
	}
	tables, _ := client.Tables(ctx, id.Namespace) // without them there is just no suggestion
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name
	}
	return tabledef.Suggest(id.Name, names)
}

// snapshotArguments name a table and select one of its snapshots.
func snapshotArguments() arguments {
	id := optionalText("Selects a snapshot by id. After the read it is the id of the selected snapshot, `previous` applied, or null for a table without any. "+
		"Give at most one of `snapshot_id`, `ref` and `as_of`. With none, the current snapshot is selected.",
		validSnapshotID, stringvalidator.ConflictsWith(path.MatchRoot("ref"), path.MatchRoot("as_of")))
	id.Computed = true
	return merged(tableArguments("table"), arguments{
		"snapshot_id": id,
		"ref":         optionalText("Selects the head of a branch, or a tag.", validRef, stringvalidator.ConflictsWith(path.MatchRoot("as_of"))),
		"as_of":       optionalText("Selects the snapshot that was current at an RFC 3339 time. It follows the table's snapshot log, and so is right after a rollback.", session.ValidTime),
		"previous":    optionalCount("Steps back this many parents from the selected snapshot."),
	})
}

// selectedID reports the id twice, because the CLI plans a read that waits for the apply with `snapshot_id` as it was written.
func selectedID[T any](get func(T) *string) outputs[T] {
	return outputs[T]{
		"snapshot_id": text("", get),
		"selected_snapshot_id": text("The same as `snapshot_id` after the read, but unknown until then. "+
			"Refer to this one where both `snapshot_id` and `previous` are given.", get),
	}
}

func (r *request) selector(ctx context.Context) inspect.Selector {
	return inspect.Selector{
		ID: parsed(ctx, r, "snapshot_id", inspect.ParseSnapshotID), Ref: r.text(ctx, "ref"), AsOf: parsed(ctx, r, "as_of", session.ParseTime),
		Previous: int(argument[types.Int64](ctx, r, "previous").ValueInt64()),
	}
}
