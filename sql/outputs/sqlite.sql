{# Questions for a SQLite file, in its dialect. #}

{% macro kind(name) %}
select case when sql like 'create virtual %' then 'virtual table' else type end
from sqlite_master
where type in ('table', 'view') and name = {{ name.table | literal }} collate nocase
{% endmacro %}

{# Each column, and what it turns a value into, by SQLite's rules of affinity. #}
{% macro columns(name) %}
select name, case
    when type like '%int%' then 'number'
    when type like '%char%' or type like '%clob%' or type like '%text%' then 'text'
    when type like '%blob%' or type in ('', 'ANY') then 'nothing'
    else 'number' end
from pragma_table_info({{ name.table | literal }})
{% endmacro %}

{# A row if the table's column would lose something: a code's zeros or digits as a number, or a fraction's as text. #}
{% macro changed(staging, old, new) %}
{% set cell, exact_digits = new.name | ident, 15 %}
select 1 from {{ staging.sql }}
where {% if old.type == "number" -%}
    typeof({{ cell }}) = 'text' and {{ cell }} not glob '*[^0-9.]*' and cast(cast({{ cell }} as numeric) as text) <> {{ cell }}
    and ({{ cell }} glob '0[0-9]*' or length(rtrim(replace({{ cell }}, '.', ''), '0')) > {{ exact_digits }})
{%- elif old.type == "text" %}typeof({{ cell }}) = 'real'
{%- else %}0{% endif %}
limit 1
{% endmacro %}

{# The views that may read the table. #}
{% macro views(name) %}
select name from sqlite_master where type = 'view' and instr(lower(sql), lower({{ name.table | literal }}))
{% endmacro %}
