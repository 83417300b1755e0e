terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

variable "production" {
  description = "The production catalog."
  type        = string
}

variable "staging" {
  description = "The staging catalog."
  type        = string
}

data "lakehouse_table" "production" {
  catalog   = var.production
  namespace = "sales"
  name      = "orders"
}

data "lakehouse_drift" "staging" {
  catalog   = var.staging
  namespace = "sales"
  table     = "orders"

  columns           = data.lakehouse_table.production.columns
  identifier_fields = data.lakehouse_table.production.identifier_fields
  partition_by      = data.lakehouse_table.production.partition_by
  sort_by           = data.lakehouse_table.production.sort_by
}

output "differences" {
  value = data.lakehouse_drift.staging.findings[*].message
}
