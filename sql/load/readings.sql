{# How each table was read. #}

{% macro recall(table) %}
select reading from _liftdb.readings where table_name = {{ table | literal }}
{% endmacro %}

{% macro remember(table, reading) %}
delete from _liftdb.readings where table_name = {{ table | literal }};
insert into _liftdb.readings values ({{ table | literal }}, {{ reading | literal }});
{% endmacro %}
