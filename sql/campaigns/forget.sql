{# Find and erase the customers in `ids`. #}
{% from "lib/ids.sql" import person, resemblance %}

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

{# The ids left in a column that resemble one of the customers', and how many rows each has. #}
{% macro lookalikes(rows, column, ids) %}
select id, times from (select {{ lib.text(column | ident) }} as id, count(*) as times from {{ rows }} group by id)
where {{ resemblance("id") }} in (select resemblance from {{ ids }}) and {{ person("id") }} not in (select person from {{ ids }})
order by id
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
