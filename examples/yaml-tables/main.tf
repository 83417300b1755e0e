# One lakehouse_table for each YAML file in a folder.

terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

variable "catalog" {
  description = "The warehouse name."
  type        = string
}

variable "folder" {
  description = "Where the YAML files are. Their namespaces must exist."
  type        = string
  default     = "tables"
}

locals {
  # A table's address is its file's name, so renaming a file needs a moved block; renaming the table does not.
  tables = {
    for name in fileset(var.folder, "**/*.{yaml,yml}") :
    replace(name, "/\\.ya?ml$/", "") => yamldecode(file("${var.folder}/${name}"))
  }
  keys = keys(jsondecode(file("${path.module}/table.schema.json")).properties)
}

resource "lakehouse_table" "this" {
  for_each = local.tables

  catalog   = var.catalog
  namespace = each.value.namespace
  name      = each.value.name
  columns   = each.value.columns

  identifier_fields    = try(each.value.identifier_fields, null)
  partition_by         = try(each.value.partition_by, null)
  sort_by              = try(each.value.sort_by, null)
  format_version       = try(each.value.format_version, null)
  properties           = try(each.value.properties, null)
  location             = try(each.value.location, null)
  drop_columns         = try(each.value.drop_columns, null)
  keep_columns         = try(each.value.keep_columns, null)
  allow_unsafe_changes = try(each.value.allow_unsafe_changes, null)
  on_undeclared_column = try(each.value.on_undeclared_column, null)
  deletion_protection  = try(each.value.deletion_protection, null)
  purge_on_destroy     = try(each.value.purge_on_destroy, null)

  lifecycle {
    precondition {
      condition     = alltrue([for key in ["namespace", "name", "columns"] : try(each.value[key], null) != null])
      error_message = "The file ${each.key} must give namespace, name and columns."
    }
    precondition {
      condition     = length(setsubtract(keys(each.value), local.keys)) == 0
      error_message = "The file ${each.key} has unknown keys: ${join(", ", setsubtract(keys(each.value), local.keys))}. The keys are ${join(", ", local.keys)}."
    }
    # Terraform would turn YAML's no into "false" and 010 into "10" before the provider could object.
    precondition {
      condition = alltrue([
        for value in concat([try(each.value.namespace, ""), try(each.value.name, "")], try(values(each.value.properties), [])) : value == try(tostring(value), null)
      ])
      error_message = "In the file ${each.key}, namespace, name and the values of properties must be strings. Put numbers, true, false, yes and no in quotes."
    }
  }
}

output "last_migration" {
  value = { for name, table in lakehouse_table.this : name => table.last_migration }
}
