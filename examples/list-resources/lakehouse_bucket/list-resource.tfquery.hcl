list "lakehouse_bucket" "acme" {
  provider = lakehouse

  config {
    prefix = "acme-"
  }
}
