data "lakehouse_catalog" "lake" {
  bucket = "acme-lake"
}

output "compaction_is_on" {
  value = data.lakehouse_catalog.lake.compaction.enabled
}
