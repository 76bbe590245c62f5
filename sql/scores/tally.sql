{# Scores and outcomes boiled down to what every curve and check needs. The rows add up across parts. #}
{% from "lib/scores.sql" import label %}

{% macro sums(target) -%}
count(*) as customers, count(*) filter ({{ label(target) }} = 1) as conversions, conversions as total, conversions as squares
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
