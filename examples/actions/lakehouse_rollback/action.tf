variable "catalog" { type = string }

# terraform apply -invoke=action.lakehouse_rollback.orders
action "lakehouse_rollback" "orders" {
  config {
    catalog   = var.catalog
    namespace = "sales"
    table     = "orders"
    as_of     = "2027-01-01T06:00:00Z"
  }
}
