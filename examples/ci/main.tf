terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
  # Add your backend here: a CI job keeps no state of its own.
}

provider "lakehouse" {}

variable "rehearsal" {
  description = "Set only on the sandbox, so that terraform test can clean up."
  type        = bool
  default     = false
}

resource "lakehouse_bucket" "lake" {
  name          = "acme-lake"
  force_destroy = var.rehearsal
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
    { name = "amount", type = "decimal(10, 2)" },
  ]
  partition_by = ["day(ordered_at)"]

  deletion_protection = !var.rehearsal
}
