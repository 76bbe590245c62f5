{% from "lib/report.sql" import period_label %}
-- The segments whose conversions in the last period checked were far from those expected, the furthest first.
select {{ period_label("Period") }} as Month, Market, CategoryCode, Conversions, ExpectedConversions
from ScoreHealth
where Period = (select CheckedThrough from Status) and Volume in ('far below', 'far above')
order by abs(Conversions - ExpectedConversions) desc, Market, CategoryCode
