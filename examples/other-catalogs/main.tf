# The secret comes from LAKEHOUSE_REST_OAUTH2_CLIENT_SECRET.
provider "lakehouse" {
  alias = "polaris"
  rest = {
    uri       = "https://polaris.example.com/api/catalog"
    warehouse = "analytics"
    oauth2    = { client_id = "terraform", scope = "PRINCIPAL_ROLE:ALL" }
  }
}

provider "lakehouse" {
  alias = "lakekeeper"
  rest = {
    uri       = "https://lakekeeper.example.com/catalog"
    warehouse = "analytics"
    oauth2    = { client_id = "terraform", server_uri = "https://login.example.com/token", scope = "lakekeeper" }
  }
}

provider "lakehouse" {
  alias = "s3_tables"
  rest = {
    uri       = "https://s3tables.eu-west-1.amazonaws.com/iceberg"
    warehouse = "arn:aws:s3tables:eu-west-1:111122223333:bucket/analytics"
    sigv4     = { region = "eu-west-1", service = "s3tables" }
  }
}

provider "lakehouse" {
  alias = "biglake"
  rest = {
    uri       = "https://biglake.googleapis.com/iceberg/v1/restcatalog"
    warehouse = "gs://analytics"
    google    = { project = "my-project" }
  }
}

# This catalog vends no storage credentials, so data sources that read manifests need s3.
variable "s3_secret" {
  type      = string
  sensitive = true
}

provider "lakehouse" {
  alias = "seaweedfs"
  rest  = { uri = "http://localhost:8181" }
  s3 = {
    endpoint          = "http://localhost:8333"
    region            = "us-east-1"
    access_key_id     = "terraform"
    secret_access_key = var.s3_secret
  }
}

resource "lakehouse_namespace" "sales" {
  provider = lakehouse.polaris
  name     = "sales"
}
