{% from "lib/report.sql" import period_label %}
select {{ period_label("Period") }} as Month, Market, CategoryCode, BandLow, BandHigh, Customers, MeanProbability, ActualRate
from ProbabilityBands
where BandWidth = 5 and Customers >= 10  -- A smaller band is noise, and says too much about one customer.
order by Period, Market, CategoryCode, BandLow
