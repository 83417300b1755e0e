variable "catalog" { type = string }

resource "lakehouse_view" "daily_revenue" {
  catalog   = var.catalog
  namespace = "sales"
  name      = "daily_revenue"

  columns = [
    { name = "day", type = "date" },
    { name = "revenue", type = "decimal(38, 2)", doc = "Before tax" },
  ]
  sql = {
    spark = "SELECT to_date(ordered_at) AS day, sum(total) AS revenue FROM orders GROUP BY 1"
    trino = "SELECT date(ordered_at) AS day, sum(total) AS revenue FROM orders GROUP BY 1"
  }
}
