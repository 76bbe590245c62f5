{# Sum up the purchases before a cut-off, for lib/features.sql to combine. The sums are of whole numbers, so neither
   row order nor threads move them. #}
{% import "scores/sources/counts.sql" as counts %}

{# `weeks` has a bit for each of the last 63 weeks with a purchase, the newest lowest. This masks weeks first to last. #}
{% macro weeks_ago(first, last) %}{{ 2 ** last - 2 ** (first - 1) }}{% endmacro %}

{# One row per customer and category bought. `fast` and `slow` count purchases in thousandths, fading over 30 and 120
   days. `recent_weeks` counts weeks with a purchase in hundredths, older ones counting less. Where the outcome is an
   amount, the last three columns describe the purchases of those 63 weeks. A category's rows lie together, so that
   scoring a few categories at a time reads each row once. #}
{% macro pairs(purchases, cutoff, setup) %}
with aged as (
    select *, ({{ cutoff | literal }} - day)::integer as age from {{ purchases }} where day < {{ cutoff | literal }}
),
summed as (
    select customer_id, category, count(*)::integer as purchases, min(age) as last_age, max(age) as first_age,
        bit_or(case when age <= 63 * 7 then 1::bigint << ((age - 1) // 7) else 0 end) as weeks,
        sum(round(1000 * exp(-age / 30)))::bigint as fast,
        sum(round(1000 * exp(-age / 120)))::bigint as slow,
        coalesce(sum(round(100 * amount * exp(-age / 120))), 0)::bigint as spend,
        {{ counts.of_purchases(cutoff, setup) }}
        {%- if setup.definition.is_amount %},
        sum(amount::decimal(38, 6)) filter (age <= 63 * 7)::double as year_spend, max(amount) filter (age <= 63 * 7) as largest,
        count(amount) filter (age <= 63 * 7)::integer as year_purchases
        {%- endif %}
    from aged
    group by customer_id, category
)
select *,
    ({% for weeks, weight in [(4, 30), (8, 25), (16, 20), (32, 15), (63, 10)] -%}
    {{ "+ " if not loop.first }}{{ weight }} * bit_count(weeks & {{ weeks_ago(1, weeks) }})::integer {% endfor %}) as recent_weeks
from summed
order by category
{% endmacro %}

{# Of the pairs with any spend in the 63 weeks: their number, and the sum of the logs of their spend a week, in thousandths. #}
{% macro baskets(target) %}{% if target.is_amount %},
    count(*) filter (year_spend > 0)::integer as basket_count,
    coalesce(sum(case when year_spend > 0 then (1000 * ln(year_spend / bit_count(p.weeks)))::integer end), 0)::bigint as baskets
{%- endif %}{% endmacro %}

{# One row per customer. Their market is the customer table's, or that of their latest purchase. #}
{% macro customers(pairs, purchases, people, cutoff, setup) %}
with summed as (
    select customer_id, min(last_age) as last_age, max(first_age) as first_age, bit_or(weeks) as weeks,
        count(*)::integer as categories, sum(bit_count(weeks))::integer as category_weeks,
        sum(fast)::bigint as fast, sum(slow)::bigint as slow,
        sum(spend)::bigint as spend, sum(recent_weeks)::integer as recent_weeks {{- baskets(setup.definition) }}
        {%- if setup.active_days %}, bit_or(periods_active) as periods_active{% endif %}
    from {{ pairs }} p
    group by customer_id
)
{% if not setup.market -%}
select *, 'all' as market from summed
{%- else -%}
select summed.*, coalesce(market, 'unknown') as market
from summed left join (
    {% if setup.market_in_customers -%}
    select customer_id, market from {{ people }}
    {%- else -%}
    select customer_id, max((day, market))[2] as market
    from {{ purchases }} where day < {{ cutoff | literal }} and market is not null group by customer_id
    {%- endif %}
) using (customer_id)
{%- endif %}
{% endmacro %}

{# One row: the customers, their recent purchases, and the ids that have the most of those. #}
{% macro busiest(customers, most) %}
select count(*) as customers, sum(slow)::bigint as purchases, max({'slow': slow, 'id': customer_id}, {{ most }}) as busiest
from {{ customers }}
{% endmacro %}

{% macro without(rows, ids) %}
from {{ rows }} where not list_contains({{ ids | literal }}, customer_id)
{% endmacro %}

{# Whether a customer is to be scored. #}
{% macro is_active(setup) %}{{ "last_age <= " ~ setup.active_days | literal if setup.active_days else "true" }}{% endmacro %}

{% macro active(customers, setup) %}
from {{ customers }} where {{ is_active(setup) }}
{% endmacro %}

{# How many customers are to be scored, and how many of them bought nothing in so many days. #}
{% macro dormant(customers, setup, days) %}
select count(*) as customers, count(*) filter (last_age > {{ days }}) as dormant from ({{ active(customers, setup) }})
{% endmacro %}

{# How many customers, markets and categories to score there are. #}
{% macro extent(totals, only) %}
select coalesce(sum(active), 0), count(distinct market),
    count(distinct category) {% if only %}filter (list_contains({{ only | literal }}, category)){% endif %}
from {{ totals }}
{% endmacro %}

{# Totals per market and category, and in a row of its own each market's customers. They add up across parts. #}
{% macro totals(pairs, customers, setup) %}
{% set bought_lately, bought_earlier = "p.weeks & " ~ weeks_ago(1, 4) ~ " > 0", "p.weeks & " ~ weeks_ago(5, 8) ~ " > 0" %}
select market, category, 0 as customers, count(*) as buyers,
    count(*) filter (p.last_age <= 28) as buyers_28, count(*) filter (p.last_age <= 91) as buyers_91,
    count(*) filter ({{ bought_earlier }}) as earlier, count(*) filter ({{ bought_earlier }} and {{ bought_lately }}) as again,
    sum(bit_count(p.weeks))::bigint as weeks, sum(p.recent_weeks)::bigint as recent_weeks,
    sum(p.fast)::bigint as fast, sum(p.slow)::bigint as slow {{- baskets(setup.definition) }}
from {{ pairs }} p join {{ customers }} using (customer_id)
group by market, category
union all by name
select market, count(*) as customers, count(*) filter ({{ is_active(setup) }}) as active from {{ customers }} group by market
{% endmacro %}

{# The columns that ScoreFeatures reads. #}
{% macro stored(rows) %}
select * not like 'periods%' from {{ rows }}
{% endmacro %}

{# One row per market and category to score. A market's rates lean on those of all markets. #}
{% macro categories(totals, cutoff, history_days, only, target) %}
{% set prior_customers = 50 %}
with {% for name, keys in {"segments": ["market", "category"], "markets": ["market"], "categories": ["category"], "shop": []}.items() -%}
{{ name }} as (
    select {% for key in keys %}{{ key }}, {% endfor %}
        {%- for total in ["customers", "buyers", "buyers_28", "buyers_91", "earlier", "again", "weeks", "recent_weeks", "fast", "slow"]
            + (["basket_count", "baskets"] if target.is_amount else []) %}
        sum({{ total }})::double as {{ total }}{{ "," if not loop.last }}
        {%- endfor %}
    from {{ totals }} group by all
){{ "," if not loop.last }}
{% endfor -%}
select market, category, {{ cutoff | literal }} as period, {{ history_days | literal }} as history_days,
    {% for days in [28, 91] -%}
    ((coalesce(s.buyers_{{ days }}, 0) + {{ prior_customers }} * c.buyers_{{ days }} / shop.customers)
        / (m.customers + {{ prior_customers }}))::float as rate_{{ days }},
    {% endfor -%}
    {{ lib.ratio("coalesce(s.recent_weeks, 0) + " ~ prior_customers ~ " * c.recent_weeks / shop.customers",
                 "m.recent_weeks + " ~ prior_customers ~ " * shop.recent_weeks / shop.customers") }}::float as share,
    ((c.again + 1) / (c.earlier + 5))::float as repeat_rate,
    {{ lib.ratio("c.fast * shop.slow", "c.slow * shop.fast") }}::float as trend,
    {{ lib.ratio("c.weeks * shop.buyers", "c.buyers * shop.weeks") }}::float as loyalty,
    nullif((shop.recent_weeks - c.recent_weeks) / shop.customers, 0)::float as other_weeks
    {%- if target.is_amount %},
    coalesce({{ lib.ratio("shop.baskets / 1000", "shop.basket_count") }}, 0)::float as shop_basket,
    ((c.baskets / 1000 + shop_basket) / (c.basket_count + 1))::float as basket
    {%- endif %}
from markets m cross join categories c cross join shop left join segments s using (market, category)
where category is not null {% if only %}and list_contains({{ only | literal }}, category){% endif %}
{% endmacro %}
