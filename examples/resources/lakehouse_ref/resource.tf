variable "catalog" { type = string }

data "lakehouse_snapshot" "year_end" {
  catalog   = var.catalog
  namespace = "sales"
  table     = "orders"
  as_of     = "2026-12-31T23:59:59Z"
}

resource "lakehouse_ref" "year_end" {
  catalog     = var.catalog
  namespace   = "sales"
  table       = "orders"
  name        = "fy2026"
  type        = "tag"
  snapshot_id = data.lakehouse_snapshot.year_end.snapshot_id
}

# Starts at the current snapshot. Writers advance it.
resource "lakehouse_ref" "audit" {
  catalog          = var.catalog
  namespace        = "sales"
  table            = "orders"
  name             = "audit"
  type             = "branch"
  max_snapshot_age = "7d"
  min_snapshots    = 10
}
