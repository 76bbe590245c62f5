{# What the value model reads. Weeks are counted back from the cut-off, and `span` has the cut-off, how many weeks of
   history there are, and how many of them are recent. The odd days at its start count in the oldest week. #}
{% from "purchases/reading.sql" import is_purchase %}

{% set key_base = 2 ** 16 %}{# As in udfs/value/history.py. #}

{# Amounts are summed as whole ten-thousandths, so that neither row order nor threads move a sum. #}
{% set whole_amount = "floor(1e4 * amount + 0.5)" %}
{% macro total(amounts) %}coalesce(sum({{ amounts }}), 0) / 1e4{% endmacro %}

{% macro week(day, span) -%}
least(({{ span.cutoff | literal }} - {{ day }} - 1) // 7, {{ span.weeks - 1 }})
{%- endmacro %}

{# One row for each of the `customers` who bought before the cut-off. Each column weeks_N has a bit for each of 64
   weeks. `record` packs three things into one number: the weeks with a purchase less one, the first and the last. #}
{% macro histories(sales, days, customers, span) %}
{% set masks = range((span.weeks + 63) // 64) %}
with days as (
    select day, {{ week("day", span) }} as week, (week < {{ span.recent_weeks }})::double as is_recent,
        (week // {{ span.recent_weeks }} = 1)::double as is_earlier,
        (day >= {{ span.cutoff | literal }} - interval 1 year)::double as is_last_year
        {%- for mask in masks %},
        case when week // 64 = {{ mask }} then 1::ubigint << (week % 64)::ubigint else 0::ubigint end as week_{{ mask }}
        {%- endfor %}
    from {{ days }} where day >= {{ span.first_day | literal }} and day < {{ span.cutoff | literal }}
),
sales as (
    select *, {{ whole_amount }} as spent, {{ is_purchase }} as is_purchase from {{ sales }} join days using (day)
),
summed as (
    select customer, min(case when is_purchase then day end) as first_purchase, {{ total("spent") }} as spend,
        {{ total("spent * is_recent") }} as recent_spend, {{ total("spent * is_earlier") }} as earlier_spend,
        {{ total("spent * is_last_year") }} as past_spend
        {%- for mask in masks %},
        bit_or(case when is_purchase then week_{{ mask }} else 0 end) as weeks_{{ mask }}
        {%- endfor %}
    from sales group by customer
)
select summed.*, digest,
    ({% for mask in masks %}bit_count(weeks_{{ mask }})::bigint + {% endfor %}-1) * {{ key_base ** 2 }}
        + {{ week("first_purchase", span) }} * {{ key_base }}
        + case {%- for mask in masks %}
            when weeks_{{ mask }} > 0
                then {{ 64 * mask - 1 }} + bit_count(xor(weeks_{{ mask }}, weeks_{{ mask }} - 1))::bigint
        {%- endfor %} end as record
from summed join {{ customers }} using (customer)
where first_purchase is not null
{% endmacro %}

{% macro records(histories) %}
select distinct record from {{ histories }}
{% endmacro %}

{# The customers of a part whose ids have the lowest hashes. Some of them make a random sample of all parts. #}
{% macro sample(histories, most) %}
from {{ histories }} order by digest limit {{ most }}
{% endmacro %}

{# One row per week, with the sum of the sample's baskets and of their squares. They add up across parts. A basket is
   counted in thousandths of its customer's average, and is capped, so that no single order moves the whole shop. Only
   those count who came again and kept some of what they bought. #}
{% macro weekly(sales, histories, last_digest, span) %}
{% set most_averages = 10 %}
with repeaters as (
    select customer, spend / (record // {{ key_base ** 2 }} + 1) as average
    from {{ histories }} where digest <= {{ last_digest }} and record >= {{ key_base ** 2 }} and spend > 0
),
baskets as (
    select {{ week("day", span) }} as week, {{ total(whole_amount) }} / average as size,
        round(1000 * greatest(least(size, {{ most_averages }}), -{{ most_averages }})) as basket
    from {{ sales }} join repeaters using (customer)
    where day >= {{ span.first_day | literal }} and day < {{ span.cutoff | literal }}
    group by customer, average, week
)
select week, sum(basket) / 1e3 as total, sum(basket * basket) / 1e6 as squares from baskets group by week
{% endmacro %}
