"""The standing control group, which measures what all the mailings added together."""
