{#- Give each customer of `offers` one arm, and rank the customers by its predicted profit. `budget` is for each customer.

    Under a budget, arms of different costs compete for it (Sverdrup et al. 2024). A customer's offers are steps from the
    cheapest to the dearest, and the steps that earn most for their extra cost are paid for first. -#}
{% set limit = "%s * (1 + 1e-12)" % (budget | literal) -%}
with best as (
    from {{ offers }} qualify row_number() over (partition by customer order by predicted desc, cost, arm) = 1
),
{% if budget is not none and costs_differ -%}
gainful as materialized (
    from {{ offers }} where predicted > 0 and is_allowed
    qualify row_number() over (partition by customer, cost order by predicted desc, arm) = 1
),
slopes as (  -- What a unit of cost earns on the way up to an offer, and on the way past it.
    select customer, own.arm, own.held_out, own.cost,
        (other.predicted - own.predicted) / nullif(other.cost - own.cost, 0) as slope, other.cost < own.cost as is_cheaper,
        coalesce({{ lib.ratio("own.predicted", "own.cost") }}, 'infinity'::double) as from_nothing
    from gainful as own join gainful as other using (customer)
),
steps as (  -- An offer that a mix of its neighbours would beat is no step.
    select customer, arm, held_out, cost, least(min(from_nothing), min(slope) filter (is_cheaper)) as yield
    from slopes group by customer, arm, held_out, cost
    having yield > 0 and yield >= coalesce(max(slope) filter (not is_cheaper), 0)
),
spending as (
    select *, sum(extra) over (partition by held_out order by yield desc, customer, cost rows unbounded preceding) as spent
    from (select *, cost - lag(cost, 1, 0) over (partition by customer order by cost) as extra from steps)
),
funded as (
    select customer, arg_max(arm, cost) as arm
    from spending join (select held_out, count(*) as everyone from best where is_allowed group by held_out) using (held_out)
    where spent <= everyone * {{ limit }}
    group by customer
),
given as (
    select *, true as is_funded from {{ offers }} semi join funded using (customer, arm)
    union all
    select *, false from best anti join funded using (customer)
)
{%- else -%}
given as (select *, is_allowed as is_funded from best)
{%- endif %}
select *, row_number() over above as reached, count(*) filter (is_allowed) over split as everyone,
    is_funded and coalesce(sum(cost) over above <= everyone * {{ limit }}, true) as is_affordable
from given
window split as (partition by held_out),
    above as (partition by held_out order by is_funded desc, predicted desc, customer rows unbounded preceding)
