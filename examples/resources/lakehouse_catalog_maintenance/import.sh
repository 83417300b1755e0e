# The id is the catalog's name.
terraform import lakehouse_catalog_maintenance.lake 0123456789abcdef0123456789abcdef_acme-lake
