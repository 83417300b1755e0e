terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

provider "lakehouse" {}
