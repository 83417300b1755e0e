data "lakehouse_partitions" "orders" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  table     = "orders"
}

output "in_need_of_compaction" {
  value = [for p in data.lakehouse_partitions.orders.partitions : p.partition if p.data_files > 100]
}
