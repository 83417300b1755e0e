terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

# Reads CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN, or the sandbox's settings.
provider "lakehouse" {}

variable "bucket" {
  type    = string
  default = "quickstart-lake"
}

variable "disposable" {
  description = "Lets destroy delete the table and its data. It counts once it has been applied."
  type        = bool
  default     = false
}

resource "lakehouse_bucket" "lake" {
  name          = var.bucket
  force_destroy = var.disposable
}

resource "lakehouse_catalog" "lake" {
  bucket = lakehouse_bucket.lake.name
}

resource "lakehouse_namespace" "sales" {
  catalog = lakehouse_catalog.lake.name
  name    = "sales"
}

resource "lakehouse_table" "orders" {
  catalog   = lakehouse_namespace.sales.catalog
  namespace = lakehouse_namespace.sales.name
  name      = "orders"

  columns = [
    { name = "id", type = "long", required = true },
    { name = "ordered_at", type = "timestamptz", required = true },
    { name = "total", type = "decimal(12, 2)" },
    { name = "tags", type = "list<string>" },
    { name = "address", type = "struct", fields = [
      { name = "city", type = "string", doc = "Postal town" },
      { name = "country", type = "string" },
    ] },
    # { name = "coupon", type = "string" },
  ]
  partition_by = ["day(ordered_at)"]

  deletion_protection = !var.disposable
}

data "lakehouse_snapshots" "orders" {
  catalog   = lakehouse_table.orders.catalog
  namespace = lakehouse_table.orders.namespace
  table     = lakehouse_table.orders.name
}

output "snapshots" {
  value = [for s in data.lakehouse_snapshots.orders.snapshots : {
    id            = s.snapshot_id
    committed_at  = s.committed_at
    operation     = s.operation
    added_records = s.added_records
    total_records = s.total_records
  }]
}
