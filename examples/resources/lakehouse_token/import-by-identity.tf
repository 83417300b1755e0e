import {
  to = lakehouse_token.dashboards
  identity = {
    id = "ed17574386854bf78a67040be0a770b0"
  }
}
