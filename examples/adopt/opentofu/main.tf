# Prints an import block for every namespace and table of a catalog.

terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

variable "catalog" {
  type = string
}

data "lakehouse_namespaces" "all" {
  catalog = var.catalog
}

data "lakehouse_tables" "all" {
  catalog = var.catalog
}

locals {
  found = concat(
    [for n in data.lakehouse_namespaces.all.namespaces : { type = "lakehouse_namespace", name = n.name, id = n.import_id }],
    [for t in data.lakehouse_tables.all.tables : { type = "lakehouse_table", name = t.full_name, id = t.import_id }],
  )
}

# The number keeps two names apart that differ only in what a label cannot hold.
output "imports" {
  value = join("\n", [for i, object in local.found : <<-EOT
    import {
      to = ${object.type}.n${i}_${replace(object.name, "/[^A-Za-z0-9_]+/", "_")}
      id = ${replace(jsonencode(object.id), "$", "\\u0024")}
    }
  EOT
  ])
}
