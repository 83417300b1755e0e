data "lakehouse_connection" "lake" {
  catalog   = "0123456789abcdef0123456789abcdef_acme-lake"
  namespace = "sales"
  token_env = "R2_CATALOG_TOKEN"
}

output "duckdb" {
  value = data.lakehouse_connection.lake.duckdb
}
