data "lakehouse_manifests" "orders" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  table     = "orders"
}

output "days_by_manifest" {
  value = { for m in data.lakehouse_manifests.orders.manifests : m.path => lookup(m.partition_bounds, "ordered_at_day", null) }
}
