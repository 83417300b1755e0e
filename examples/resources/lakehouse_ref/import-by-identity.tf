import {
  to = lakehouse_ref.year_end
  identity = {
    catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
    namespace = "sales"
    table     = "orders"
    name      = "fy2026"
  }
}
