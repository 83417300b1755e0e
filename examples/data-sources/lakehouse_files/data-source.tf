data "lakehouse_files" "one_day" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  table     = "orders"

  partition = { ordered_at_day = "2024-01-31" }
  stats_for = ["id"]
}

output "highest_id_by_file" {
  value = { for f in data.lakehouse_files.one_day.files : f.path => f.stats["id"].upper if f.content == "data" }
}
