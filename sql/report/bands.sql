{% from "lib/report.sql" import fewest_customers, shown_rows %}
select Month, Market, CategoryCode, BandLow, BandHigh, Customers, MeanProbability, ActualRate
from {{ shown_rows("ProbabilityBands", shown, shown.detail_since) }}
where BandWidth = 5 and Customers >= {{ fewest_customers }}
order by Period, Market, CategoryCode, BandLow
