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

{# A lock on the name, since the table may not exist yet. #}
{% macro reserve(name) %}
select pg_advisory_xact_lock(hashtext('liftdb'), hashtext({{ text(name.sql) }}))::text
{% endmacro %}

{# This reads the catalog's rows. Its cache, which to_regclass uses, may lack a table that another run has just made. #}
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
from pg_class join pg_namespace on pg_namespace.oid = relnamespace
where nspname = {{ text(name.schema or "") }}::name and relname = {{ text(name.table) }}::name
{% endmacro %}

{# The types have no length, since a cast to varchar(5) would cut a text that an insert refuses. #}
{% macro columns(name) %}
select attname::text, format_type(coalesce(nullif(typbasetype, 0), atttypid), -1),
    atthasdef or attidentity <> '' or typdefault is not null
from pg_attribute join pg_type on pg_type.oid = atttypid
where attrelid = {{ oid(name) }} and attnum > 0 and not attisdropped
{% endmacro %}

{# A cast between a time with a zone and a day or a time without one is made in UTC, as the warehouse's times are. #}
{% macro cast(value, source, target) -%}
{% set zoned, plain = "timestamp with time zone", ("date", "timestamp without time zone") -%}
{% if source in plain and target == zoned %}(({{ value }})::timestamp at time zone 'UTC')
{%- elif source == zoned and target in plain %}(({{ value }}) at time zone 'UTC')::{{ target }}
{%- else %}({{ value }})::{{ target }}{% endif %}
{%- endmacro %}

{# Note whether every staged value survives being `stored` in the table's type. JSON only has to parse, since the server
   respells it. Numbers are compared as text, since a cast from a float to numeric keeps only 6 or 15 digits.
   A failed cast is caught on the server: the driver cannot go on after an error, not even from a savepoint. #}
{% macro try_converting(staging, old, new, stored, are_numbers) %}
{% set cell = new.name | ident %}
{% set block %}
begin
    perform set_config('liftdb.converted', (not exists (
        select from {{ staging.sql }}
        where {% if old.type in ("json", "jsonb") %}{{ stored }} is null and {{ cell }} is not null
            {%- elif are_numbers %}{{ stored }}::text::numeric <> {{ cell }}::text::numeric
                {%- if new.type != "numeric" %} and {{ cell }} = trunc({{ cell }}){% endif %}
            {%- else %}{{ cast(stored, old.type, new.type) }} <> {{ cell }}{% endif %}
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

{% macro may_read(name) %}
select has_table_privilege({{ oid(name) }}, 'select')
{% endmacro %}

{# Whether row security may keep this role from deleting a row. It cannot if one policy allows every row, and none
   restricts that. #}
{% macro hides_rows(name) %}
select row_security_active({{ oid(name) }}) and not (
    coalesce(bool_or(polpermissive and allows_all), false) and coalesce(bool_and(polpermissive or allows_all), true)
)
from (
    select polpermissive, coalesce(pg_get_expr(polqual, polrelid) = 'true', not polpermissive) as allows_all
    from pg_policy
    where polrelid = {{ oid(name) }} and polcmd in ('d', '*') and exists (
        select from unnest(polroles) as role where case when role = 0 then true else pg_has_role(role, 'usage') end
    )
) as policies
{% endmacro %}
