{# What the forecast of how many will convert reads: the earlier periods' counts, and the coming one's chances. #}

{# A source's counts, added up across parts, less the conversions that contacts added. It needs the `fewest` earlier
   periods or more. A source may also count the coming period's candidates. #}
{% macro past(counts, tables, coming, fewest, has_added) %}
{% set sums = ["customers", "conversions", "expected", "weeks", "later_weeks", "spend", "squares", "newcomers",
    "new_buyers", "doubt"] %}
with counted as (
    select period, category {%- for name in sums %}, sum({{ name }})::double as {{ name }}{% endfor %}
    from (from {{ counts }} union all by name select {% for name in sums %}null as {{ name }}, {% endfor %} where false)
    group by period, category
    having sum(customers) > 0
    qualify count(distinct period) filter (period < {{ coming | literal }}) over () >= {{ fewest }}
),
credited as (
    select period, coalesce(survivor, category) as category, round(sum(added), 6) as added,
        round(sum(added_spend), 6) as added_spend
    from {{ tables }}.segment_health left join _liftdb.merged_codes using (category)
    where {{ has_added | literal }}
    group by all
)
select counted.* replace (
    least(greatest(conversions - coalesce(added, 0), 0), customers) as conversions,
    spend - coalesce(added_spend, 0) as spend
)
from counted left join credited using (period, category)
{% endmacro %}

{# Each segment's rows in narrow bands of what their chance is made from, which are finest at the low end. They add up
   across parts. `amounts` sums the expected spend before any season. #}
{% macro bands(scores, sizes, is_amount, power) %}
{% from "scores/scoring.sql" import basis %}
with placed as (
    select segment, raw_score, ({{ basis(is_amount) }} - lowest) / greatest(highest - lowest, 1e-300) as height
    from {{ scores }} join {{ sizes }} using (segment)
)
select segment, (200 * sqrt(height))::integer as band, count(*) as customers,
    sum((1e9 * height)::integer)::bigint as billionths,
    {{ "sum((1e6 * pow(raw_score, %s))::bigint)" % (power | literal) if is_amount else 0 }}::double / 1e6 as amounts
from placed
group by segment, band
{% endmacro %}

{% macro summed(bands, segments, sizes) %}
select market, category, sum(customers)::double as customers, round(sum(amounts), 6) as amounts,
    lowest + (highest - lowest) * (sum(billionths) / 1e9 / sum(customers)) as score
from {{ bands }} join {{ segments }} using (segment) join {{ sizes }} using (segment)
group by market, category, lowest, highest, band
order by category, market, band
{% endmacro %}
