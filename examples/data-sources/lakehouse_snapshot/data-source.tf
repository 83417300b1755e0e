data "lakehouse_snapshot" "before_last_commit" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  table     = "orders"

  previous = 1
}

output "snapshot_id" {
  value = data.lakehouse_snapshot.before_last_commit.snapshot_id
}
