select strftime(Month, '%Y-%m') as Month, Market, CategoryCode, BandLow, BandHigh, Customers, MeanProbability, ActualRate
from ProbabilityBands
where BandWidth = 5
order by Month, Market, CategoryCode, BandLow
