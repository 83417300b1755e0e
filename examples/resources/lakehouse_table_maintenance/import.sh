# The id is the table's: <catalog>/<namespace>/<table>.
terraform import lakehouse_table_maintenance.orders 0123456789abcdef0123456789abcdef_acme-lake/sales/orders
