"""Train gradient-boosted trees, and evaluate them quickly."""
