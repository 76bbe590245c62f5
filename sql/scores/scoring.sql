{# From candidates to LiftScores. #}
{% from "lib/scores.sql" import noise, z90 %}

{% macro raw(candidates, ranker) %}
select segment, category, customer_id, past_purchases, last_purchase,
    {% if ranker.model.forests %}predict_score({{ ranker.name | literal }}, inputs){% else %}inputs.RawScore{% endif %} as raw_score
    {%- if ranker.model.amount %}, predict_probability({{ ranker.name | literal }}, inputs) as probability{% endif %}
from {{ candidates }}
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
{% macro standardize(ranked, segments, promises, ranker, drift, target) %}
{% set tie_breaker = "0.000009::double" %}{# Adds under 0.001, and makes LiftScore order as RawScore does. #}
with promised as (
    select segment, {{ ranker.calibration_key }} as calibration, coalesce(curve, 0) as curve, coalesce(head, 1) as head,
        base_rate, event_size, curve_events
    from {{ segments }} left join {{ promises }} using (market, category)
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
    select *, {{ noise(target) }} + {{ (drift * drift) | literal }} * (1 - share) * (1 - share) as variance
    from shared
)
select segment, customer_id, raw_score,
    {% if not ranker.model.amount %}_liftdb_calibrate({{ ranker.name | literal }}, calibration, raw_score) as {% endif %}probability,
    rank, reached, lift + {{ tie_breaker }} * percentile as lift_score,
    coalesce(floor(1000 * share / fraction * exp(-{{ z90 }} * sqrt(variance))) / 1000, 1) as lift_floor,
    past_purchases, last_purchase
from spread
{% endmacro %}

{% macro last_ranks(scores) %}
select segment, max(reached) as size from {{ scores }} group by segment
{% endmacro %}

{# The segments that have scores, and how many. #}
{% macro sized(segments, last_ranks) %}
select segment, market, category, max(size) as size from {{ segments }} join {{ last_ranks }} using (segment) group by all
{% endmacro %}

{# Signs that the rows just scored are unlike those behind their curves. #}
{% macro plausible(scores, segments, promises) %}
select count(*) > 1 and min(raw_score) = max(raw_score) as all_tied, round(avg(probability) / avg(base_rate), 6) as rate_ratio
from {{ scores }} join {{ segments }} using (segment) left join {{ promises }} using (market, category)
{% endmacro %}
