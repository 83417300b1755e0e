terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

variable "catalog" {
  type = string
}

variable "cutoff" {
  description = "The job reads the table as it was at this RFC 3339 time."
  type        = string
}

data "lakehouse_snapshot" "input" {
  catalog   = var.catalog
  namespace = "sales"
  table     = "orders"
  as_of     = var.cutoff
}

# Snapshot expiry leaves a tagged snapshot alone.
resource "lakehouse_ref" "input" {
  catalog     = var.catalog
  namespace   = "sales"
  table       = "orders"
  name        = "monthly-report"
  type        = "tag"
  snapshot_id = data.lakehouse_snapshot.input.snapshot_id
}

output "snapshot_id" {
  value = lakehouse_ref.input.snapshot_id
}
