"""Where the rows of a refresh are computed and kept: in the warehouse's own DuckDB, or on Spark."""
