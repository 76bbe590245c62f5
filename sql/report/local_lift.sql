{% from "lib/report.sql" import shown_rows %}
select Month, Market, CategoryCode, PercentileLow, PercentileHigh,
    (PercentileLow + PercentileHigh) / 2 as Percentile, LocalLift, LastMonthLift, Crossing
from {{ shown_rows("LocalLift", shown, shown.detail_since) }}
    join (select Period, Market, CategoryCode, Crossing from ScoreHealth) using (Period, Market, CategoryCode)
where LocalLift is not null
order by Period, Market, CategoryCode, PercentileLow
