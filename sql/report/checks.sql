select strftime(Month, '%Y-%m') as Month, Market, CategoryCode, MinLiftScore, Customers, Conversions,
    PredictedLift, LiftFloor, ActualLift, ActualLow, ActualHigh, Verdict
from LiftChecks
where IsDistinct and ActualLift is not null
order by Month, Market, CategoryCode, MinLiftScore
