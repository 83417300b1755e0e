resource "lakehouse_catalog" "lake" {
  bucket = "acme-lake"
}

resource "lakehouse_token" "maintenance" {
  name    = "acme-lake maintenance"
  access  = "write"
  buckets = [lakehouse_catalog.lake.bucket]
}

resource "lakehouse_catalog_maintenance" "lake" {
  catalog = lakehouse_catalog.lake.name
  token   = lakehouse_token.maintenance.value

  compaction          = { target_size_mb = 256 }
  snapshot_expiration = { max_age = "30d", min_snapshots = 10 }
}
