data "lakehouse_tables" "all" {
  catalog = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
}

# The same keys and ids serve the for_each of an import block.
output "import_ids" {
  value = { for t in data.lakehouse_tables.all.tables : t.full_name => t.import_id }
}
