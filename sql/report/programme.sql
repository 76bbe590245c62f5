-- One row per control group and month.
select Since::varchar as Since, strftime(Through, '%Y-%m') as Day, Through::varchar as Through,
    TotalRevenue as Revenue, TotalLow as RevenueLow, TotalHigh as RevenueHigh, Cost
from ControlResults r where TotalLow is not null
order by r.Since, r.Through
