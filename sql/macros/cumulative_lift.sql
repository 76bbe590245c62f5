{% from "lib/observed.sql" import observed %}
create or replace macro cumulative_lift(tbl, score, outcome, grp := 'all') as table
with {{ observed(arms=false) }},
_ties as (
    select cohort, cutoff, min(given_cutoff) as lowest, count(*) as people, sum(response) as total
    from _observed group by cohort, cutoff
),
_running as (
    select cohort, cutoff, lowest, sum(people) over above as reached,
        sum(total) over above / sum(people) over above as top_rate,
        sum(people) over whole as everyone, sum(total) over whole / sum(people) over whole as base_rate
    from _ties
    window whole as (partition by cohort), above as (partition by cohort order by cutoff desc rows unbounded preceding)
)
select cohort as Cohort, lowest as Score, reached::bigint as Customers, reached / everyone as Fraction,
    {{ lib.ratio("top_rate", "base_rate") }} as Lift
from _running
order by cohort, cutoff desc;

comment on macro table cumulative_lift is
    'One row per cohort and score: the mean outcome of everyone scored that much or more, over the base rate.';
