"""Make a list: its rows, who of them is eligible, their draw, the choice among them, and its file."""
