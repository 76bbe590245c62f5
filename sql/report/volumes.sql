{% from "lib/report.sql" import is_excluded, unprompted %}
-- The segments whose conversions in a period were far from those expected, the furthest first.
select Period, Market, CategoryCode, {{ unprompted }} as Conversions, ExpectedConversions from ScoreHealth
where Volume like 'far %' and not {{ is_excluded(shown) }}
order by abs({{ unprompted }} - ExpectedConversions) desc, Market, CategoryCode
