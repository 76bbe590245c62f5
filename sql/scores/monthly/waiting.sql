-- The categories whose outcomes are not in, by month, the newest month aside.
select month, list(category order by category), sum(known) / sum(rows)
from (
    select month, category, count(outcome) as known, count(*) as rows from _liftdb_monthly
    where month < (select max(month) from _liftdb_monthly)
    group by month, category having count(outcome) < 0.9 * count(*)
)
group by month order by month
