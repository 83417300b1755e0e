data "lakehouse_snapshots" "appends" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  table     = "orders"

  ref       = "main"
  operation = "append"
  limit     = 10
}

output "rows_added" {
  value = { for s in data.lakehouse_snapshots.appends.snapshots : s.snapshot_id => s.added_records }
}
