{# Questions for a SQLite file, in its dialect. #}

{% macro wait_for_locks(seconds) %}
pragma busy_timeout = {{ 1000 * seconds }}
{% endmacro %}

{% macro kind(name) %}
select case when sql like 'create virtual %' then 'virtual table' else type end
from sqlite_master
where type in ('table', 'view') and name = {{ name.table | literal }} collate nocase
{% endmacro %}

{# Each column, what it turns a value into by SQLite's rules of affinity, and whether SQLite can fill it. #}
{% macro columns(name) %}
select name, case
    when type like '%int%' then 'number'
    when type like '%char%' or type like '%clob%' or type like '%text%' then 'text'
    when type like '%blob%' or type in ('', 'ANY') then 'nothing'
    when type like '%real%' or type like '%floa%' or type like '%doub%' then 'real'
    else 'number' end,
    dflt_value is not null
        or pk > 0 and type like 'integer' and sum(pk > 0) over () = 1  -- It is the row's id.
from pragma_table_info({{ name.table | literal }})
{% endmacro %}

{# A row if the table's column would lose something: a code's zeros, letters or digits as a number, or a fraction's as
   text. A text equals its cast only if SQLite would take it for a number. #}
{% macro changed(staging, old, new) %}
{% set cell, exact_digits = new.name | ident, 15 %}
{% set stored = "cast(" ~ cell ~ " as " ~ ("real" if old.type == "real" else "numeric") ~ ")" %}
select 1 from {{ staging.sql }}
where {% if old.type in ("number", "real") -%}
    case typeof({{ cell }})
        when 'integer' then cast({{ stored }} as integer) <> {{ cell }}
        when 'text' then cast({{ cell }} as numeric) = {{ cell }} and cast({{ stored }} as text) <> {{ cell }} and (
            {{ cell }} glob '0[0-9]*' or {{ cell }} glob '*[eE+]*'
            or length(rtrim(replace({{ cell }}, '.', ''), '0')) > {{ exact_digits }}
        ) end
{%- elif old.type == "text" %}typeof({{ cell }}) = 'real'
{%- else %}0{% endif %}
limit 1
{% endmacro %}
