{% from "lib/report.sql" import period_label %}
select {{ period_label("Period") }} as Month, Market, CategoryCode, MinLiftScore, Customers, Conversions,
    PredictedLift, LiftFloor, ActualLift, ActualLow, ActualHigh, Verdict
from LiftChecks
where IsDistinct and ActualLift is not null
order by Period, Market, CategoryCode, MinLiftScore
