{% set most_periods = 24 %}
-- One row per earlier valuation of which a month has passed, the newest first.
select Period::varchar as Since, max(Months) as Months, sum(Expected) as Expected, sum(Actual) as Actual,
    count(*) filter (Verdict = 'too high') as TooHigh, count(*) filter (Verdict = 'too low') as TooLow
from ValueChecks where Months > 0
group by Period
order by Period desc
limit {{ most_periods }}
