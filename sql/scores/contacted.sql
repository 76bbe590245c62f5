{# What the mail added to a period's outcomes. #}
{% from "purchases/contacts.sql" import contacts %}

{% macro has_any(period) %}
select exists (from ({{ contacts(period.first_day, period.last_day) }}))
{% endmacro %}

{# The share of buyers who would not have bought, if their chance is `chance` and a contact multiplies their rate. #}
{% macro added(multiple) %}1 - chance / (1 - pow(1 - chance, {{ multiple }})){% endmacro %}

{# One row per customer and category that a list reached in the period. Each list multiplies the rate of buying on its
   own days. A customer who was not scored is taken to buy seldom. A list whose effect is unknown adds nothing. #}
{% macro credits(period, categories, target) %}
{% set first, last, least_multiple = period.first_day | literal, period.last_day | literal, 0.2 %}
with scores as (
    select CustomerId as customer_id, CategoryCode as category, Market as market,
        {{ "Probability" if target.if_bought else "1 - Probability" }} as chance
    from ScoreHistory where Period = {{ first }}
),
lists as (
    select *, (least(last_day, {{ last }}) - greatest(first_day, {{ first }}) + 1) / {{ period.days }} as days_share
    from ({{ contacts(period.first_day, period.last_day) }})
),
reached as (
    from lists where category is not null
    union all by name
    select lists.* replace (every.category as category)
    from lists, (select distinct category from {{ categories }}) every where lists.category is null
),
summed as (
    select customer_id, category, count(log_ratio) = 0 as is_unmeasured
        {%- for name, log_ratio in {"multiple": "log_ratio", "higher": "log_ratio + log_ratio_error"}.items() %},
        greatest(1 + round(coalesce(sum(days_share * (exp({{ log_ratio }}) - 1)), 0), 9), {{ least_multiple }})
            as {{ name }}
        {%- endfor %}
    from reached group by customer_id, category
),
scored as (
    select summed.*, market, greatest(coalesce(chance, 0), 1e-4) as chance
    from summed left join scores using (customer_id, category)
)
select customer_id, category, market, is_unmeasured, round({{ added("multiple") }}, 6) as added,
    1 - 1 / multiple as spend_share, round({{ added("higher") }} - added, 6) as added_error
from scored
{% endmacro %}

{# An outcome that is unknown gets no credit. A customer whose ids were merged may have several, and gets the most. #}
{% macro credited(outcomes, credits) %}
{% if credits -%}
select o.*, added, round(spend * spend_share, 6) as added_spend, added_error
from {{ outcomes }} o
    left join (
        select customer, category, max(added) as added, max(spend_share) as spend_share, max(added_error) as added_error
        from {{ credits }} group by customer, category
    ) c on c.customer = o.customer and c.category = o.category and o.outcome is not null
{%- else -%}
select *, null::double as added, null::double as added_spend, null::double as added_error from {{ outcomes }}
{%- endif %}
{% endmacro %}

{# One row per segment, with the scored customers whom a list reached. #}
{% macro by_segment(contacts) %}
{% if contacts -%}
select market, category, count(*) as contacted, count(*) filter (is_unmeasured) as unmeasured
from {{ contacts }} group by market, category
{%- else -%}
select '' as market, '' as category, 0 as contacted, 0 as unmeasured where false
{%- endif %}
{% endmacro %}
