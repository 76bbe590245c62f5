{# Who gets which offer. `offers` and a plan are both rows of (customer, offer, gain, cost). #}
{% import "lib/profit.sql" as profit %}

{% macro costs_differ(offers) %}
select min(cost) < max(cost) from {{ offers }}
{% endmacro %}

{# Under a budget, offers of different costs compete for it (Sverdrup et al. 2024). A customer's offers are steps from
   the cheapest to the dearest, and the steps that earn most for their extra cost are paid for first. #}
{% macro plan(offers, budget, costs_differ) %}
with gainful as materialized (
    select customer, offer, gain, cost from {{ offers }} where gain > 0
    qualify row_number() over (partition by customer{{ ", cost" if costs_differ }} order by gain desc, cost, offer) = 1
)
{%- if costs_differ %},
slopes as (  -- What a unit of cost earns on the way up to an offer, and on the way past it.
    select customer, own.offer, own.cost,
        (other.gain - own.gain) / nullif(other.cost - own.cost, 0) as slope, other.cost < own.cost as is_cheaper,
        coalesce({{ lib.ratio("own.gain", "own.cost") }}, 'infinity'::double) as from_nothing
    from gainful as own join gainful as other using (customer)
),
steps as (  -- An offer that a mix of its neighbours would beat is no step.
    select customer, offer, cost, least(min(from_nothing), min(slope) filter (is_cheaper)) as yield
    from slopes group by customer, offer, cost
    having yield > 0 and yield >= coalesce(max(slope) filter (not is_cheaper), 0)
),
spending as (
    select *, sum(extra) over (order by yield desc, customer, cost rows unbounded preceding) as spent
    from (select *, cost - lag(cost, 1, 0) over (partition by customer order by cost) as extra from steps)
),
funded as (
    select customer, arg_max(offer, cost) as offer from spending where {{ profit.is_within("spent", budget) }} group by customer
)
from gainful semi join funded using (customer, offer)
{%- else %}
from gainful
{% if budget is not none -%}
qualify {{ profit.is_within("sum(cost) over (order by gain desc, customer rows unbounded preceding)", budget) }}
{%- endif %}
{%- endif %}
{% endmacro %}
