import {
  to = lakehouse_bucket.lake
  identity = {
    name = "acme-lake"
  }
}
