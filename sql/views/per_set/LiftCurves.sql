{% from "lib/scores.sql" import month_of, about %}
create or replace view LiftCurves as
select {{ month_of("period", score_set) }}, market as Market, category as CategoryCode, curve as Curve,
    fraction as Fraction, lift as Lift, spline as Envelope, is_corner as IsCorner, period as Period
from {{ score_set.tables }}.curves
where period is not null;

{{ lib.comments("LiftCurves", "One row per period, segment and point of the lift curve behind that period's LiftScores.", dict(
    about,
    Curve="The name that lift_score(curve, percentile) takes.",
    Fraction="The share of customers, from the top.",
    Lift="Their conversion rate over the base rate, in the period or periods before.",
    Envelope="The spline: the lower convex envelope of Lift, held at 1.",
    IsCorner="Whether the spline bends or ends here.",
)) }}
