"""The report: one HTML page, and the same charts for notebooks. Every number comes from a public view."""
