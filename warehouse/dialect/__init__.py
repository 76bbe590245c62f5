"""The SQL that users write: `top N`, single statements and expressions."""
