# Maintenance has a token of its own, so that revoking a pipeline's does not stop it.
resource "lakehouse_token" "role" {
  for_each = { reader = "read", writer = "write", maintenance = "write" }

  name    = "${var.bucket} ${each.key}"
  access  = each.value
  buckets = [lakehouse_bucket.lake.name]
  keepers = { generation = var.token_generation }

  # In a rotation, the catalog gets the new token before the old one is revoked.
  lifecycle {
    create_before_destroy = true
  }
}
