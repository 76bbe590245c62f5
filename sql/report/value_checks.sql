{% import "value/checks.sql" as checks %}
-- One row per valuation of the last year of which a month has passed, the newest first.
select strftime(Period, '%-d %B %Y') as Since, * exclude (Period) from ({{ checks.by_period() }}) order by Period desc
