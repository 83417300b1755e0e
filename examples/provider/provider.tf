terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

# Reads CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN.
provider "lakehouse" {}

resource "lakehouse_bucket" "lake" {
  name = "acme-lake"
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
    { name = "ordered_at", type = "timestamptz" },
  ]
  partition_by = ["day(ordered_at)"]
}
