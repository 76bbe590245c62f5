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
select category, customer_id, outcome, least(spend, cap) as spend from {{ outcomes }} left join {{ caps }} using (category)
{% endmacro %}

{% macro sums(target) -%}
count(*) as customers, count(*) filter ({{ label(target) }} = 1) as conversions,
    {% if target.is_amount -%}
    coalesce(sum(o.spend::decimal(38, 6)), 0) as total, coalesce(sum((o.spend * o.spend)::decimal(38, 6)), 0) as squares
    {%- else %}conversions as total, conversions as squares{% endif %}
{%- endmacro %}

{% macro beside_outcomes(rows, segments, outcomes) -%}
{{ rows }} join {{ segments }} using (segment) left join {{ outcomes }} o using (category, customer_id)
where o.customer_id is null or o.outcome is not null
{%- endmacro %}

{# Each key falls with the rank, so together they cut a segment into about a thousand runs of customers. Rows that
   are `standardized` are also cut wherever a check or a band starts. #}
{% macro by_rank(rows, segments, outcomes, target, standardized) %}
select market, category, tallies.* exclude (segment)
from (
    select segment, ceil(100 * ln(reached))::integer as position,
        {% if standardized -%}
        floor({{ target.checks_per_lift }} * lift_score)::integer as lift_step,
        least(floor(20 * probability + 1e-9), 19)::integer * 5 as probability_band,
        ((20::bigint * (size - reached)) // size)::integer * 5 as percentile_band,
        min(lift_score) as lift_score, arg_min(lift_floor, lift_score) as lift_floor,
        sum((1e6 * probability)::bigint)::bigint as probability_millionths,
        {% endif -%}
        {{ sums(target) }}, min(raw_score) as lowest_score, max(raw_score) as highest_score
    from {{ beside_outcomes(rows, segments, outcomes) }}
    group by segment, position {%- if standardized %}, lift_step, probability_band, percentile_band{% endif %}
) tallies join {{ segments }} using (segment)
{% endmacro %}

{# The same for the rule that any model must beat: the more past purchases, the likelier another. #}
{% macro by_counting(rows, segments, outcomes, target) %}
{% set counted %}(select segment, customer_id, past_purchases from {{ rows }} where past_purchases is not null){% endset %}
select market, category, tallies.* exclude (segment)
from (
    select segment, {{ "-" if target.if_bought }}past_purchases as position, {{ sums(target) }}
    from {{ beside_outcomes(counted, segments, outcomes) }}
    group by segment, position
) tallies join {{ segments }} using (segment)
{% endmacro %}
