{# Training rows, drawn by a seeded hash: buyers and others each at their own rate, and weighted back. #}
{% from "lib/scores.sql" import label %}

{# A share of the customers. A smaller share is part of a larger one. #}
{% macro customers(customers, share, seed) %}
{% set multiplier = "(" ~ lib.digest("'customers'", seed) ~ " >> 1 | 1)" %}{# Any odd one shuffles the digests. #}
select customer from {{ customers }}
{% if share < 1 %}where (digest * {{ multiplier }}) % 4294967296 < {{ (share * 2 ** 32) | literal }}{% endif %}
{% endmacro %}

{% macro buyers(outcomes, categories) %}
select count(outcome) as buyers from {{ outcomes }} where category in (select unnest({{ categories | literal }}::varchar[]))
{% endmacro %}

{# Hashing the customer and the category apart, then mixing, is far cheaper than hashing every pair. #}
{% macro draw(candidates, customers, categories, first_codes, outcomes, period, seed, buyer_rate, other_rate, target) %}
{% set stopping_share = 0.15 %}
with customers as (
    select customer, customer_id, {{ lib.digest("customer_id", seed ~ ":" ~ period.first_day) }} as digest,
        {{ lib.uniform("customer_id", seed) }} < {{ stopping_share }} as is_stopping
    from (select distinct customer, customer_id from {{ customers }})
),
categories as (
    select category, first_code, {{ lib.digest("first_code", period.first_day ~ ":" ~ seed) }} as digest
    from (
        select unnest({{ categories | literal }}::varchar[]) as category,
            unnest({{ first_codes | literal }}::varchar[]) as first_code
    )
),
drawn as (
    select category, customer, customer_id, xor(customers.digest, categories.digest) / 4294967296 as draw,
        least(greatest({{ label(target) }} - {{ target.if_bought - target.if_not_bought }} * coalesce(added, 0), 0), 1)
            as counted,
        {{ label(target) }} is not null as is_known, is_stopping, first_code,
        (o.spend - coalesce(added_spend, 0)) / (1 - coalesce(added, 0)) as spend,
        case when o.customer is null then {{ other_rate | literal }} else {{ buyer_rate | literal }} end as rate
    from {{ candidates }}
        join customers using (customer) join categories using (category)
        left join {{ outcomes }} o using (customer, category)
)
select category, customer, customer_id, counted as label, spend, 1 / rate as weight, draw / rate as draw,
    {{ period.first_day | literal }} as period, is_stopping, first_code
from drawn
where draw < rate and is_known
{% endmacro %}

{% macro with_inputs(candidates, drawn) %}
select inputs, drawn.* from {{ candidates }} join {{ drawn }} drawn using (category, customer)
{% endmacro %}
