-- What each customer did before the cut-off. Sums are of whole numbers, so neither row order nor threads move them.
-- `weeks` has a bit for each of the last 63 weeks with a purchase; `fast` and `slow` count purchases, in
-- thousandths, fading over 30 and 120 days.
create or replace table _scratch.pair_features as
with aged as (
    select *, ({{ cutoff | literal }} - day)::integer as age from _liftdb_purchases where day < {{ cutoff | literal }}
),
summed as (
    select customer_id, category, count(*)::integer as purchases, min(age) as last_age, max(age) as first_age,
        bit_or(case when age <= 441 then 1::bigint << ((age - 1) // 7) else 0 end) as weeks,
        sum((1000 * exp(-age / 30))::integer)::bigint as fast,
        sum((1000 * exp(-age / 120))::integer)::bigint as slow,
        coalesce(sum((100 * amount * exp(-age / 120))::bigint), 0)::bigint as spend
    from aged
    group by customer_id, category
)
select *,  -- Weeks with a purchase, in hundredths, older ones counting less.
    ({% for weeks, weight in [(4, 30), (8, 25), (16, 20), (32, 15), (63, 10)] -%}
    {{ "+ " if not loop.first }}{{ weight }} * bit_count(weeks & {{ 2 ** weeks - 1 }})::integer {% endfor %}) as recent_weeks
from summed;

create or replace table _scratch.customer_features as
with summed as (
    select customer_id, min(last_age) as last_age, max(first_age) as first_age, bit_or(weeks) as weeks,
        count(*)::integer as categories, sum(bit_count(weeks))::integer as category_weeks,
        sum(fast)::bigint as fast, sum(slow)::bigint as slow,
        sum(spend)::bigint as spend, sum(recent_weeks)::integer as recent_weeks
    from _scratch.pair_features
    group by customer_id
)
{% if not setup.market -%}
select *, 'all' as market from summed;
{%- else -%}
select summed.*, coalesce(market, 'unknown') as market
from summed left join (
    {% if setup.market_in_customers -%}
    select {{ lib.text(setup.customers_id | ident) }} as customer_id, {{ lib.text(setup.market | ident) }} as market
    from _liftdb_customers
    {%- else -%}
    select customer_id, max((day, market))[2] as market  -- That of the latest purchase.
    from _liftdb_purchases where day < {{ cutoff | literal }} and market is not null group by customer_id
    {%- endif %}
) using (customer_id);
{%- endif %}
