-- One row per arm, and one for the rows that have none.
select __arm as label, count(*) filter (__is_complete) as complete, count(*) filter (not __is_complete) as incomplete,
    count(*) filter (__is_complete and (__propensity > 0 and __propensity < 1) is not true) as bad_propensities,
    count(*) filter (__is_complete and __cluster is null) as without_cluster
from {{ rows }}
group by __arm
order by complete = 0, __arm
limit {{ most }}
