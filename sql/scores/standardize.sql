{% from "lib/scores.sql" import noise, z90 %}
-- Step 6: each ranked row's Probability, LiftScore and LiftFloor. A segment with no curve promises 1.
with promises as (
    select segment, {{ calibration_key }} as calibration, coalesce(curve, 0) as curve, coalesce(head, 1) as head,
        base_rate, curve_conversions::double as curve_conversions
    from _scratch.segments left join _scratch.promises using (market, category)
),
placed as (
    select *, 100::double * (size - reached + 1) / size as percentile,
        -- The head of the spline is flat, so it is one group, however few are ranked above.
        greatest(reached / size, head) as fraction
    from ({{ rows }}) join promises using (segment)
),
splined as (select *, lift_score(curve, percentile) as lift from placed),
shared as (select *, least(lift * fraction, 1) as share from splined),
spread as (
    select *, {{ noise("share", "fraction", "base_rate", "curve_conversions", "size") }}
        + {{ (drift * drift) | literal }} * (1 - share) * (1 - share) as variance
    from shared
)
select {{ month | literal }}::date as month, segment, customer_id, raw_score,
    _liftdb_calibrate({{ calibrator | literal }}, calibration, raw_score) as probability,
    rank, reached,
    lift + 0.000009::double * percentile as lift_score,  -- Under 0.001, and makes LiftScore order as RawScore does.
    coalesce(floor(1000 * share / fraction * exp(-{{ z90 }} * sqrt(variance))) / 1000, 1) as lift_floor,
    past_purchases, last_purchase
from spread
