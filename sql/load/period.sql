{% set day = (column | ident) ~ "::date" %}
-- The days that the incoming rows cover, how many of them have no date, how many stored rows fall in those days,
-- and the first month of those stored rows in which no incoming row falls.
with covered as (
    select min({{ day }}) as first_day, max({{ day }}) as last_day, count(*) - count({{ day }}) as undated
    from {{ incoming }}
),
overlapped as (
    select date_trunc('month', day)::date as month, count(*) as stored
    from (select {{ day }} as day from {{ table }}), covered
    where day between first_day and last_day
    group by month
),
arriving as (select distinct date_trunc('month', {{ day }})::date as month from {{ incoming }})
select first_day, last_day, undated,
    (select coalesce(sum(stored), 0) from overlapped),
    (select min(month) from overlapped anti join arriving using (month))
from covered
