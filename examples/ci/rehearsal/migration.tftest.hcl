variables {
  rehearsal = true
}

# Builds the lakehouse as the base branch has it, which the workflow checks out into base/.
run "base" {
  state_key = "lake"

  module {
    source = "./base"
  }
}

# Migrates it to the proposed configuration.
run "proposed" {
  state_key = "lake"

  assert {
    condition     = lakehouse_table.orders.field_ids["id"] == 1
    error_message = "The id column must stay the same column."
  }
}
