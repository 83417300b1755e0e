# The id is <catalog>/<namespace>/<table>/<name>. With the provider's rest argument, the catalog may be empty.
terraform import lakehouse_ref.year_end 0123456789abcdef0123456789abcdef_acme-lake/sales/orders/fy2026
