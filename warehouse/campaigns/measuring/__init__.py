"""Measure a list: vet the purchases, find each member's outcome, and store the effects."""
