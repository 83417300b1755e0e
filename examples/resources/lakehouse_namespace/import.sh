# The id is <catalog>/<namespace>. With the provider's rest argument, the catalog may be empty.
terraform import lakehouse_namespace.sales 0123456789abcdef0123456789abcdef_acme-lake/sales
