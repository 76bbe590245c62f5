"""Say why a model predicted as it did."""
