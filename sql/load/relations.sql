-- The tables and views that a SOURCE may name: each one's schema and name, whether it is a table, and its comment.
with stored as (
    select database_name, schema_name, table_name as name, true as is_table, comment from duckdb_tables()
    union all
    select database_name, schema_name, view_name, false, comment from duckdb_views() where not internal
)
select schema_name, name, is_table, comment
from stored
where database_name = current_database() and not starts_with(schema_name, '_liftdb')
order by schema_name <> 'main', schema_name, name
