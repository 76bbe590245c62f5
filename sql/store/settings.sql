{# The file's settings. Each value is JSON. #}

{% macro read() %}
select name, value from _liftdb.settings
{% endmacro %}

{% macro save(name, value) %}
delete from _liftdb.settings where name = {{ name | literal }};
insert into _liftdb.settings by name select {{ name | literal }} as name, {{ value | literal }} as value;
{% endmacro %}

{# A hash that changes with any setting that a view may depend on. #}
{% macro digest() %}
select md5(string_agg(name || value, '' order by name)) from _liftdb.settings where name != 'public_objects'
{% endmacro %}
