{# Who was erased, and their rows in a table. #}
{% from "lib/ids.sql" import person %}

{# The day on which an id's person was last erased, or NULL. This is the one place that answers who was erased. #}
{% macro erased_on(id) -%}
(select erased_on from _liftdb.erasures where person_digest = md5({{ person(id) }}))
{%- endmacro %}

{% macro record(ids, day) %}
delete from _liftdb.erasures where person_digest in (select md5(person) from {{ ids }});
insert into _liftdb.erasures by name
select distinct md5(person) as person_digest, {{ day | literal }} as erased_on from {{ ids }} order by person_digest;
{% endmacro %}

{# Some ids, less those who were erased on a day or after it. #}
{% macro not_erased_since(ids, day) %}
from {{ ids }} where coalesce({{ erased_on("customer_id") }} < {{ day | literal }}, true)
{% endmacro %}

{% macro has_any() %}
select exists (from _liftdb.erasures)
{% endmacro %}

{# The erased people who have a row in a table, less those with a row after their erasure in one of the `sales`. #}
{% macro found_in(rows, column, sales) %}
with ids as (
    select {{ lib.text("id") }} as customer_id from (select distinct {{ column | ident }} as id from {{ rows }})
),
erased as (
    select {{ person("customer_id") }} as person, {{ erased_on("customer_id") }} as erased_on from ids
)
select distinct person, erased_on from erased i
where erased_on is not null
{%- for each in sales %}
    and not exists (
        from ({{ ids_and_days(each.column.rows, each.column.name, each.moment) }}) s
        where s.person = i.person and s.day > i.erased_on
    )
{%- endfor %}
{% endmacro %}

{% macro ids_and_days(rows, column, moment) %}
select {{ person(lib.text("id")) }} as person, day
from (select {{ column | ident }} as id, max({{ moment }})::date as day from {{ rows }} group by id)
{% endmacro %}

{# SQL for a row's time, from a setup's column or expression. A month may be written as 2024-06. #}
{% macro moment(value) -%}
try(coalesce(try_cast({{ value }} as timestamp), try_cast(({{ value }})::varchar || '-01' as timestamp)))
{%- endmacro %}

{# Whether the row `t` is one of some people's. With a `moment`, rows after a person's `erased_on` are not theirs. #}
{% macro is_theirs(column, people, moment) -%}
exists (
    from (select person as _liftdb_person{% if moment %}, erased_on as _liftdb_day{% endif %} from {{ people }})
    where _liftdb_person = {{ person(lib.text("t." ~ column | ident)) }}
        {% if moment %}and coalesce(({{ moment }})::date <= _liftdb_day, true){% endif %}
)
{%- endmacro %}

{# Count or erase the rows of some people. #}
{% macro rows_of(rows, column, people, moment=none, erase=false) %}
{{ "delete" if erase else "select count(*)" }} from {{ rows }} t where {{ is_theirs(column, people, moment) }}
{% endmacro %}

{% macro without(rows, column, people, moment) %}
from {{ rows }} t where not {{ is_theirs(column, people, moment) }}
{% endmacro %}

{% macro numbers(people) %}
select customer from _liftdb.customer_numbers where {{ person("customer_id") }} in (select person from {{ people }})
{% endmacro %}

{% macro unmerged() %}
select customer_id from _liftdb.customer_numbers where first_id is null
{% endmacro %}

{% macro numbered_columns() %}
select schema_name, table_name, column_name from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and starts_with(schema_name, '_liftdb')
    and column_name = 'customer' and table_name != 'customer_numbers'
order by all
{% endmacro %}

{% macro by_number(rows, numbers) %}
delete from {{ rows }} where customer in (from {{ numbers }})
{% endmacro %}
