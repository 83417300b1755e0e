resource "lakehouse_bucket" "lake" {
  name          = "lake"
  location_hint = "weur"
}

resource "lakehouse_catalog" "lake" {
  bucket = lakehouse_bucket.lake.name
}

resource "lakehouse_token" "writer" {
  name    = "writer"
  access  = "write"
  buckets = [lakehouse_bucket.lake.name]
  keepers = { generation = 1 }
}

resource "lakehouse_catalog_maintenance" "lake" {
  catalog             = lakehouse_catalog.lake.name
  token_wo            = lakehouse_token.writer.value
  token_wo_version    = lakehouse_token.writer.id
  compaction          = { target_size_mb = 256 }
  snapshot_expiration = { max_age = "90d", min_snapshots = 10 }
}

resource "lakehouse_namespace" "sales" {
  catalog    = lakehouse_catalog.lake.name
  name       = "sales"
  properties = { owner = "finance" }
}

resource "lakehouse_table" "orders" {
  catalog        = lakehouse_namespace.sales.catalog
  namespace      = lakehouse_namespace.sales.name
  name           = "orders"
  format_version = 3
  columns = [
    { name = "id", type = "BIGINT", required = true },
    { name = "amount", type = "decimal(12, 2)", doc = "Net", initial_default = "1.50" },
    { name = "items", type = "list<struct<sku: string, counts: map<date, int>>>" },
  ]
  keep_columns      = ["theirs"]
  identifier_fields = ["id"]
  partition_by      = ["bucket(16, id)"]
  sort_by           = ["id desc"]
  properties        = { owner = "finance" }
}

resource "lakehouse_table_maintenance" "orders" {
  catalog    = lakehouse_catalog_maintenance.lake.catalog
  namespace  = lakehouse_table.orders.namespace
  table      = lakehouse_table.orders.name
  compaction = { target_size_mb = 64 }
}

resource "lakehouse_view" "recent" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "recent"
  columns   = [{ name = "id", type = "long" }]
  sql       = { trino = "SELECT id FROM orders" }
}

resource "lakehouse_ref" "v1" {
  catalog     = lakehouse_table.orders.catalog
  namespace   = lakehouse_table.orders.namespace
  table       = lakehouse_table.orders.name
  name        = "v1"
  type        = "tag"
  snapshot_id = "9007199254740993"
}
