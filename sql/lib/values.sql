{# What the views of customers' values share. #}

{# A set's values. The rows of ids that were merged after they were valued count as one customer's. #}
{% macro stored(score_set) -%}
{% if score_set.session.setting("has_merged_customers") -%}
(
    with merged as (
        select customer, survivor from _liftdb.customer_numbers where survivor is not null
        union
        select survivor, survivor from _liftdb.customer_numbers where survivor is not null
    )
    from {{ score_set.tables }}.customer_values anti join merged using (customer)
    union all by name
    select period, survivor as customer, min(tenth) as tenth, min(first_purchase) as first_purchase,
        round(sum(past_spend), 6) as past_spend, round(sum(expected_spend), 4) as expected_spend,
        round(1 - product(1 - return_chance), 4) as return_chance
    from {{ score_set.tables }}.customer_values join merged using (customer)
    group by period, survivor
)
{%- else -%}
{{ score_set.tables }}.customer_values
{%- endif %}
{%- endmacro %}

{% set columns -%}
period as Period, customer_id as CustomerId, first_purchase as FirstPurchaseDate, past_spend as PastSpend,
    expected_spend as ExpectedSpend, return_chance as ReturnChance
{%- endset %}

{% set about = {
    "Period": "The first day of the period in which the customer was valued, from the purchases before it.",
    "CustomerId": "The customer, as text.",
    "FirstPurchaseDate": "The day of their first purchase in the data.",
    "PastSpend": "What they spent in the twelve months before Period, net of refunds.",
    "ExpectedSpend": "What they are expected to spend in the twelve months from Period, net of refunds.",
    "ReturnChance": "The chance that they buy anything in those twelve months.",
} %}
