-- The names taken in the main schema, and whether each is a table.
select table_name, true from duckdb_tables() where database_name = current_database() and schema_name = 'main'
union all
select view_name, false from duckdb_views() where database_name = current_database() and schema_name = 'main'
{% if macros | default(false) -%}
union all
select function_name, false from duckdb_functions() where database_name = current_database() and schema_name = 'main'
{% endif %}
