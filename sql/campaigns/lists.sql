{# The stored lists. #}
{% from "lib/lists.sql" import expected, first_day %}
{% from "lib/balance.sql" import doubts %}

{% macro stored() %}
select list as name, score_set, period, every, sent, (last_day - sent + 1)::integer as days, kind, target, outcome, is_foreign,
    definition, categories, is_measured, stamp, is_late, query, holdout, seed, offers, choice, file_columns
from _liftdb.lists order by list
{% endmacro %}

{% macro drop(name) %}
{% for table in [
    "lists", "list_members", "list_results", "list_exclusions", "list_balance", "list_progress", "list_tallies",
    "plan_offers",
] -%}
delete from _liftdb.{{ table }} where list = {{ name | literal }};
{% endfor %}
{% endmacro %}

{% macro change(name, values) %}
update _liftdb.lists
set {% for column, value in values.items() %}{{ column }} = {{ value | literal }}{{ ", " if not loop.last }}{% endfor %}
where list = {{ name | literal }}
{% endmacro %}

{# Give a list another window, which is `length` periods long. Outcomes from elsewhere stay. #}
{% macro move(name, window, length, is_cut_short) %}
update _liftdb.lists
set sent = {{ window.first_day | literal }}, last_day = {{ window.last_day | literal }}, length = {{ length | literal }},
    is_late = is_late and {{ window.first_day | literal }} <= last_day, is_measured = false, hindrance = null,
    planned_days = nullif(
        coalesce(planned_days, case when {{ is_cut_short | literal }} then last_day - {{ first_day }} + 1 end), {{ window.days }}
    )
where list = {{ name | literal }};
update _liftdb.list_members m
set expected = {{ expected("probability", "added", "l.target", "l.length") }},
    spend = null, revenue = null, net_revenue = null, sales = null, converted = case when l.outcome is not null then converted end
from _liftdb.lists l where l.list = m.list and m.list = {{ name | literal }};
delete from _liftdb.list_progress where list = {{ name | literal }};
{% endmacro %}

{% macro in_doubt() %}
from {{ doubts() }} order by list
{% endmacro %}

{% macro release(name) %}
delete from _liftdb.list_progress where list in (select list from _liftdb.lists where score_set = {{ name | literal }});
update _liftdb.lists set score_set = null where score_set = {{ name | literal }}
{% endmacro %}

{% macro show(name) %}
select * from ListResults {% if name is not none %}where List = {{ name | literal }}{% endif %} order by Period, List, Arm
{% endmacro %}

{% macro show_plan(name) %}
from PlanOffers {% if name is not none %}where List = {{ name | literal }}{% endif %} order by List, Offer
{% endmacro %}

{# The same with Every, the length of each list's period. #}
{% macro show_newest_first(name) %}
select r.*, Every from ({{ show(name) }}) r left join ScoreSets using (ScoreSet)
order by coalesce(Sent, r.Period) desc, r.CreatedAt desc, List, Arm
{% endmacro %}

{% macro show_every(name) %}
select min(Every) from ScoreSets where ScoreSet = {{ name | literal }}
{% endmacro %}

{% macro show_progress(name) %}
from ListProgress {% if name is not none %}where List = {{ name | literal }}{% endif %} order by List, Arm, Day
{% endmacro %}

{% macro plan_offers(name) %}
select offer from _liftdb.plan_offers where list = {{ name | literal }} and customers > 0 order by offer
{% endmacro %}

{# A list as a randomized experiment or, for a plan, those who were to get one `offer`. #}
{% macro as_experiment(name, offer) %}
select customer_id as CustomerId,
    case when bool_or(held_out) then 'Holdout' else coalesce({{ offer | literal }}, min(offer), 'Contacted') end as Arm,
    case when min(target) = 'lapse' then min(converted) else max(converted) end as Converted
from _liftdb.list_members join _liftdb.lists using (list)
where list = {{ name | literal }} {%- if offer %} and arm = {{ offer | literal }}{% endif %}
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
