terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

variable "catalog" {
  type = string
}

variable "last_read_snapshot_id" {
  description = "The snapshot that downstream jobs have read up to, if any."
  type        = string
  default     = null
}

data "lakehouse_drift" "orders" {
  catalog   = var.catalog
  namespace = "sales"
  table     = "orders"

  match = "compatible"
  columns = [
    { name = "id", type = "long", required = true },
    { name = "total", type = "decimal(12, 2)" },
  ]
  max_snapshot_age  = "26h"
  min_records       = 1
  max_small_files   = 1000
  since_snapshot_id = var.last_read_snapshot_id
  verify_files      = true

  lifecycle {
    postcondition {
      condition     = self.ok
      error_message = join("\n", [for f in self.findings : "${f.code}: ${f.message}"])
    }
  }
}
