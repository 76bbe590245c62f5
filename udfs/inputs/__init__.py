"""Turn the rows that DuckDB hands over into what a model reads."""
