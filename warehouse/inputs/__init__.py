"""The tables, files and frames that users name, and their columns."""
