{# The stored control groups and their members. #}
{% from "lib/control.sql" import is_drawn, own_draw %}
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

{% macro note_drawn() %}
update _liftdb.control_groups set last_drawn = (select max(customer) from _liftdb.customer_numbers) where until is null
{% endmacro %}

{# Record the id that each of these customers has been drawn under, unless that is recorded or they came later. #}
{% macro keep_earlier_draws(ids) %}
insert into _liftdb.earlier_draws by name
with drawn as materialized (
    select seed, coalesce(first_id, customer_id) as customer_id, {{ person("customer_id") }} as person
    from _liftdb.customer_numbers join _liftdb.control_groups on customer <= last_drawn
),
recorded as (
    select seed, survivor
    from _liftdb.earlier_draws d join _liftdb.merged_ids i on i.person = {{ person("d.customer_id") }}
)
select distinct seed, {{ person("d.customer_id") }} as customer_id
from drawn d left join _liftdb.merged_ids i using (person) anti join recorded using (seed, survivor)
where person in (select person from {{ ids }})
    or survivor in (select survivor from _liftdb.merged_ids semi join {{ ids }} using (person))
{% endmacro %}

{# A merged customer is in the group if any of their earlier draws said so. One who has none is drawn by their
   first id. #}
{% macro renew_merged_draws(groups) %}
delete from _liftdb.earlier_draws where customer_id not in (select person from _liftdb.merged_ids);
delete from _liftdb.merged_draws;
{% for group in groups -%}
insert into _liftdb.merged_draws by name
with earlier as (
    select survivor, count(*) as draws, bool_or({{ own_draw("person", group) }}) as held_out
    from _liftdb.merged_ids
    where person in (select customer_id from _liftdb.earlier_draws where seed = {{ group.seed | literal }})
    group by survivor
)
select {{ group.seed | literal }} as seed, person, customer_id,
    coalesce(held_out, {{ own_draw("first", group) }}) != {{ own_draw("person", group) }} as is_overturned,
    coalesce(draws, 0) > 1 as is_drawn_twice
from _liftdb.merged_ids left join earlier using (survivor)
where is_overturned or is_drawn_twice;
delete from _liftdb.control_members where number = {{ group.number }} and not {{ is_drawn("customer_id", group) }};
{% endfor %}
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
