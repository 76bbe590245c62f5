{# From candidates to LiftScores. #}
{% from "lib/scores.sql" import noise, z90 %}

{# The user's own scores get their chance only in `standardize`, from their segment's calibration. #}
{% macro raw(candidates, ranker) %}
{% if ranker.model.forests -%}
select * exclude (scored), scored.raw_score, scored.probability
from (
    select segment, category, customer_id, past_purchases, last_purchase, _liftdb_score({{ ranker.name | literal }}, inputs) as scored
    from {{ candidates }}
)
{%- else -%}
select segment, category, customer_id, past_purchases, last_purchase, inputs.RawScore as raw_score from {{ candidates }}
{%- endif %}
{% endmacro %}

{# Every row of a segment must be among the rows. `reached` counts those scored this or more. #}
{% macro rank(rows) %}
select *,
    (row_number() over (partition by segment order by raw_score desc, customer_id))::integer as rank,
    (count(*) over (partition by segment order by raw_score desc))::integer as reached,
    (count(*) over (partition by segment))::integer as size
from {{ rows }}
{% endmacro %}

{# Each ranked row's Probability, LiftScore and LiftFloor. A segment with no curve promises 1. #}
{% macro standardize(ranked, segments, promises, seasons, ranker, drift, target) %}
{% set drift_per_season = 0.25 %}{# A season brings other buyers, and so moves the lift: by this much of its own shift. #}
{% set tie_breaker = "0.000009::double" %}{# Adds under 0.001, and makes LiftScore order as RawScore does. #}
{% set decimals = 12 %}{# Enough to part 400 million ranks, and a rounded number is stored in half the space. #}
with promised as (
    select segment, market || chr(31) || category as calibration, coalesce(curve, 0) as curve, coalesce(head, 1) as head,
        base_rate, event_size, curve_events, coalesce(odds, 1) as odds,
        {{ (drift * drift) | literal }} + ({{ drift_per_season }} * ln(coalesce(odds, 1))) ** 2 as drift_squared
    from {{ segments }} left join {{ promises }} using (market, category) left join {{ seasons }} using (category)
),
placed as (
    select *, 100::double * (size - reached + 1) / size as percentile,
        -- The head of the spline is flat, so it is one group, however few are ranked above.
        greatest(reached / size, head) as fraction
    from {{ ranked }} join promised using (segment)
),
splined as (select *, lift_score(curve, percentile) as lift from placed),
shared as (select *, least(lift * fraction, 1) as share from splined),
spread as (
    select *, {{ noise(target) }} + drift_squared * (1 - share) * (1 - share) as variance
    from shared
)
select segment, customer_id, raw_score,
    {% if ranker.model.forests -%}
    case when odds = 1 then probability else round(probability * odds / (1 - probability + probability * odds), 6) end
    {%- else %}_liftdb_calibrate({{ ranker.name | literal }}, calibration, raw_score){% endif %} as probability,
    rank, reached, round(lift + {{ tie_breaker }} * percentile, {{ decimals }}) as lift_score,
    coalesce(floor(1000 * share / fraction * exp(-{{ z90 }} * sqrt(variance))) / 1000, 1) as lift_floor,
    past_purchases, last_purchase
from spread
{% endmacro %}

{% macro sums(scores) %}
select segment, max(reached) as size, sum((1e6 * probability)::bigint)::bigint as millionths,
    sum((1e6 * probability * (1 - probability))::bigint)::bigint as variance_millionths
from {{ scores }} group by segment
{% endmacro %}

{# The segments that have scores, how many, and how many conversions they expect, with that count's own variance. #}
{% macro sized(segments, sums) %}
select segment, market, category, max(size) as size, sum(millionths) / 1e6 as expected, sum(variance_millionths) / 1e6 as variance
from {{ segments }} join {{ sums }} using (segment) group by all
{% endmacro %}

{# Signs that the rows just scored are unlike those behind their curves. #}
{% macro plausible(scores, segments, promises) %}
select count(*) > 1 and min(raw_score) = max(raw_score) as all_tied, round(avg(probability) / avg(base_rate), 6) as rate_ratio
from {{ scores }} join {{ segments }} using (segment) left join {{ promises }} using (market, category)
{% endmacro %}
