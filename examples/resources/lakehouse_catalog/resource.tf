resource "lakehouse_bucket" "lake" {
  name = "acme-lake"
}

resource "lakehouse_catalog" "lake" {
  bucket = lakehouse_bucket.lake.name
}

output "catalog_uri" {
  value = lakehouse_catalog.lake.uri
}
