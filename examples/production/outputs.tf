data "lakehouse_connection" "lake" {
  catalog   = lakehouse_catalog.lake.name
  namespace = lakehouse_namespace.sales.name
}

output "engines" {
  description = "Settings for each engine. They hold no secret."
  value = {
    for engine in ["pyiceberg", "duckdb", "spark", "trino", "curral", "opteryx"] :
    engine => data.lakehouse_connection.lake[engine]
  }
}

output "environment" {
  description = "The variables that those settings read, for a reader and for a writer."
  sensitive   = true
  value = {
    for role in ["reader", "writer"] : role => {
      LAKEHOUSE_TOKEN           = lakehouse_token.role[role].value
      LAKEHOUSE_TOKEN_S3_KEY_ID = lakehouse_token.role[role].s3_access_key_id
      LAKEHOUSE_TOKEN_S3_SECRET = lakehouse_token.role[role].s3_secret_access_key
    }
  }
}
