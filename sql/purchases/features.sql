{# Sum up the purchases before a cut-off, for lib/features.sql to combine. The sums are of whole numbers, so neither
   row order nor threads move them. #}
{% import "lib/periods.sql" as periods %}

{# `weeks` has a bit for each of the last 63 weeks with a purchase, the newest lowest. This masks some of them. #}
{% macro weeks_ago(first, last) %}{{ 2 ** last - 2 ** (first - 1) }}{% endmacro %}

{# One row per day before the cut-off, with what a purchase on that day adds to each sum. Looking that up is far
   quicker than working it out for every purchase. The sets of periods are explained in lib/periods.sql. #}
{% macro days(days, cutoff, setup) %}
select day, ({{ cutoff | literal }} - day)::integer as age,
    case when age <= 63 * 7 then 1::bigint << ((age - 1) // 7) else 0 end as week,
    round(1000 * exp(-age / 30))::integer as fast, round(1000 * exp(-age / 120))::integer as slow,
    100 * exp(-age / 120) as cents,
    {{ periods.holding("day", cutoff, setup.every) }} as periods_bought
    {%- for name, most in {"recent": setup.recent_days, "active": setup.active_days}.items() if most %},
    {{ periods.soon_after("day", most, cutoff, setup.every) }} as periods_{{ name }}
    {%- endfor %}
from {{ days }}
where day < {{ cutoff | literal }}
{% endmacro %}

{# One row per customer and category bought. `fast` and `slow` count purchases in thousandths, fading over 30 and 120
   days. `recent_weeks` counts weeks with a purchase in hundredths, older ones counting less. Where the outcome is an
   amount, three more columns describe the purchases of those 63 weeks. #}
{% macro pairs(purchases, days, setup) %}
with summed as (
    select customer, category_number, count(*)::integer as purchases, min(age) as last_age, max(age) as first_age,
        bit_or(week) as weeks, sum(fast)::bigint as fast, sum(slow)::bigint as slow,
        coalesce(sum((amount * cents)::bigint), 0)::bigint as spend, bit_or(periods_bought) as periods_bought
        {%- if setup.recent_days %}, bit_or(periods_recent) as periods_recent{% endif %}
        {%- if setup.active_days %}, bit_or(periods_active) as periods_active{% endif %}
        {%- if setup.definition.is_amount %},
        sum(amount::decimal(38, 6)) filter (week != 0)::double as year_spend, max(amount) filter (week != 0) as largest,
        count(amount) filter (week != 0)::integer as year_purchases
        {%- endif %}
    from {{ purchases }} join {{ days }} using (day)
    group by customer, category_number
)
select *,
    ({% for weeks, weight in [(4, 30), (8, 25), (16, 20), (32, 15), (63, 10)] -%}
    {{ "+ " if not loop.first }}{{ weight }} * bit_count(weeks & {{ weeks_ago(1, weeks) }})::integer
    {% endfor %}) as recent_weeks
from summed
{% endmacro %}

{# Of the pairs with any spend in the 63 weeks: their number, and the sum of the logs of their spend a week, in
   thousandths. #}
{% macro baskets(setup) %}{% if setup.definition.is_amount %},
    count(*) filter (year_spend > 0)::integer as basket_count,
    coalesce(sum(case when year_spend > 0 then (1000 * ln(year_spend / bit_count(p.weeks)))::integer end), 0)::bigint
        as baskets
{%- endif %}{% endmacro %}

{# One row per customer. Their market is the customer table's, or else that of their latest purchase. #}
{% macro customers(pairs, purchases, people, cutoff, setup) %}
with summed as (
    select customer, sum(purchases)::bigint as purchases, min(last_age) as last_age, max(first_age) as first_age,
        bit_or(weeks) as weeks, count(*)::integer as categories, sum(bit_count(weeks))::integer as category_weeks,
        sum(fast)::bigint as fast, sum(slow)::bigint as slow, sum(spend)::bigint as spend,
        sum(recent_weeks)::integer as recent_weeks {{- baskets(setup) }}
        {%- if setup.active_days %}, bit_or(periods_active) as periods_active{% endif %}
    from {{ pairs }} p
    group by customer
)
{% if not setup.market -%}
select *, 'all' as market from summed
{%- else -%}
select summed.*, coalesce(market, 'unknown') as market
from summed left join (
    {% if setup.market_in_customers -%}
    select customer, market from {{ people }}
    {%- else -%}
    select customer, max((day, market))[2] as market
    from {{ purchases }} where day < {{ cutoff | literal }} and market is not null group by customer
    {%- endif %}
) using (customer)
{%- endif %}
{% endmacro %}

{# As much of a customer's sums, up to a day, as `busiest` needs. #}
{% macro activity(purchases, day) %}
select customer, count(*) as purchases, sum((1000 * exp((day - {{ day | literal }} - 1) / 120))::integer) as slow
from {{ purchases }} where day <= {{ day | literal }} group by customer
{% endmacro %}

{# One row: the customers, their purchases, and the ids that have the most of those, both recently and ever. #}
{% macro busiest(customers, most) %}
select count(*) as customers
    {%- for name, count in {"recent": "slow / 1000", "ever": "purchases::double"}.items() %},
    sum({{ count }}) as {{ name }}_total,
    (
        select list({'purchases': {{ count }}, 'id': customer_id, 'customer': customer})
        from (from {{ customers }} order by {{ count }} desc, customer_id limit {{ most }})
    ) as {{ name }}
    {%- endfor %}
from {{ customers }}
{% endmacro %}

{% macro without(rows, keys) %}
from {{ rows }} where customer not in ({{ keys | map("literal") | join(", ") }})
{% endmacro %}

{% macro everything(rows) %}
from {{ rows }}
{% endmacro %}

{# Whether a customer is to be scored. #}
{% macro is_active(setup) -%}
{{ "last_age <= " ~ setup.active_days | literal if setup.active_days else "true" }}
{%- endmacro %}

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
{% macro totals(pairs, customers, codes, setup) %}
{% set lately, earlier = "p.weeks & " ~ weeks_ago(1, 4) ~ " > 0", "p.weeks & " ~ weeks_ago(5, 8) ~ " > 0" %}
select * exclude (category_number)
from (
    select {{ "market" if setup.market else "'all' as market" }}, category_number, 0 as customers,
        count(*) as buyers,
        sum((p.last_age <= 28)::integer)::bigint as buyers_28, sum((p.last_age <= 91)::integer)::bigint as buyers_91,
        sum(({{ earlier }})::integer)::bigint as earlier,
        sum(({{ earlier }} and {{ lately }})::integer)::bigint as again,
        sum(bit_count(p.weeks))::bigint as weeks, sum(p.recent_weeks)::bigint as recent_weeks,
        sum(p.fast)::bigint as fast, sum(p.slow)::bigint as slow {{- baskets(setup) }}
    from {{ pairs }} p {% if setup.market %}join {{ customers }} using (customer){% endif %}
    group by all
) left join {{ codes }} using (category_number)
union all by name
select market, count(*) as customers, count(*) filter ({{ is_active(setup) }}) as active
from {{ customers }} group by market
{% endmacro %}

{# One row per market and category to score. A market's rates lean on those of all markets. #}
{% macro categories(totals, codes, cutoff, history_days, only, setup) %}
{% set prior_customers = 50 %}
{% set levels = {"segments": ["market", "category"], "markets": ["market"], "categories": ["category"], "shop": []} %}
{% set sums = ["customers", "buyers", "buyers_28", "buyers_91", "earlier", "again", "weeks", "recent_weeks", "fast",
    "slow"] + (["basket_count", "baskets"] if setup.definition.is_amount else []) %}
with {% for name, keys in levels.items() -%}
{{ name }} as (
    select {% for key in keys %}{{ key }}, {% endfor %}
        {%- for total in sums %}
        sum({{ total }})::double as {{ total }}{{ "," if not loop.last }}
        {%- endfor %}
    from {{ totals }} group by all
){{ "," if not loop.last }}
{% endfor -%}
select market, category, category_number,
    {{ cutoff | literal }} as period, {{ history_days | literal }} as history_days,
    {% for days in [28, 91] -%}
    ((coalesce(s.buyers_{{ days }}, 0) + {{ prior_customers }} * c.buyers_{{ days }} / shop.customers)
        / (m.customers + {{ prior_customers }}))::float as rate_{{ days }},
    {% endfor -%}
    {{ lib.ratio(
        "coalesce(s.recent_weeks, 0) + " ~ prior_customers ~ " * c.recent_weeks / shop.customers",
        "m.recent_weeks + " ~ prior_customers ~ " * shop.recent_weeks / shop.customers",
    ) }}::float as share,
    ((c.again + 1) / (c.earlier + 5))::float as repeat_rate,
    {{ lib.ratio("c.fast * shop.slow", "c.slow * shop.fast") }}::float as trend,
    {{ lib.ratio("c.weeks * shop.buyers", "c.buyers * shop.weeks") }}::float as loyalty,
    nullif((shop.recent_weeks - c.recent_weeks) / shop.customers, 0)::float as other_weeks
    {%- if setup.definition.is_amount %},
    coalesce({{ lib.ratio("shop.baskets / 1000", "shop.basket_count") }}, 0)::float as shop_basket,
    ((c.baskets / 1000 + shop_basket) / (c.basket_count + 1))::float as basket
    {%- endif %}
from markets m cross join categories c cross join shop
    left join segments s using (market, category) join {{ codes }} using (category)
{% if only %}where list_contains({{ only | literal }}, category){% endif %}
{% endmacro %}
