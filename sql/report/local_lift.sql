{% from "lib/report.sql" import period_label %}
select {{ period_label("Period") }} as Month, Market, CategoryCode, PercentileLow, PercentileHigh,
    (PercentileLow + PercentileHigh) / 2 as Percentile, LocalLift, LastMonthLift, Crossing
from LocalLift join ScoreHealth using (Period, Market, CategoryCode)
where LocalLift is not null
order by Period, Market, CategoryCode, PercentileLow
