{% from "lib/scores.sql" import has_outcomes %}
-- One row per month. It is complete once any of its categories has its outcomes.
select month, sum(rows)::bigint, month, last_day(month), bool_or(has_outcomes), false
from (select month, count(*) as rows, {{ has_outcomes }} as has_outcomes from _liftdb_monthly group by month, category)
group by month
order by month
