{% from "lib/report.sql" import shown_rows, verdict %}
select Month, Market, CategoryCode, MinLiftScore, Customers, Conversions,
    PredictedLift, LiftFloor, ActualLift, {{ verdict(shown) }} as Verdict
from {{ shown_rows("LiftChecks", shown, shown.detail_since) }}
where IsDistinct and ActualLift is not null
order by Period, Market, CategoryCode, MinLiftScore
