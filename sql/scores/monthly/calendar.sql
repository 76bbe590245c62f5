-- One row per month. It is complete once nine rows in ten have an Outcome and someone has converted,
-- so that neither a column of placeholder zeros nor early converters alone are judged.
select month, count(*), month, last_day(month), count(outcome) >= 0.9 * count(*) and coalesce(sum(outcome), 0) > 0
from _liftdb_monthly
group by month
order by month
