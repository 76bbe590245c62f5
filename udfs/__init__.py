"""Arrays in, arrays out: models, calibration and the spline, and their registration as DuckDB functions."""
