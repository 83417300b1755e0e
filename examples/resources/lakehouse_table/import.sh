# The id is <catalog>/<namespace>/<name>. With the provider's rest argument, the catalog may be empty.
terraform import lakehouse_table.orders 0123456789abcdef0123456789abcdef_acme-lake/sales/orders
