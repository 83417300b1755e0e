resource "lakehouse_token" "dashboards" {
  name        = "dashboards"
  access      = "read"
  buckets     = ["acme-lake"]
  allowed_ips = ["192.0.2.0/24"]

  # Change the value to rotate the secret. The old one works until the new one exists.
  keepers = { generation = 1 }

  lifecycle {
    create_before_destroy = true
  }
}

output "dashboards_token" {
  value     = lakehouse_token.dashboards.value
  sensitive = true
}
