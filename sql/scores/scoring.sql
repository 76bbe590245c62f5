{# From candidates to LiftScores. #}
{% from "lib/scores.sql" import noise, z90 %}

{# The chance that goes with a raw score of the user's own, from its segment's calibration. #}
{% macro own_chance(model, score) %}_liftdb_calibrate({{ model }}, market || chr(31) || category, {{ score }}){% endmacro %}

{# Each candidate's raw score. Where that is an amount, the `chance` of buying comes with it. #}
{% macro raw(candidates, model, has_trees, is_amount) %}
{% set keys = "segment, customer, place, past_purchases, last_purchase" %}
{% if is_amount -%}
select {{ keys }}, scored.raw_score, scored.chance
from (select *, _liftdb_score_and_chance({{ model }}, inputs, category) as scored from {{ candidates }})
{%- else -%}
select {{ keys }}, {{ "_liftdb_score(%d, inputs)" % model if has_trees else "inputs.RawScore" }} as raw_score
from {{ candidates }}
{%- endif %}
{% endmacro %}

{# The column that a row's Probability is made from. #}
{% macro basis(is_amount) %}{{ "chance" if is_amount else "raw_score" }}{% endmacro %}

{% macro sizes(scored, is_amount) %}
select segment, count(*)::integer as size, min({{ basis(is_amount) }}) as lowest, max({{ basis(is_amount) }}) as highest
from {{ scored }} group by segment
{% endmacro %}

{% macro whole_sizes(parts) %}
select segment, sum(size)::integer as size, min(lowest) as lowest, max(highest) as highest
from {{ parts }} group by segment order by segment
{% endmacro %}

{# Rank in one sort. `sizes` counts each segment's rows, and `reached` those that are scored this or more. #}
{% macro rank(rows, sizes) %}
{% set order = "partition by segment order by raw_score desc" %}
select * exclude (place, share_reached, size), (share_reached * size)::integer as reached
from (
    select *, (row_number() over ({{ order }}, place))::integer as rank, cume_dist() over ({{ order }}) as share_reached
    from {{ rows }}
) join (select segment, size from {{ sizes }}) using (segment)
{% endmacro %}

{# round(value, decimals), which is slow as it raises ten to that power for every row. #}
{% macro rounded(value, decimals) %}round(({{ value }}) * 1e{{ decimals }}) / 1e{{ decimals }}{% endmacro %}

{# No chance is 0 or 1. One that is unknown stays so. #}
{% macro within_bounds(chance) -%}
case when probability is not null then least(greatest({{ chance }}, 1e-6), 1 - 1e-6) end
{%- endmacro %}

{# Each ranked row's Probability, LiftScore and LiftFloor. A segment with no curve promises 1. #}
{% macro standardize(ranked, segments, sizes, promises, standards, volumes, drift, target) %}
{% set tie_breaker = "0.000009::double" %}{# Adds under 0.001, and makes LiftScore order as RawScore does. #}
{# `scale` rounds it to as few decimals as still part the segment's ranks, since each one takes space to store. #}
with promised as (
    select segment, coalesce(head, 1) as head, base_rate, event_size, curve_events,
        {{ "season_odds" if volumes else 1 }} as odds, size,
        pow(10, ceil(log10(size / (99 * {{ tie_breaker }})))) as scale
    from {{ segments }} join {{ sizes }} using (segment) left join {{ promises }} using (market, category)
        {% if volumes %}join {{ volumes }} using (category){% endif %}
),
placed as (
    select *, 100::double * (size - reached + 1) / size as percentile,
        -- The head of the spline is flat, so it is one group, however few are ranked above.
        greatest(reached / size, head) as fraction
    from {{ ranked }} join promised using (segment)
),
splined as (
    select * exclude (own), own.lift, nullif(own.chance, 'nan') as probability
    from (
        select *, _liftdb_standardize({{ standards }}, segment, percentile, {{ basis(target.is_amount) }}) as own
        from placed
    )
),
shared as (select *, least(lift * fraction, 1) as share from splined),
spread as (
    select *, {{ noise(target) }} + {{ (drift * drift) | literal }} * (1 - share) * (1 - share) as variance
    from shared
)
select segment, customer, raw_score,
    {{ within_bounds(rounded("probability * odds / (1 - probability + probability * odds)", 6)) }} as probability,
    rank, reached, round((lift + {{ tie_breaker }} * percentile) * scale) / scale as lift_score,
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
