resource "lakehouse_catalog_maintenance" "lake" {
  catalog = lakehouse_catalog.lake.name
  token   = lakehouse_token.role["maintenance"].value

  compaction          = { target_size_mb = 256 }
  snapshot_expiration = { max_age = "90d", min_snapshots = 10 }
}

# Clicks stream in, so their history is cut sooner than the catalog's.
resource "lakehouse_table_maintenance" "clicks" {
  catalog   = lakehouse_catalog_maintenance.lake.catalog
  namespace = lakehouse_table.clicks.namespace
  table     = lakehouse_table.clicks.name

  compaction          = { target_size_mb = 64 }
  snapshot_expiration = { max_age = "3d", min_snapshots = 10 }
}
