import {
  to = lakehouse_table.orders
  identity = {
    catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
    namespace = "sales"
    name      = "orders"
  }
}
