package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/provider/session"
)

// parallelLoads is how many objects a listing loads at a time.
const parallelLoads = 16

// lister is the list resource of one kind of object.
type lister struct {
	session.Resource
	kind string
	// objects lists those of one namespace. For a namespace itself, an Ident has no name.
	objects func(*catalog.Client, context.Context, []string) ([]catalog.Ident, error)
	// fill completes a result's resource as an import would.
	fill func(context.Context, *catalog.Client, catalog.Ident, *list.ListResult) error
}

// NewNamespaceList returns the list resource lakehouse_namespace.
func NewNamespaceList() list.ListResource {
	return &lister{kind: "namespace", objects: func(_ *catalog.Client, _ context.Context, namespace []string) ([]catalog.Ident, error) {
		return []catalog.Ident{{Namespace: namespace}}, nil
	}}
}

// NewTableList returns the list resource lakehouse_table.
func NewTableList() list.ListResource {
	return &lister{kind: "table", objects: (*catalog.Client).Tables, fill: func(ctx context.Context, client *catalog.Client, id catalog.Ident, result *list.ListResult) error {
		live, err := client.LoadTable(ctx, id)
		if err == nil {
			edit(ctx, result, func(m *tableModel) { m.refresh(live, nil) })
		}
		return err
	}}
}

// NewViewList returns the list resource lakehouse_view.
func NewViewList() list.ListResource {
	return &lister{kind: "view", objects: (*catalog.Client).Views, fill: func(ctx context.Context, client *catalog.Client, id catalog.Ident, result *list.ListResult) error {
		live, err := client.LoadView(ctx, id)
		if err == nil {
			edit(ctx, result, func(m *viewModel) { m.refresh(live) })
		}
		return err
	}}
}

func edit[Model any](ctx context.Context, result *list.ListResult, change func(*Model)) {
	var model Model
	result.Diagnostics.Append(result.Resource.Get(ctx, &model)...)
	change(&model)
	result.Diagnostics.Append(result.Resource.Set(ctx, &model)...)
}

func (l *lister) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + l.kind
}

func (l *lister) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Finds a catalog's " + l.kind + "s for `terraform query`. Terraform stops at 100 results unless the `list` block sets a higher `limit`.",
		Attributes: map[string]schema.Attribute{
			"catalog": schema.StringAttribute{Optional: true, MarkdownDescription: session.CatalogDescription},
			"namespace": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.ValidNamespace},
				MarkdownDescription: "Look only in this namespace and those below it. By default the whole catalog is searched.",
			},
		},
	}
}

func (l *lister) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var config struct {
		Catalog   types.String `tfsdk:"catalog"`
		Namespace types.String `tfsdk:"namespace"`
	}
	diags := req.Config.Get(ctx, &config)
	var found []catalog.Ident
	client, err := l.Session.Catalog(ctx, config.Catalog.ValueString())
	if err == nil {
		found, err = l.find(ctx, client, config.Namespace)
	}
	if session.Failed(&diags, "Cannot list "+l.kind+"s", err) {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	found = slices.DeleteFunc(found, func(id catalog.Ident) bool {
		err := catalog.CheckNamespace(id.Namespace)
		if id.Name != "" {
			err = errors.Join(err, catalog.CheckName(id.Name))
		}
		if err != nil {
			diags.AddWarning(fmt.Sprintf("Left out the %s %s", l.kind, id), "It cannot be managed until it is renamed: "+err.Error()+".")
		}
		return err != nil
	})
	if total := len(found); req.Limit > 0 && int64(total) > req.Limit {
		found = found[:req.Limit]
		diags.AddWarning(fmt.Sprintf("Listed only %d of %d %ss", req.Limit, total, l.kind), fmt.Sprintf("To get all of them, add this to the list block:\n\n  limit = %d", total))
	}

	results := make([]list.ListResult, len(found))
	var loads errgroup.Group
	loads.SetLimit(parallelLoads)
	for i, id := range found {
		loads.Go(func() error {
			results[i] = l.result(ctx, req, client, config.Catalog, id)
			return nil
		})
	}
	_ = loads.Wait() // each result carries its own error
	if len(results) == 0 && len(diags) > 0 {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	if len(results) > 0 {
		results[0].Diagnostics.Append(diags...)
	}
	stream.Results = slices.Values(results)
}

func (l *lister) find(ctx context.Context, client *catalog.Client, within types.String) ([]catalog.Ident, error) {
	root, _ := session.ParseNamespace(within.ValueString())
	namespaces, err := client.Descendants(ctx, root)
	if err != nil {
		return nil, err
	}
	if root != nil {
		namespaces = slices.Insert(namespaces, 0, root)
	}
	found, err := catalog.ListEach(ctx, namespaces, func(ctx context.Context, namespace []string) ([]catalog.Ident, error) {
		return l.objects(client, ctx, namespace)
	})
	// A namespace that could not be looked into is passed on, to be named in a warning.
	for _, namespace := range namespaces {
		if catalog.CheckNamespace(namespace) != nil {
			found = append(found, catalog.Ident{Namespace: namespace})
		}
	}
	return found, err
}

func (l *lister) result(ctx context.Context, req list.ListRequest, client *catalog.Client, catalogName types.String, id catalog.Ident) list.ListResult {
	result := req.NewListResult(ctx)
	at := address{Catalog: catalogName}
	at.moveTo(id)
	result.DisplayName = at.String()
	identity, values := objectIdentity, []types.String{at.Catalog, at.Namespace, at.Name}
	if id.Name == "" {
		identity = namespaceIdentity
	}
	identity.Set(ctx, result.Identity, &result.Diagnostics, values...)
	if !req.IncludeResource {
		return result
	}
	for i, part := range identity {
		result.Diagnostics.Append(result.Resource.SetAttribute(ctx, path.Root(part.Attribute), values[i])...)
	}
	if l.fill != nil {
		session.Failed(&result.Diagnostics, "Cannot read "+l.kind+" "+result.DisplayName, l.fill(ctx, client, id, &result))
	}
	return result
}
