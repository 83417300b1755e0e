terraform {
  required_providers {
    lakehouse = { source = "terraform.local/local/lakehouse" }
  }
}

# Takes CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN from the environment.
provider "lakehouse" {}

variable "bucket" {
  description = "The name of the bucket to create."
  type        = string
  default     = "acme-lake"
}

variable "token_generation" {
  description = "Raise it to rotate every token."
  type        = number
  default     = 1
}

variable "allow_destroy" {
  description = "Apply it as true, and then destroy deletes the tables and every file."
  type        = bool
  default     = false
}

resource "lakehouse_bucket" "lake" {
  name          = var.bucket
  force_destroy = var.allow_destroy
}

resource "lakehouse_catalog" "lake" {
  bucket = lakehouse_bucket.lake.name
}
