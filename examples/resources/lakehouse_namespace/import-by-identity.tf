import {
  to = lakehouse_namespace.sales
  identity = {
    catalog = "0123456789abcdef0123456789abcdef_acme-lake"
    name    = "sales"
  }
}
