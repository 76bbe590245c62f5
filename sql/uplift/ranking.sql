{# Putting customers in the order in which a plan reaches them. #}
{% import "lib/profit.sql" as profit %}

{# The offers that may be sent, as the allocator reads them. #}
{% macro allowed(offers) %}
select customer, offer, gain, cost from {{ offers }} where is_allowed
{% endmacro %}

{# One row of `offers` for each customer: the `plan`'s first, and then each other customer's best. There may be no plan. #}
{% macro ranked(offers, plan, budget) %}
with marked as (
    {% if plan -%}
    select offers.*, plan.customer is not null as is_planned
    from {{ offers }} as offers left join {{ plan }} as plan using (customer, offer)
    {%- else -%}
    select *, false as is_planned from {{ offers }}
    {%- endif %}
),
one_each as (
    select customer, offer, gain, cost, uplift, is_allowed, is_planned from marked
    qualify row_number() over (partition by customer order by is_planned desc, gain desc, cost, offer) = 1
)
select *, row_number() over above as reached, count(*) filter (is_allowed) over () as everyone,
    is_planned or is_allowed and {{ profit.is_within("sum(cost) over above", budget) }} as is_affordable
from one_each
window above as (order by is_planned desc, is_allowed desc, gain desc, customer rows unbounded preceding)
{% endmacro %}

{# The experiment's two parts, each ranked by itself. #}
{% macro both(training, held_out) %}
select *, false as held_out from {{ training }} union all select *, true from {{ held_out }}
{% endmacro %}

{# The targeted plan: what was allocated, down to the cut-off. A `least_gain` of none contacts no one. #}
{% macro targeted(ranked, least_gain) %}
select customer, offer, gain, cost from {{ ranked }} where is_planned and gain >= {{ least_gain | literal }}
{% endmacro %}

{# One offer for all who may be contacted, or for those with most to gain if the budget pays only for some. #}
{% macro affordable(ranked) %}
select customer, offer, gain, cost from {{ ranked }} where is_affordable
{% endmacro %}
