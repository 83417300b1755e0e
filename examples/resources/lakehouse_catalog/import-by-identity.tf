import {
  to = lakehouse_catalog.lake
  identity = {
    bucket = "acme-lake"
  }
}
