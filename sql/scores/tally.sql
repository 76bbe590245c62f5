{# Scores and outcomes boiled down to what every curve and check needs. The rows add up across parts. #}
{% from "lib/scores.sql" import label %}

{# How many of a category's buyers spent each amount, to the nearest 5%. #}
{% macro amounts(outcomes) %}
select category, ceil(20 * ln(spend))::integer as size, count(*) as buyers from {{ outcomes }} where spend > 0 group by all
{% endmacro %}

{# The most that one customer's spend counts for, so that a few very large orders decide nothing. It is twice the
   spend of the buyer whose rank is half the root of their number, but no higher than sixth nor lower than the median. #}
{% macro caps(amounts) %}
{% set times, best_rank = 2, 6 %}
with ranked as (
    select category, size, sum(buyers) over (partition by category order by size desc) as reached,
        sum(buyers) over (partition by category) as everyone
    from {{ amounts }}
)
select category, {{ times }} * exp(max(size) / 20) as cap
from ranked
where reached >= least(greatest({{ best_rank }}, sqrt(everyone) / 2), (everyone + 1) / 2)
group by category
{% endmacro %}

{% macro capped(outcomes, caps) %}
select category, customer, outcome, least(spend, cap) as spend from {{ outcomes }} left join {{ caps }} using (category)
{% endmacro %}

{# Each key falls with the rank, so together they cut a segment into about a thousand runs of customers. Rows that
   are `standardized` are also cut wherever a check or a band starts. Each run is then split by the number of past
   purchases. Only the buyers are held for the join, and a category is known in it by its first segment. #}
{% macro cells(rows, segments, outcomes, target, standardized) %}
with segments as (
    select segment, category, min(segment) over (partition by category) as first {{- ", size" if standardized }}
    from {{ segments }}
),
outcomes as (from {{ outcomes }} join (select distinct category, first from segments) using (category))
select segment, ceil(100 * ln(reached))::integer as position, past_purchases,
    {% if standardized -%}
    floor({{ target.checks_per_lift }} * lift_score)::integer as lift_step,
    least(floor(20 * probability + 1e-9), 19)::integer * 5 as probability_band,
    ((20::bigint * (size - reached)) // size)::integer * 5 as percentile_band,
    min(lift_score) as lift_score, arg_min(lift_floor, lift_score) as lift_floor,
    sum((1e6 * probability)::integer)::bigint as probability_millionths,
    {% endif -%}
    count(*) as customers, sum({{ label(target) }})::bigint as conversions,
    {% if target.is_amount -%}
    coalesce(sum(o.spend::decimal(38, 6)), 0) as total,
    coalesce(sum((o.spend * o.spend)::decimal(38, 6)), 0) as squares,
    {% endif -%}
    min(raw_score) as lowest_score, max(raw_score) as highest_score
from {{ rows }} join segments using (segment) left join outcomes o using (first, customer)
where o.customer is null or o.outcome is not null
group by segment, position, past_purchases {%- if standardized %}, lift_step, probability_band, percentile_band{% endif %}
{% endmacro %}

{% macro sums(target) -%}
sum(customers)::bigint as customers, sum(conversions)::bigint as conversions,
    {% if target.is_amount %}sum(total) as total, sum(squares) as squares
    {%- else %}sum(conversions)::bigint as total, sum(conversions)::bigint as squares{% endif %}
{%- endmacro %}

{% macro by_rank(cells, segments, target, standardized) %}
{% set keys = "market, category, position" ~ (", lift_step, probability_band, percentile_band" if standardized else "") %}
select {{ keys }}, {{ sums(target) }}, min(lowest_score) as lowest_score, max(highest_score) as highest_score
    {%- if standardized %},
    min(lift_score) as lift_score, arg_min(lift_floor, lift_score) as lift_floor,
    sum(probability_millionths)::bigint as probability_millionths
    {%- endif %}
from {{ cells }} join {{ segments }} using (segment)
group by {{ keys }}
{% endmacro %}

{# The same for the rule that any model must beat: the more past purchases, the likelier another. #}
{% macro by_counting(cells, segments, target) %}
select market, category, {{ "-" if target.if_bought }}past_purchases as position, {{ sums(target) }}
from {{ cells }} join {{ segments }} using (segment)
where past_purchases is not null
group by market, category, past_purchases
{% endmacro %}
