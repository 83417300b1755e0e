package lookup

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// listed is a namespace or a table.
type listed struct{ namespace, name, importID string }

func names(entries []listed) []string {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = entry.name
	}
	return texts
}

// NewNamespaces is lakehouse_namespaces.
func NewNamespaces() datasource.DataSource {
	return &source[[]listed]{
		name:        "namespaces",
		description: "The namespaces of a catalog, at every depth.",
		arguments: arguments{
			"catalog":   catalogArgument,
			"parent":    optionalText("Lists only what is below this namespace.", session.ValidNamespace),
			"recursive": schema.BoolAttribute{Optional: true, MarkdownDescription: "Set to false to list one level only. Defaults to true."},
		},
		outputs: outputs[[]listed]{
			"names": textList("The namespaces' names, in the order of `namespaces`.", names),
			"namespaces": objectList("The namespaces, sorted, each before those inside it.", outputs[listed]{
				"name":      text("The whole dotted name.", func(l listed) string { return l.name }),
				"import_id": text("The id that imports it as a `lakehouse_namespace`.", func(l listed) string { return l.importID }),
			}, slices.Clip[[]listed]),
		},
		read: readNamespaces,
	}
}

func readNamespaces(ctx context.Context, r *request) ([]listed, error) {
	r.subject = "the namespaces"
	client, err := r.client(ctx)
	if err != nil {
		return nil, err
	}
	list := client.Descendants
	if argument[types.Bool](ctx, r, "recursive").Equal(types.BoolValue(false)) {
		list = client.Namespaces
	}
	var parent []string
	if given := parsed(ctx, r, "parent", session.ParseNamespace); given != nil {
		parent = *given
	}
	namespaces, err := list(ctx, parent)
	var entries []listed
	catalogName := r.text(ctx, "catalog")
	for _, namespace := range r.addressable(namespaces) {
		entries = append(entries, listed{name: tabledef.Path(namespace).String(), importID: session.NamespaceImportID(catalogName, namespace)})
	}
	return entries, err
}

// leftOut warns of an object that no resource or data source could be given, and that would fail a whole for_each.
func (r *request) leftOut(object string, problem error) bool {
	if problem != nil {
		r.diags.AddWarning("Left out the "+object, "It cannot be read or managed until it is renamed: "+problem.Error()+".")
	}
	return problem != nil
}

func (r *request) addressable(namespaces [][]string) [][]string {
	return slices.DeleteFunc(namespaces, func(namespace []string) bool {
		return r.leftOut("namespace "+tabledef.Path(namespace).String(), catalog.CheckNamespace(namespace))
	})
}

// NewTables is lakehouse_tables.
func NewTables() datasource.DataSource {
	return &source[[]listed]{
		name:        "tables",
		description: "The tables of a namespace, or of a whole catalog. It loads none of them.",
		arguments: arguments{
			"catalog":   catalogArgument,
			"namespace": optionalText("Lists only the tables directly in this namespace. Left out, all namespaces are listed, at every depth.", session.ValidNamespace),
		},
		outputs: outputs[[]listed]{
			"names": textList("The tables' names without their namespaces, in the order of `tables`.", names),
			"tables": objectList("The tables, sorted by namespace and name.", outputs[listed]{
				"namespace": text("The table's dotted namespace.", func(l listed) string { return l.namespace }),
				"name":      text("The table's name.", func(l listed) string { return l.name }),
				"full_name": text("The namespace and the name, which makes a key for `for_each`.", func(l listed) string { return l.namespace + "." + tabledef.Path{l.name}.String() }),
				"import_id": text("The id that imports it as a `lakehouse_table`.", func(l listed) string { return l.importID }),
			}, slices.Clip[[]listed]),
		},
		read: readTables,
	}
}

func readTables(ctx context.Context, r *request) ([]listed, error) {
	r.subject = "the tables"
	client, err := r.client(ctx)
	if err != nil {
		return nil, err
	}
	var namespaces [][]string
	if given := parsed(ctx, r, "namespace", session.ParseNamespace); given != nil {
		namespaces = [][]string{*given}
	} else if namespaces, err = client.Descendants(ctx, nil); err != nil {
		return nil, err
	}
	tables, err := catalog.ListEach(ctx, r.addressable(namespaces), client.Tables)
	var entries []listed
	catalogName := r.text(ctx, "catalog")
	for _, id := range tables {
		if !r.leftOut("table "+id.String(), catalog.CheckName(id.Name)) {
			entries = append(entries, listed{tabledef.Path(id.Namespace).String(), id.Name, session.ImportID(catalogName, id)})
		}
	}
	return entries, err
}
