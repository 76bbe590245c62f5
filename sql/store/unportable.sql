-- The columns whose type, or a part of it, keeps DuckDB 1.1.3 from opening the file at all.
select if(schema_name = 'main', '', schema_name || '.') || table_name, column_name, data_type
from duckdb_columns()
where database_name = 'warehouse'
    and regexp_matches(
        regexp_replace(data_type, '''[^'']*''|"[^"]*"', '', 'g'),  -- Without the labels of an enum.
        '\b(TIME_NS|TIMESTAMPTZ_NS|VARIANT|TYPE)($|[\[,)])'
    )
order by all
