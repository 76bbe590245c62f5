{% from "lib/report.sql" import is_excluded %}
-- The segments whose conversions in the last period checked were far from those expected, the furthest first.
select Market, CategoryCode, Conversions, ExpectedConversions
from ScoreHealth
where Period = (select CheckedThrough from Status) and Volume in ('far below', 'far above') and not {{ is_excluded(shown) }}
order by abs(Conversions - ExpectedConversions) desc, Market, CategoryCode
