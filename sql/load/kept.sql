-- The tables that liftdb read from a file for its own later runs.
select table_name from duckdb_tables()
where database_name = current_database() and schema_name = 'main' and comment = {{ comment | literal }}
