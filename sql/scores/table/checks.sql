select min_lift_score as MinLiftScore, customers as Customers, conversions as Conversions, predicted as PredictedLift,
    lift_floor as LiftFloor, actual as ActualLift, actual_low as ActualLow, actual_high as ActualHigh, verdict as Verdict
from ({% include "scores/checks.sql" %})
where is_distinct
order by min_lift_score
