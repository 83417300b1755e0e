# A check block warns. To fail the plan, put the same condition in a postcondition.
check "orders" {
  data "lakehouse_drift" "orders" {
    catalog   = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
    namespace = "sales"
    table     = "orders"

    match = "compatible"
    columns = [
      { name = "id", type = "long", required = true },
      { name = "total", type = "decimal(12, 2)" },
    ]
    max_snapshot_age = "36h"
  }

  assert {
    condition     = data.lakehouse_drift.orders.ok
    error_message = join("\n", data.lakehouse_drift.orders.findings[*].message)
  }
}
