# The id is the bucket's name.
terraform import lakehouse_catalog.lake acme-lake
