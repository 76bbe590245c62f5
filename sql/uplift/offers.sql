{# What each arm is predicted to earn from each customer. #}
{% import "lib/suppression.sql" as suppression %}

{% macro save_terms(name, terms) %}
delete from _liftdb.uplift_terms where experiment = {{ name | literal }};

insert into _liftdb.uplift_terms by name
select {{ name | literal }} as experiment, {{ terms.value | literal }} as value, {{ terms.column | literal }} as value_column,
    {{ terms.budget | literal }} as budget,
    unnest({{ terms.costs.keys() | list | literal }}) as arm, unnest({{ terms.costs.values() | list | literal }}) as cost
{% endmacro %}

{# The rows of an uplift table with their `value` and `cost`. `key` finds a row's amounts. #}
{% macro priced(table, experiment, terms, key) -%}
{% if terms.column -%}
select {{ table }}.*, cost, amounts[{{ experiment.amounts.index(terms.column) + 1 }}] as value
from _liftdb.{{ table }} join _liftdb.uplift_terms using (experiment, arm)
    left join (from _liftdb.uplift_amounts where (position is null) = {{ (key == "customer_id") | literal }}) using (experiment, {{ key }})
{%- else -%}
select {{ table }}.*, cost, value from _liftdb.{{ table }} join _liftdb.uplift_terms using (experiment, arm)
{%- endif %}
where experiment = {{ experiment.name | literal }}
{%- endmacro %}

{# The experiment's rows. `side` is 1 if the row got the arm, 0 if it was in control, and NULL if it got another.
   Where nobody randomized, `foreseen` is the effect that the features foretell and `miss` is the rest of the outcome. #}
{% macro tried(experiment, terms) %}
select position as customer, arm, coalesce(unit, position) as unit, held_out, true as is_allowed, chance, outcome, value, cost,
    value * uplift - cost as predicted, coalesce(scoring_uplift, uplift) as scoring_uplift,
    case when received = arm then 1 when received is null then 0 end as side,
    coalesce(expected_with - expected_without, 0) as foreseen,
    outcome - coalesce(case side when 1 then expected_with else expected_without end, 0) as miss
from ({{ priced("uplift_rows", experiment, terms, "position") }})
{% endmacro %}

{% macro scored(experiment, terms, session) %}
select customer_id as customer, arm, false as held_out,
    customer_type <> 'unknown' and not {{ suppression.shown("customer_id", session) }} as is_allowed,
    uplift, baseline, value, cost, value * uplift - cost as predicted
from ({{ priced("uplift_scores", experiment, terms, "customer_id") }})
{% endmacro %}

{# A value is a result of the campaign if those who did not respond have one only this often, beside those who did. #}
{% set STRAY = 0.05 %}

{# How many of the experiment's rows lack a value, how many scored customers do, and whether only responders have one. #}
{% macro faults(tried, scored) %}
select count(distinct customer) filter (isfinite(value) is not true),
    (select count(distinct customer) from {{ scored }} where isfinite(value) is not true),
    avg(has_value) filter (outcome = 0) <= {{ STRAY }} * avg(has_value) filter (outcome <> 0)
from (select *, (coalesce(value, 0) <> 0)::integer as has_value from {{ tried }})
{% endmacro %}

{# The customers that totals are for: the scored ones who may be contacted or, if none are scored, the experiment's. #}
{% macro population(name, scored) %}
select case when exists (from {{ scored }}) then (select count(distinct customer) from {{ scored }} where is_allowed) else customers end
from _liftdb.experiments where experiment = {{ name | literal }}
{% endmacro %}
