{% from "lib/scores.sql" import about %}
create or replace view LiftCurves as
select month as Month, market as Market, category as CategoryCode, curve as Curve,
    fraction as Fraction, lift as Lift, spline as Envelope, is_corner as IsCorner
from _liftdb.curves
where month is not null;

{{ lib.comments("LiftCurves", "One row per month, segment and point of the lift curve behind that month's LiftScores.", dict(
    about,
    Curve="The name that lift_score(curve, percentile) takes.",
    Fraction="The share of customers, from the top.",
    Lift="Their conversion rate over the base rate, in the month or months before.",
    Envelope="The spline: the lower convex envelope of Lift, held at 1.",
    IsCorner="Whether the spline bends or ends here.",
)) }}
