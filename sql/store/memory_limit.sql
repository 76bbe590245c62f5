-- The default limit in bytes: a gigabyte a thread, at least two, and no more than DuckDB's own default.
select least(parse_formatted_bytes(current_setting('memory_limit')), greatest(current_setting('threads'), 2) * 1000000000::bigint)
