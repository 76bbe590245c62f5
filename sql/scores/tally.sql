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
select category, customer, outcome, least(spend, cap) as spend, added, added_error,
    added_spend * {{ lib.ratio("least(spend, cap)", "spend") }} as added_spend
from {{ outcomes }} left join {{ caps }} using (category)
{% endmacro %}

{# Each key falls with the rank, so together they cut a segment into about a thousand runs of customers. Rows that
   are `standardized` are also cut wherever a check or a band starts. Each run is then split by the number of past
   purchases. Only the buyers are held for the join, and a category is known in it by its first segment. #}
{% macro cells(rows, segments, outcomes, target, standardized) %}
with segments as (
    select segment, category, min(segment) over (partition by category) as first {{- ", size" if standardized }}
    from {{ segments }}
),
outcomes as (
    select first, customer, outcome,
        {% if target.is_amount -%}
        (spend - coalesce(added_spend, 0))::decimal(38, 6) as spend, added_spend::decimal(38, 6) as added_spend,
        {% endif -%}
        (1e6 * added)::integer * {{ target.if_bought - target.if_not_bought }} as added,
        (1e6 * added_error {{- " * spend" if target.is_amount }})::bigint as added_error
    from {{ outcomes }} join (select distinct category, first from segments) using (category)
)
select segment, ceil(100 * ln(reached))::integer as position, past_purchases,
    {% if standardized -%}
    floor({{ target.checks_per_lift }} * lift_score)::integer as lift_step,
    least(floor(20 * probability + 1e-9), 19)::integer * 5 as probability_band,
    ((20::bigint * (size - reached)) // size)::integer * 5 as percentile_band,
    min(lift_score) as lift_score, arg_min(lift_floor, lift_score) as lift_floor,
    sum((1e6 * probability)::integer)::bigint as probability_millionths,
    {% endif -%}
    count(*) as customers, sum({{ label(target) }})::bigint as happened,
    coalesce(sum(added), 0)::bigint as added, coalesce(sum(added_error), 0)::double as added_error,
    {% if target.is_amount -%}
    coalesce(sum(spend), 0) as total, coalesce(sum(added_spend), 0) as added_spend,
    coalesce(sum((spend::double * spend::double)::decimal(38, 6)), 0) as squares,
    {% endif -%}
    min(raw_score) as lowest_score, max(raw_score) as highest_score
from {{ rows }} join segments using (segment) left join outcomes o using (first, customer)
where o.customer is null or o.outcome is not null
group by segment, position, past_purchases {%- if standardized %}, lift_step, probability_band,
    percentile_band{% endif %}
{% endmacro %}

{# None of these counts what contacts added. #}
{% macro sums(target) -%}
sum(customers)::bigint as customers,
    (sum(happened) - sum(added) / 1e6)::decimal(18, 6) as conversions,
    {% if target.is_amount %}sum(total) as total, sum(squares) as squares
    {%- else %}conversions as total, conversions as squares{% endif %}
{%- endmacro %}

{% macro by_rank(cells, segments, target, standardized) %}
{% set keys = "market, category, position"
    ~ (", lift_step, probability_band, percentile_band" if standardized else "") %}
select {{ keys }}, {{ sums(target) }}, min(lowest_score) as lowest_score, max(highest_score) as highest_score
    {%- if standardized %},
    (sum(added) / 1e6)::decimal(18, 6) as added, sum(added_error) / 1e6 as added_error,
    {{ "sum(added_spend)" if target.is_amount else 0 }} as added_spend,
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
