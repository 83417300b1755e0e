import {
  to = lakehouse_view.daily_revenue
  identity = {
    catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
    namespace = "sales"
    name      = "daily_revenue"
  }
}
