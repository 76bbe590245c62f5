{# The stored lists. #}

{% macro stored() %}
select list, score_set, period, every from _liftdb.lists order by list
{% endmacro %}

{% macro drop(name) %}
{% for table in ["lists", "list_members", "list_results"] -%}
delete from _liftdb.{{ table }} where list = {{ name | literal }};
{% endfor %}
{% endmacro %}

{# A set's lists that have no outcomes. #}
{% macro waiting(name) %}
select list from _liftdb.lists join _liftdb.list_results using (list)
where score_set = {{ name | literal }} and coalesce(conversions, holdout_conversions) is null
order by list
{% endmacro %}

{% macro release(name) %}
update _liftdb.lists set score_set = null where score_set = {{ name | literal }}
{% endmacro %}

{% macro show(name) %}
select * from ListResults {% if name is not none %}where List = {{ name | literal }}{% endif %} order by Period, List
{% endmacro %}

{# A list as a randomized experiment. #}
{% macro as_experiment(name) %}
select customer_id as CustomerId, case when bool_or(held_out) then 'Holdout' else 'Contacted' end as Arm, max(converted) as Converted
from _liftdb.list_members where list = {{ name | literal }}
group by customer_id
{% endmacro %}

{# Its customers with an outcome, those held out, its categories, most listed first, and its planned holdout. #}
{% macro about_experiment(name, rows) %}
with categories as (
    select category, count(*) as members from _liftdb.list_members
    where list = {{ name | literal }} and category is not null group by category
)
select count(Converted), count(*) filter (Arm = 'Holdout'),
    (select coalesce(list(category order by members desc, category), []) from categories),
    (select holdout from _liftdb.lists where list = {{ name | literal }})
from {{ rows }}
{% endmacro %}

{# The lists, of any set, that contacted a category whose promise was broken in a period that they overlap. #}
{% macro behind_broken_promises(tables, period) %}
select distinct list from _liftdb.list_members m join _liftdb.lists l using (list)
where l.period <= {{ period.last_day | literal }} and last_day >= {{ period.first_day | literal }} and not held_out and exists (
    from {{ tables }}.segment_health h
    where h.period = {{ period.first_day | literal }} and verdict = 'broken' and h.category = coalesce(m.category, h.category)
)
order by list
{% endmacro %}
