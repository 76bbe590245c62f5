-- Each control group's latest month, the newest group first.
select *, 'Since ' || Since as SinceLabel from ({% include "report/programme.sql" %})
qualify Through = max(Through) over (partition by Since) order by Since desc
