{# Questions for a PostgreSQL server, in its dialect. #}

{# An E string means the same under any setting of the server. #}
{% macro text(value) %}E{{ value | replace("\\", "\\\\") | literal }}{% endmacro %}

{% macro oid(name) %}to_regclass({{ text(name.sql) }}){% endmacro %}

{# The first schema of search_path that has the name, or else the one in which tables are made. #}
{% macro schema(name) %}
select coalesce(
    (select nspname from pg_class join pg_namespace on pg_namespace.oid = relnamespace where pg_class.oid = {{ oid(name) }}),
    current_schema()
)::text
{% endmacro %}

{% macro kind(name) %}
select case
    when relkind = 'v' then 'view'
    when relkind = 'm' then 'materialized view'
    when relkind = 'f' then 'foreign table'
    when relkind = 'p' then 'partitioned table'
    when relkind <> 'r' then 'sequence, an index or a type'
    when relispartition then 'partition'
    when exists (select from pg_inherits where inhparent = pg_class.oid) then 'table that others inherit from'
    when exists (select from pg_inherits where inhrelid = pg_class.oid) then 'table that inherits from another'
    when exists (select from pg_rewrite where ev_class = pg_class.oid and ev_type in ('3', '4')) then 'table with rules'
    else 'table' end
from pg_class
where oid = {{ oid(name) }}
{% endmacro %}

{# The types have no length, since a cast to varchar(5) would cut a text that an insert refuses. #}
{% macro columns(name) %}
select attname::text, format_type(coalesce(nullif(typbasetype, 0), atttypid), -1)
from pg_attribute join pg_type on pg_type.oid = atttypid
where attrelid = {{ oid(name) }} and attnum > 0 and not attisdropped
{% endmacro %}

{# Note whether every staged value survives the table's type. JSON only has to parse, since the server respells it.
   A failed cast is caught on the server: the driver cannot go on after an error, not even from a savepoint. #}
{% macro try_converting(staging, old, new) %}
{% set cell = new.name | ident %}
{% set block %}
begin
    perform set_config('liftdb.converted', (not exists (
        select from {{ staging.sql }}
        where {% if old.type in ("json", "jsonb") %}{{ cell }}::{{ old.type }} is null and {{ cell }} is not null
            {%- else %}{{ cell }}::{{ old.type }}::{{ new.type }} <> {{ cell }}{% endif %}
    ))::text, true);
exception when data_exception or cannot_coerce or undefined_function then
    perform set_config('liftdb.converted', 'false', true);
end
{% endset %}
do {{ text(block) }}
{% endmacro %}

{% macro converted() %}
select current_setting('liftdb.converted')::boolean
{% endmacro %}

{# The other tables that a delete from this one would change, by cascade, set null or set default. #}
{% macro cascades(name) %}
select distinct conrelid::regclass::text as name
from pg_constraint
where contype = 'f' and confdeltype in ('c', 'n', 'd') and confrelid = {{ oid(name) }} and conrelid <> confrelid
order by name
{% endmacro %}
