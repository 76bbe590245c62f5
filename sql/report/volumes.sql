{% from "lib/report.sql" import is_excluded %}
-- The segments whose conversions in a period were far from those expected, the furthest first.
select Period, Market, CategoryCode, Conversions, ExpectedConversions from ScoreHealth
where Volume like 'far %' and not {{ is_excluded(shown) }}
order by abs(Conversions - ExpectedConversions) desc, Market, CategoryCode
