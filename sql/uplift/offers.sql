{# What each arm is predicted to earn from each customer: rows of (customer, offer, gain, cost), and what else is known. #}
{% import "lib/uplift.sql" as uplift %}

{# The offers that a plan may send. #}
{% macro costs(terms) -%}
(select unnest({{ terms.costs.keys() | list | literal }}) as offer, unnest({{ terms.costs.values() | list | literal }}) as cost)
{%- endmacro %}

{% macro save_terms(name, terms) %}
delete from _liftdb.uplift_terms where experiment = {{ name | literal }};

insert into _liftdb.uplift_terms by name
select {{ name | literal }} as experiment, {{ terms.value | literal }} as value, {{ terms.column | literal }} as value_column,
    {{ terms.budget | literal }} as budget, offer as arm, cost
from {{ costs(terms) }}
{% endmacro %}

{# The rows of an uplift table with their `value` and `cost`. `key` finds a row's amounts. #}
{% macro priced(table, experiment, terms, key) -%}
select {{ table }}.*, offer, cost,
    {{ "amounts[%d]" % (experiment.amounts.index(terms.column) + 1) if terms.column else terms.value | literal }} as value
from _liftdb.{{ table }} join {{ costs(terms) }} on offer = arm
{% if terms.column -%}
    left join (from _liftdb.uplift_amounts where (position is null) = {{ (key == "customer_id") | literal }}) using (experiment, {{ key }})
{% endif -%}
where experiment = {{ experiment.name | literal }}
{%- endmacro %}

{# The experiment's rows. `side` is 1 if the row got the arm, 0 if it was in control, and NULL if it got another.
   Where nobody randomized, `foreseen` is the effect that the features foretell and `miss` is the rest of the outcome. #}
{% macro tried(experiment, terms) %}
select position as customer, offer, coalesce(unit, position) as unit, held_out, true as is_allowed, chance, outcome, value, cost,
    value * uplift - cost as gain, uplift, coalesce(scoring_uplift, uplift) as scoring_uplift,
    case when received = arm then 1 when received is null then 0 end as side,
    coalesce(expected_with - expected_without, 0) as foreseen,
    outcome - coalesce(case side when 1 then expected_with else expected_without end, 0) as miss
from ({{ priced("uplift_rows", experiment, terms, "position") }})
{% endmacro %}

{% macro scored(experiment, terms, session) %}
select customer_id as customer, offer,
    customer_type <> 'unknown' and {{ uplift.may_be_contacted(session) }} as is_allowed,
    uplift, baseline, value, cost, value * uplift - cost as gain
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

{# The training rows, the held-out ones, the scored customers, and those whom totals are for: the scored who may be
   contacted or, if none are scored, the experiment's. #}
{% macro counts(name, tried, scored) %}
select training, held_out, scored, case when scored > 0 then allowed else customers end
from _liftdb.experiments,
    (select count(distinct customer) filter (not held_out) as training, count(distinct customer) filter (held_out) as held_out from {{ tried }}),
    (select count(distinct customer) as scored, count(distinct customer) filter (is_allowed) as allowed from {{ scored }})
where experiment = {{ name | literal }}
{% endmacro %}
