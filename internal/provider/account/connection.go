package account

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/engines"
	"terraform-provider-lakehouse/internal/provider/session"
)

const (
	defaultConnectionName = "lake"
	defaultTokenEnv       = "LAKEHOUSE_TOKEN"
)

type connectionModel struct {
	Catalog        types.String `tfsdk:"catalog"`
	Name           types.String `tfsdk:"name"`
	Namespace      types.String `tfsdk:"namespace"`
	TokenEnv       types.String `tfsdk:"token_env"`
	SparkPackages  []string     `tfsdk:"spark_packages"`
	CurralCacheTTL types.String `tfsdk:"curral_cache_ttl"`

	URI               types.String `tfsdk:"uri"`
	Warehouse         types.String `tfsdk:"warehouse"`
	Environment       types.Map    `tfsdk:"environment"`
	Unsupported       types.Map    `tfsdk:"unsupported"`
	PyIceberg         types.String `tfsdk:"pyiceberg"`
	DuckDB            types.String `tfsdk:"duckdb"`
	Spark             types.String `tfsdk:"spark"`
	Trino             types.String `tfsdk:"trino"`
	Curral            types.String `tfsdk:"curral"`
	CurralAllowedPath types.String `tfsdk:"curral_allowed_path"`
	Opteryx           types.String `tfsdk:"opteryx"`
}

type connectionDataSource struct{ session.DataSource }

// NewConnection is lakehouse_connection.
func NewConnection() datasource.DataSource { return &connectionDataSource{} }

func (d *connectionDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "lakehouse_connection"
}

func parseIdentifier(text string) (string, error) {
	if !engines.Identifier.MatchString(text) {
		return "", errors.New("it must be a letter and then letters, digits and underscores, which is all that every engine takes")
	}
	return text, nil
}

func (d *connectionDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	optional := func(check validator.String, description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Validators: []validator.String{check}, MarkdownDescription: description}
	}
	texts := func(description string) schema.MapAttribute {
		return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Settings with which PyIceberg, DuckDB, Spark, Trino, curral and Opteryx reach a catalog, on R2 or the provider's `rest` catalog. " +
			"They hold no secret, and name environment variables instead. Reading it makes no request.",
		Attributes: map[string]schema.Attribute{
			"catalog":   schema.StringAttribute{Optional: true, MarkdownDescription: session.CatalogDescription},
			"name":      optional(session.Parses("name", parseIdentifier), "What the engine calls the catalog. Defaults to `"+defaultConnectionName+"`."),
			"namespace": optional(session.ValidNamespace, "The namespace of unqualified table names in DuckDB, Spark and curral. curral needs one, and assumes `default`."),
			"token_env": optional(session.Parses("variable name", parseIdentifier), "The name of the environment variable that holds the token or OAuth2 client secret, "+
				"and that the names of the other variables start with. Defaults to `"+defaultTokenEnv+"`."),
			"spark_packages": schema.ListAttribute{
				Optional: true, ElementType: types.StringType, Validators: []validator.List{listvalidator.NoNullValues()},
				MarkdownDescription: "The Maven coordinates that Spark loads. Defaults to `" + engines.SparkRuntime + "` " + engines.IcebergVersion + " and the storage bundle of that version.",
			},
			"curral_cache_ttl": optional(session.ValidDuration, "How long curral may cache a table's metadata, such as `30s`. By default it caches none."),

			"uri":                 computedText(catalogURIDescription),
			"warehouse":           computedText("The warehouse name."),
			"environment":         texts("Each environment variable that the settings name, and what it must hold."),
			"unsupported":         texts("For each engine that cannot be told how to reach this catalog, the reason. Its attribute is null."),
			"pyiceberg":           computedText("Python that leaves a PyIceberg catalog in `catalog`."),
			"duckdb":              computedText("SQL for the DuckDB command line that creates the secret and attaches the catalog."),
			"spark":               computedText("PySpark that leaves a session in `spark`."),
			"trino":               computedText("A Trino catalog properties file."),
			"curral":              computedText("curral's `catalog.yaml`."),
			"curral_allowed_path": computedText("The `s3://<bucket>/` to give curral's `--allowed-path`. Null for a `rest` catalog, whose storage the provider does not know."),
			"opteryx":             computedText("Python that registers the catalog as an Opteryx workspace."),
		},
	}
}

func (d *connectionDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m connectionModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	uri, warehouse, err := d.Session.Address(m.Catalog.ValueString())
	if session.Failed(&resp.Diagnostics, "Cannot describe the connection", err) || resp.Diagnostics.HasError() {
		return
	}
	c := restAccess(d.Session)
	if d.Session.Rest == nil {
		account, bucket, _ := cloudflare.SplitWarehouse(warehouse)
		c = engines.Connection{Bearer: true, S3: engines.S3{Endpoint: d.Session.S3URL(account), Region: "auto", PathStyle: true, Keys: true, Vended: true}}
		m.CurralAllowedPath = types.StringValue("s3://" + bucket + "/")
	}
	c.URI, c.Warehouse = uri, warehouse
	c.Name, c.TokenEnv = cmp.Or(m.Name.ValueString(), defaultConnectionName), cmp.Or(m.TokenEnv.ValueString(), defaultTokenEnv)
	c.Namespace, _ = session.ParseNamespace(m.Namespace.ValueString())
	cacheTTL, _ := session.ParseDuration(m.CurralCacheTTL.ValueString())

	unsupported := map[string]string{}
	try := func(engine string, write func() (string, error)) types.String {
		text, err := write()
		if err != nil {
			unsupported[engine] = err.Error()
		}
		return session.OptionalString(text)
	}
	m.PyIceberg, m.Opteryx, m.Spark = types.StringValue(c.PyIceberg()), types.StringValue(c.Opteryx()), types.StringValue(c.Spark(m.SparkPackages))
	m.DuckDB, m.Trino, m.Curral = try("duckdb", c.DuckDB), try("trino", c.Trino), try("curral", func() (string, error) { return c.Curral(cacheTTL) })
	m.URI, m.Warehouse = types.StringValue(uri), session.OptionalString(warehouse)
	m.Environment, m.Unsupported = session.StringMap(c.Environment()), session.StringMap(unsupported)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

// restAccess says how the provider itself gets into its rest catalog, without the secrets.
func restAccess(s *session.Session) engines.Connection {
	config := s.Settings.Catalog
	c := engines.Connection{
		Prefix: config.Prefix, Bearer: config.Token != "", Headers: slices.Sorted(maps.Keys(config.Headers)),
		SigV4: (*engines.SigV4)(config.SigV4), Google: (*engines.Google)(config.Google),
		S3: engines.S3{
			Endpoint: config.S3.Endpoint, Region: config.S3.Region, PathStyle: *cmp.Or(config.S3.PathStyle, new(config.S3.Endpoint != "")),
			Keys: config.S3.AccessKeyID != "", SessionToken: config.S3.SessionToken != "",
		},
	}
	if o := config.OAuth2; o != nil {
		c.OAuth2 = &engines.OAuth2{ClientID: o.ClientID, ServerURI: o.ServerURI, Scope: o.Scope}
	}
	return c
}
