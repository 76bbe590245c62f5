{# Transactions as a source: which periods are whole, who is a candidate, and what happened. #}
{% from "lib/features.sql" import features, every_pair %}
{% from "lib/reading.sql" import kept, period_of %}

{# How R and spreadsheets write a missing id. Taken for one customer, it would top every list. #}
{% set no_customer = "('NA', 'N/A')" %}

{# The transactions that have a customer and a date, renamed and cast once. A refund is one, but no purchase. #}
{% macro sales(rows, setup) %}
select *, amount is null or amount > 0 as is_purchase from (
    select {{ lib.text(setup.customer | ident) }} as customer_id,
        {{ lib.text(setup.category | ident) if setup.category else "'all'" }} as category,
        {{ lib.text(setup.market | ident) if setup.market and not setup.market_in_customers else "null::varchar" }} as market,
        {{ setup.date_value }}::date as day,
        {{ setup.amount_value ~ "::double" if setup.amount else "1::double" }} as amount
    from {{ kept(rows, setup) }}
)
where customer_id not in {{ no_customer }} and day is not null and (amount is null or isfinite(amount))
{% endmacro %}

{% macro purchases(rows, setup) %}
select customer_id, category, market, day, amount from ({{ sales(rows, setup) }}) as sales where is_purchase
{% endmacro %}

{# How many rows there are, and how many are not purchases, by reason. #}
{% macro skipped(rows, setup) %}
select (select count(*) from {{ rows }}) as total, (select count(*) from {{ rows }}) - count(*) as "do not meet --where",
    count(*) filter (coalesce({{ lib.text(setup.customer | ident) }} in {{ no_customer }}, true)) as "have no customer",
    count(*) filter ({{ setup.date_value }} is null) as "have no date"
    {% if setup.amount %}, count(*) filter ({{ setup.amount_value }}::double <= 0) as "are refunds or free"{% endif %}
from {{ kept(rows, setup) }}
{% endmacro %}

{% macro of_customers(purchases, customers, through) %}
from {{ purchases }} semi join {{ customers }} using (customer_id) where day <= {{ through | literal }}
{% endmacro %}

{% macro days(purchases) %}
select day, count(*) as purchases from {{ purchases }} group by day
{% endmacro %}

{# One row per month with purchases. A run of months that is cut off from the rest, and holds next to none of the
   purchases, is taken for mistyped dates. #}
{% macro months(days) %}
{% set stray_share = 0.01 %}
with months as (select date_trunc('month', day)::date as month, sum(purchases) as volume from {{ days }} group by all),
runs as (select *, 12 * year(month) + month(month) - row_number() over (order by month) as run from months)
select month, sum(volume) over (partition by run) < {{ stray_share }} * sum(volume) over () as is_stray
from runs
order by month
{% endmacro %}

{# One row per period with purchases. It is whole if the quiet days at its end are no more than usual for this feed,
   as when a shop closes at weekends, or if the feed goes on after it with more than a few stray rows. #}
{% macro calendar(days, setup, stray_months) %}
{% set usual_quantile, longest_usual_gap, going_on_share = 0.95, 31, 0.05 %}
with daily as (
    select day, sum(purchases) as purchases, day - lag(day) over (order by day) as gap
    from {{ days }}
    where not list_contains({{ stray_months | literal }}::date[], date_trunc('month', day)::date)
    group by day
),
feed as (select least(coalesce(quantile_disc(gap, {{ usual_quantile }}), 1), {{ longest_usual_gap }}) as usual_gap from daily),
periods as (
    select {{ period_of("day", setup) }} as period, sum(purchases)::bigint as volume,
        min(day) as first_day, max(day) as final_day
    from daily group by all
)
select period, volume, first_day, final_day,
    (period + interval 1 {{ setup.every }})::date - final_day <= usual_gap
        or sum(volume) over (order by period desc) - volume > {{ going_on_share }} * volume as is_whole
from periods, feed
order by period
{% endmacro %}

{# The rows to score: the audience of each category, or those of it `among` some pairs. `inputs` is what the model reads. #}
{% macro candidates(customers, categories, pairs, people, segments, setup, target, among=none) %}
{% set own = dict(features, **target.features) %}
select s.segment, c.customer_id, k.category,
    coalesce(p.purchases, 0) as past_purchases, k.period - p.last_age as last_purchase,
    struct_pack(
        {%- for name, (expression, _) in own.items() %}
        {{ name }} := ({{ expression }})::float{{ "," if not loop.last }}
        {%- endfor %}
        {%- for name in setup.feature_columns %},
        {{ (("Customer" if name | lower in own | map("lower") else "") ~ name) | ident }} := a.feature_{{ loop.index }}
        {%- endfor %}
        {%- if setup.ranker == "per-category" %}, CategoryCode := k.category{% endif %}
    ) as inputs
from {{ every_pair(customers, categories, pairs, among) }}
    join {{ segments }} s on s.market = k.market and s.category = k.category
    {% if setup.feature_columns %}left join {{ people }} a on a.customer_id = c.customer_id{% endif %}
where {{ target.audience(setup) or "true" }}
    {% if setup.audience == "new" %}and p.purchases is null{% endif %}
    {% if setup.audience == "lapsed" %}and p.last_age > {{ setup.lapsed_days | literal }}{% endif %}
{% endmacro %}

{# How many candidates each category has at most. #}
{% macro sizes(categories, totals) %}
select category, sum(active)::bigint
from {{ categories }} join (select market, active from {{ totals }}) using (market)
group by category order by category
{% endmacro %}

{# One row per customer and category bought in the period. #}
{% macro outcomes(purchases, period, target) %}
select category, customer_id, {{ target.if_bought }} as outcome,
    {{ "coalesce(sum(amount::decimal(38, 6)), 0)" if target.is_amount else "null" }}::double as spend
from {{ purchases }}
where day between {{ period.first_day | literal }} and {{ period.last_day | literal }} and category is not null
group by category, customer_id
{% endmacro %}
