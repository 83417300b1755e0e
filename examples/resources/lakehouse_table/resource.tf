variable "catalog" { type = string }

resource "lakehouse_table" "orders" {
  catalog   = var.catalog
  namespace = "sales"
  name      = "orders"

  columns = [
    { name = "id", type = "long", required = true },
    { name = "ordered_at", type = "timestamptz", required = true },
    { name = "total", type = "decimal(12, 2)", renamed_from = "amount" },
    { name = "tags", type = "list<string>" },
    { name = "address", type = "struct", fields = [
      { name = "city", type = "string", doc = "Postal town" },
    ] },
  ]
  drop_columns = ["address.fax"]

  identifier_fields = ["id"]
  partition_by      = ["day(ordered_at)", "bucket(16, id)"]
  sort_by           = ["ordered_at desc"]
  properties        = { "write.parquet.compression-codec" = "zstd" }
}
