{# Record what each member of a list did: in a checked period, in a window of purchases, or by another tool's report. #}
{% from "lib/ids.sql" import person, resemblance %}

{% macro within(window) %}day between {{ window.first_day | literal }} and {{ window.last_day | literal }}{% endmacro %}

{# Set each row's outcome from `bought` (customer_id, category, spend). A row with no category stands for all of them. #}
{% macro record(name, target, bought) %}
{% set own %}from {{ bought }} o where o.customer_id = m.customer_id and o.category = coalesce(m.category, o.category){% endset %}
update _liftdb.list_members m
set converted = case when exists ({{ own }}) then {{ target.if_bought }} else {{ target.if_not_bought }} end
    {%- if target.is_amount %}, spend = (select coalesce(sum(o.spend), 0) {{ own }}){% endif %}
where list = {{ name | literal }}
{% endmacro %}

{% macro of_period(score_set, name, period, outcomes) %}
{{ record(name, score_set.target, "(from " ~ outcomes ~ " where outcome = " ~ score_set.target.if_bought ~ ")") }}
and exists (
    from {{ score_set.tables }}.segments s
    where s.period = {{ period.first_day | literal }} and s.is_checked and s.category = coalesce(m.category, s.category)
)
{% endmacro %}

{# The categories that count are the list's own and those scored in its period, unless that was withdrawn. #}
{% macro of_window(score_set, name, window, purchases) %}
{% set scored %}(
    select category from {{ score_set.tables }}.segments
    where period = (select period from _liftdb.lists where list = {{ name | literal }})
){% endset %}
{% set bought %}(
    select customer_id, category, sum(amount::decimal(38, 6))::double as spend from {{ purchases }}
    where {{ within(window) }}
        and category in (from {{ scored }} union select category from _liftdb.list_members where list = {{ name | literal }})
    group by customer_id, category
){% endset %}
{{ record(name, score_set.target, bought) }} and (m.category is not null or exists {{ scored }})
{% endmacro %}

{# All that each member spent, on any category, since an offer may only move their spending. A table that
   has since lost the window's purchases changes nothing. #}
{% macro revenue(name, window, purchases) %}
update _liftdb.list_members m
set revenue = (
    select coalesce(sum(amount::decimal(38, 6)), 0) from {{ purchases }} p where {{ within(window) }} and p.customer_id = m.customer_id
)
where list = {{ name | literal }} and exists (from {{ purchases }} where {{ within(window) }})
{% endmacro %}

{# Whether the purchases reach a window's last day, with more than a few stray rows. #}
{% macro reach_the_end(purchases, window) %}
{% set least_share_of_a_day = 0.5 %}
select count(*) filter (day >= {{ window.last_day | literal }})
    > {{ least_share_of_a_day }} * count(*) filter ({{ within(window) }}) / {{ window.days }}
from {{ purchases }} where day >= {{ window.first_day | literal }}
{% endmacro %}

{# The window's longest run of days with no purchase: its first day, its last, and its length, which may be 0. #}
{% macro longest_gap(purchases, window) %}
with marks as (
    select day::date as day from {{ purchases }} where {{ within(window) }}
    union select {{ window.first_day | literal }} - 1 union select {{ window.last_day | literal }} + 1
),
gaps as (select lag(day) over (order by day) + 1 as since, day - 1 as through from marks)
select since, through, through - since + 1 as days from gaps where since is not null order by days desc, since limit 1
{% endmacro %}

{# One row per person in another tool's report. Any yes among their rows is a yes. #}
{% macro responses(rows, id, outcome) %}
select {{ person("customer_id") }} as person, coalesce(max(response), 0)::integer as converted
from (select {{ lib.text(id | ident) }} as customer_id, {{ lib.outcome(outcome) }} as response from {{ rows }})
where customer_id is not null
group by person
{% endmacro %}

{# How many people it has, how many of them are not members, and those of these who resemble one. #}
{% macro strangers(name, responses) %}
with members as (select distinct {{ person("customer_id") }} as member from _liftdb.list_members where list = {{ name | literal }}),
matched as (
    select person, person not in (from members) as is_stranger,
        {{ resemblance("person") }} in (select {{ resemblance("member") }} from members) as is_near
    from {{ responses }}
)
select count(*), count(*) filter (is_stranger), list(person order by person) filter (is_stranger and is_near) from matched
{% endmacro %}

{# Each yes whose id is nobody's, with the member whom it resembles, unless that member has a yes of their own. #}
{% macro misspelled(name, responses, known) %}
with said_yes as (select person, {{ resemblance("person") }} as resemblance from {{ responses }} where converted = 1)
select min(y.person), k.customer_id from said_yes y join {{ known }} k using (resemblance)
where y.person not in (select person from {{ known }}) and k.person not in (select person from said_yes)
    and k.customer_id in (select customer_id from _liftdb.list_members where list = {{ name | literal }})
group by k.customer_id order by k.customer_id
{% endmacro %}

{% macro of_responses(name, responses, outcome) %}
update _liftdb.list_members m
set converted = coalesce((select r.converted from {{ responses }} r where r.person = {{ person("m.customer_id") }}), 0)
where list = {{ name | literal }};
update _liftdb.lists set outcome = {{ outcome | literal }} where list = {{ name | literal }};
{% endmacro %}

{% macro drop_responses(name) %}
update _liftdb.list_members set converted = null
where list in (select list from _liftdb.lists where list = {{ name | literal }} and outcome is not null);
update _liftdb.lists set outcome = null where list = {{ name | literal }};
{% endmacro %}
