import {
  to = lakehouse_table_maintenance.orders
  identity = {
    catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
    namespace = "sales"
    table     = "orders"
  }
}
