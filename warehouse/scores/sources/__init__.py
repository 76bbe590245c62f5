"""The ways in: transactions, the user's own features, or their own raw scores. `kinds.py` lists them."""
