ephemeral "lakehouse_token" "checks" {
  name    = "nightly checks"
  access  = "read"
  buckets = ["acme-lake"]
  ttl     = "15m"
}

# Whatever uses this provider can only read, and only during this run.
provider "lakehouse" {
  alias     = "read_only"
  api_token = ephemeral.lakehouse_token.checks.value
}
