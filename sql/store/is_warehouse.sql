select count(*) > 0
from duckdb_tables()
where database_name = current_database() and schema_name = '_liftdb' and table_name = 'settings'
