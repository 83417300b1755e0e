data "lakehouse_table" "orders" {
  catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
  namespace = "sales"
  name      = "orders"
}

# An empty table of the same shape.
resource "lakehouse_table" "scratch" {
  catalog      = data.lakehouse_table.orders.catalog
  namespace    = "sales"
  name         = "orders_scratch"
  columns      = data.lakehouse_table.orders.columns
  partition_by = data.lakehouse_table.orders.partition_by
  sort_by      = data.lakehouse_table.orders.sort_by
}
