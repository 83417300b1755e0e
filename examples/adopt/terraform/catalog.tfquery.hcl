variable "catalog" {
  type = string
}

list "lakehouse_namespace" "all" {
  provider = lakehouse
  limit    = 10000
  config {
    catalog = var.catalog
  }
}

list "lakehouse_table" "all" {
  provider = lakehouse
  limit    = 10000
  config {
    catalog = var.catalog
  }
}

list "lakehouse_view" "all" {
  provider = lakehouse
  limit    = 10000
  config {
    catalog = var.catalog
  }
}
