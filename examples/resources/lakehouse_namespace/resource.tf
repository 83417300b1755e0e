variable "catalog" { type = string }

resource "lakehouse_namespace" "sales" {
  catalog    = var.catalog
  name       = "sales"
  properties = { owner = "finance" }

  # Lets a rename take the tables along.
  lifecycle {
    create_before_destroy = true
  }
}

resource "lakehouse_namespace" "eu" {
  catalog = lakehouse_namespace.sales.catalog
  name    = "${lakehouse_namespace.sales.name}.eu"
}
