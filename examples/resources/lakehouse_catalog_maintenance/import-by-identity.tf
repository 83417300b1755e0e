import {
  to = lakehouse_catalog_maintenance.lake
  identity = {
    catalog = "0123456789abcdef0123456789abcdef_acme-lake"
  }
}
