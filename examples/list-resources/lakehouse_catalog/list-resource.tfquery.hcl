list "lakehouse_catalog" "acme" {
  provider = lakehouse

  config {
    prefix = "acme-"
  }
}
