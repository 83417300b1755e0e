list "lakehouse_table" "sales" {
  provider = lakehouse
  limit    = 10000

  config {
    catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
    namespace = "sales"
  }
}
