{% from "lib/scores.sql" import noise, outside, z90 %}
-- Step 6: each ranked row's Probability, LiftScore and LiftFloor. A segment with no curve promises 1.
with splined as (
    select *, 100::double * (size - reached + 1) / size as percentile,
        lift_score(coalesce(curve, ''), percentile) as lift,
        -- The head of the spline is flat, so it is one group, however few are ranked above.
        greatest(reached / size, coalesce(head, 1)) as fraction
    from ({{ rows }}) left join _scratch.promises using (market, category)
),
shared as (select *, least(lift * fraction, 1) as share from splined)
select {{ month | literal }}::date as month, market, category, customer_id, raw_score,
    _liftdb_calibrate({{ calibrator | literal }}, {{ calibration_key }}, raw_score) as probability,
    rank, reached, size,
    lift + 0.000009 * percentile as lift_score,  -- Under 0.001, and makes LiftScore order as RawScore does.
    case when fraction = 1 then 1 else floor(1000 * share / fraction * exp(-{{ z90 }} * sqrt(
        {{ noise("share", "fraction", "base_rate", "curve_conversions", "size") }}
        + ({{ drift | literal }} * (1 - share)) ** 2
    ))) / 1000 end as lift_floor,
    base_rate, past_purchases, last_purchase
from shared
