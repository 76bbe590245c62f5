{# The stored control groups and their members. #}
{% from "lib/control.sql" import is_drawn %}
{% from "lib/ids.sql" import person %}

{% macro stored() %}
select number, since, until, share, seed from _liftdb.control_groups order by number
{% endmacro %}

{% macro lists_since(since) %}
select list from _liftdb.lists where last_day >= {{ since | literal }} order by list
{% endmacro %}

{% macro end(group, until) %}
update _liftdb.control_groups set until = {{ until | literal }} where number = {{ group.number }};
delete from _liftdb.control_results where number = {{ group.number }} and through > {{ until | literal }};
{% endmacro %}

{% macro remove(group) %}
{% for table in ["groups", "members", "results"] -%}
delete from _liftdb.control_{{ table }} where number = {{ group.number }};
{% endfor %}
{% endmacro %}

{# The ids in the user's own tables. #}
{% macro loaded(columns) %}
select null::varchar as customer_id where false
{% for rows, column in columns %}union select {{ lib.text("id") }} from (select distinct {{ column | ident }} as id from {{ rows }})
{% endfor %}
{% endmacro %}

{% macro enrol(group, known) %}
insert into _liftdb.control_members by name
select {{ group.number }} as number, customer_id from {{ known }}
where {{ is_drawn("customer_id", group) }}
    and customer_id not in (select customer_id from _liftdb.control_members where number = {{ group.number }})
order by customer_id
{% endmacro %}

{# How many members a group has, and how many of them are among the `loaded`. #}
{% macro members_found(group, loaded) %}
select count(*), count(*) filter (customer_id in (select customer_id from {{ loaded }}))
from _liftdb.control_members where number = {{ group.number }}
{% endmacro %}

{# Add to each group's count of erased members, and return how many of them are in the one that stands. #}
{% macro count_erased(ids) %}
{% set erased %}(
    select count(*) from _liftdb.control_members m
    where m.number = g.number and {{ person("customer_id") }} in (select person from {{ ids }})
){% endset %}
update _liftdb.control_groups g set erased = erased + {{ erased }};
select {{ erased }} from _liftdb.control_groups g where until is null
{% endmacro %}
