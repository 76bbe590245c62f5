{% from "lib/report.sql" import missed_forecasts %}
-- The segments whose conversions in a period were far from those expected, the furthest first.
{{ missed_forecasts(shown) }}
order by abs(Conversions - ExpectedConversions) desc, Market, CategoryCode
