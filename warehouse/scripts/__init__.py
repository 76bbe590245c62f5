"""A user's SQL scripts: variables, `call`, and running them whole or not at all."""
