-- Every stored column that could hold a customer id.
select schema_name, table_name, column_name, data_type
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and (schema_name != '_liftdb' or column_name = 'customer_id')
order by all
