{# What the forecast of how many will convert reads: the earlier periods' counts, and the coming one's chances. #}

{# A source's counts, added up across parts, if it has the `fewest` periods or more. #}
{% macro past(counts, fewest) %}
{% set sums = ["customers", "conversions", "expected", "weeks", "later_weeks", "spend", "squares"] %}
select period, category {%- for name in sums %}, sum({{ name }})::double as {{ name }}{% endfor %}
from (from {{ counts }} union all by name select {% for name in sums %}null as {{ name }}, {% endfor %} where false)
group by period, category
having sum(customers) > 0
qualify count(distinct period) over () >= {{ fewest }}
{% endmacro %}

{# Each category's rows in bands of their chance, which are finest where it is small. They add up across parts. #}
{% macro bands(scores) %}
select segment, (100 * sqrt(probability))::integer as band, count(*) as customers,
    sum((1e6 * probability)::bigint)::bigint as millionths, sum(try_cast(1e6 * raw_score as bigint))::double as raw_millionths
from {{ scores }}
where probability is not null
group by segment, band
{% endmacro %}

{% macro summed(bands, segments) %}
select category, sum(customers)::double as customers, sum(millionths) / 1e6 / sum(customers) as chance,
    sum(raw_millionths) / 1e6 as raw_scores
from {{ bands }} join {{ segments }} using (segment)
group by category, band
order by category, band
{% endmacro %}
