# The id is the token's. Its secret cannot be imported.
terraform import lakehouse_token.dashboards ed17574386854bf78a67040be0a770b0
