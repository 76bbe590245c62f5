{% from "lib/scores.sql" import noise, z90 %}
-- How far lifts move between months beyond sampling noise: the least allowance that would have had LiftFloor
-- met by 92% of the recent checks. The aim is 90%, and next month's checks are new ones.
with checks as (
    select *, least(predicted * fraction, 0.999) as share
    from _liftdb.lift_checks c join _liftdb.segments s using (month, market, category)
    where list_contains({{ months | literal }}::date[], month) and min_lift_score >= 2 and is_distinct
        and verdict != 'too little data'
),
needed as (
    select greatest(
        (greatest(ln(predicted / greatest(actual, 0.01)), 0) / {{ z90 }}) ** 2
        - {{ noise("share", "fraction", "base_rate", "curve_conversions", "size") }}, 0
    ) / (1 - share) ** 2 as variance
    from checks
)
select round(case when count(*) >= 30 then least(greatest(sqrt(quantile_cont(variance, 0.92)), {{ least }}), {{ most }})
    else {{ usual }} end, 6)::double
from needed
