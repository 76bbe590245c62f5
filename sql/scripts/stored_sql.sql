-- The definitions of all views, which may call a UDF on a query's behalf.
select coalesce(string_agg(sql, ' '), '') from duckdb_views() where not internal
