{% from "lib/report.sql" import missed_forecasts %}
-- The segments whose conversions in the last period checked were far from those expected, the furthest first.
{{ missed_forecasts(shown) }}
order by abs(Conversions - ExpectedConversions) desc, Market, CategoryCode
