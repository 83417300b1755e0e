variable "maintenance_token" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "lakehouse_catalog_maintenance" "lake" {
  catalog          = "0123456789abcdef0123456789abcdef_acme-lake"
  token_wo         = var.maintenance_token
  token_wo_version = "1"

  snapshot_expiration = { max_age = "30d" }
}

# Orders keep a year of history.
resource "lakehouse_table_maintenance" "orders" {
  catalog   = lakehouse_catalog_maintenance.lake.catalog
  namespace = "sales"
  table     = "orders"

  snapshot_expiration = { max_age = "365d" }
}
