"""The models behind lift scores."""
