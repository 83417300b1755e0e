resource "lakehouse_namespace" "sales" {
  catalog = lakehouse_catalog.lake.name
  name    = "sales"
}

resource "lakehouse_table" "customers" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "customers"
  columns = [
    { name = "id", type = "long", required = true },
    { name = "name", type = "string" },
    { name = "address", type = "struct", fields = [
      { name = "city", type = "string" },
      { name = "country", type = "string", doc = "ISO 3166-1 alpha-2" },
    ] },
  ]
  identifier_fields   = ["id"]
  deletion_protection = !var.allow_destroy
}

resource "lakehouse_table" "orders" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "orders"
  columns = [
    { name = "id", type = "long", required = true },
    { name = "customer_id", type = "long", required = true },
    { name = "ordered_at", type = "timestamptz", required = true },
    { name = "total", type = "decimal(12, 2)" },
  ]
  partition_by        = ["day(ordered_at)"]
  sort_by             = ["ordered_at"]
  deletion_protection = !var.allow_destroy
}

resource "lakehouse_table" "clicks" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "clicks"
  columns = [
    { name = "clicked_at", type = "timestamptz", required = true },
    { name = "customer_id", type = "long" },
    { name = "parameters", type = "map<string, string>" },
  ]
  partition_by        = ["hour(clicked_at)"]
  deletion_protection = !var.allow_destroy
}
