# The id is the bucket's name.
terraform import lakehouse_bucket.lake acme-lake
