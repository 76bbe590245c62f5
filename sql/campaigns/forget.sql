{# Find and erase the customers in `ids`. #}
{% from "lib/ids.sql" import person %}

{# Whether a text holds one of the ids as a whole word, in any letter case. #}
{% macro mentions_an_id(text, ids) -%}
exists (
    from {{ ids }}
    where case when contains(lower({{ text }}), lower(person))
        then regexp_matches({{ text }}, '(?i)(^|\W)' || regexp_escape(person) || '(\W|$)') end
)
{%- endmacro %}

{# Every stored column that could hold a customer id. #}
{% macro columns() %}
select schema_name, table_name, column_name, data_type
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and (not starts_with(schema_name, '_liftdb') or column_name = 'customer_id')
order by all
{% endmacro %}

{% macro matches(rows, column, ids, erase=false, others=false) %}
{{ "delete" if erase else "select count(*)" }} from {{ rows }} t
where {{ "not" if others }} exists (from {{ ids }} i where i.person = {{ person(lib.text("t." ~ column | ident)) }})
{% endmacro %}

{% macro ids_in(rows, column) %}
select {{ lib.text(column | ident) }} as customer_id from {{ rows }}
{% endmacro %}

{% macro rows_with(ids, texts) %}
select count(*) from {{ ids }} where list_contains({{ texts | literal }}::varchar[], customer_id)
{% endmacro %}

{# A list's figures stay as they are, so it counts the members that it loses. #}
{% macro count_erased_members(ids) %}
update _liftdb.lists l set erased = erased + e.customers, erased_held_out = erased_held_out + e.held_out
from (
    select list, count(*) as customers, count(*) filter (held_out) as held_out from _liftdb.list_members
    where is_first and {{ person("customer_id") }} in (select person from {{ ids }}) group by list
) e
where e.list = l.list
{% endmacro %}

{# Copy a Parquet file of Spark's without the customers. #}
{% macro copy_without(file, target, ids) %}
copy (
    from read_parquet({{ file | literal }}, hive_partitioning = false) t
    where not exists (from {{ ids }} i where i.person = {{ person("t.customer_id") }})
) to {{ target | literal }} (format parquet)
{% endmacro %}

{# Free text that mentions one of the customers goes whole. #}
{% macro erase_texts(ids) %}
{% for table, column in [("runs", "error"), ("lists", "query")] -%}
update _liftdb.{{ table }} set {{ column }} = '(erased)' where {{ mentions_an_id(column, ids) }};
{% endfor %}
{% endmacro %}

{# The user's views whose definition mentions one of the customers. #}
{% macro mentions(ids, ours) %}
select schema_name, view_name from duckdb_views()
where database_name = current_database() and not list_contains({{ ours | literal }}, view_name) and {{ mentions_an_id("sql", ids) }}
{% endmacro %}
