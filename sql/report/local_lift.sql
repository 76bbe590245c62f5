select strftime(Month, '%Y-%m') as Month, Market, CategoryCode, PercentileLow, PercentileHigh,
    (PercentileLow + PercentileHigh) / 2 as Percentile, LocalLift, LastMonthLift, Crossing
from LocalLift join ScoreHealth using (Month, Market, CategoryCode)
where LocalLift is not null
order by Month, Market, CategoryCode, PercentileLow
