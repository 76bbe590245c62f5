{# Whether a set's name would need quotes in a query. #}
{% macro is_keyword(name) %}
select count(*) > 0 from duckdb_keywords()
where keyword_name = lower({{ name | literal }}) and keyword_category in ('reserved', 'type_function')
{% endmacro %}

{# Remove a set whose periods are all withdrawn. The default set keeps its tables, and its labelled tables' rows in them. #}
{% macro drop(score_set, objects, settings) %}
delete from _liftdb.settings where list_contains({{ settings | literal }}, name);
{% if score_set.is_default -%}
delete from _liftdb.score_versions;
delete from _liftdb.evidence;
create or replace table _liftdb.customers (customer integer);
{%- else -%}
drop schema {{ score_set.tables }} cascade;
{% for folder, name in objects %}drop {{ "view" if folder == "views" else "macro table" }} if exists warehouse.{{ score_set.name }}.{{ name }};
{% endfor %}
{%- endif %}
{% endmacro %}

{% macro show() %}
select * from ScoreSets order by ScoreSet
{% endmacro %}
